#include "commands/regions/sieve/replacement_output.hpp"

#include "app/json.hpp"
#include "commands/regions/slab_flow.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// A mask keeps the grid's position and the file's own mask, but nothing that describes values.
formats::GridMetadata make_mask_metadata(formats::GridMetadata metadata) {
  metadata.dtype = DType::boolean;
  metadata.scale = 1;
  metadata.offset = 0;
  metadata.unit.clear();
  metadata.nodata.reset();
  metadata.is_label_grid = false;
  metadata.color_table.clear();
  metadata.class_names.clear();
  metadata.attribute_table.reset();
  return metadata;
}

}  // namespace

app::Flag ReplacementOutput::get_flag() {
  return {.name = "--output",
          .value = "OUT",
          .help = "The result: .tif, .npy, .nii, .nii.gz, .nrrd, .txt or .csv.",
          .into = &path_,
          .path = app::Path::output,
          .required = true,
          .letter = 'o'};
}

void ReplacementOutput::reserve(app::Context& context) {
  file_ = &context.outputs.add(
      path_, {".tif", ".tiff", ".npy", ".nii", ".nii.gz", ".nrrd", ".txt", ".csv"});
}

void ReplacementOutput::run(const RegionInput& input, SlabJob job, const Replace& replace,
                            std::string_view verb, const std::optional<CellSizes>& sizes,
                            app::Context& context) const {
  const formats::GridMetadata output =
      input.options().value_range ? make_mask_metadata(input.metadata()) : input.metadata();
  job.job = Job::sieve;
  job.output = &output;
  job.file = file_;
  SlabFlow flow(input, job, context);
  const SieveSummary summary = replace(flow.source(), flow.sink());
  flow.finish();
  context.outputs.commit();

  if (!context.json) {
    app::print_line("{} {} of {}, changing {}{}", verb, summary.changed_regions,
                    input.summary(summary.regions),
                    support::format_count(summary.changed_cells, "cell"),
                    sizes ? "; sizes in " + sizes->describe_unit() : "");
    return;
  }
  app::Json json{{"regions", summary.regions},
                 {"changed_regions", summary.changed_regions},
                 {"changed_cells", summary.changed_cells}};
  if (sizes) json.update({{"connectivity", input.neighbors()}, {"unit", sizes->unit}});
  app::print_json(json);
}

}  // namespace gridreach::cli::commands
