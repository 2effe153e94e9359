#include <algorithm>

#include "commands/cell_sizes.hpp"
#include "commands/regions/intensity_input.hpp"
#include "commands/regions/region_columns.hpp"
#include "commands/regions/slab_flow.hpp"
#include "commands/regions/table_output.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

const std::vector<std::string>& get_class_properties() {
  static const std::vector<std::string> names{"value",       "size",       "area",
                                              "edge_length", "rim_length", "nodata_edge_length"};
  return names;
}

/// Without cell sizes, areas are in cells and lengths in cell faces. Borrows its arguments.
std::vector<formats::Column> make_class_columns(const ClassTotals& totals,
                                                const formats::GridMetadata& metadata) {
  const RegionTable& table = totals.table;
  const auto make_share = [&totals](const char* name, const std::vector<double>& areas) {
    return formats::Column{{name, formats::FieldType::real}, [&totals, &areas](std::size_t row) {
                             return areas[row] / totals.total_area;
                           }};
  };
  const auto compute_inner_edge = [&edge = table.get("edge_length"), &rim = table.get("rim_length"),
                                   &nodata = table.get("nodata_edge_length")](std::size_t row) {
    // With varying sizes, the terms of a class that has no inner edge cancel only up to rounding.
    const double inner = edge[row] - rim[row] - nodata[row];
    return inner > 1e-12 * edge[row] ? inner : 0;
  };
  std::vector<formats::Column> columns = make_region_columns(table, metadata);
  const std::size_t value_index = table.batch.size();
  const bool has_name = columns.at(value_index + 1).field.name == "name";
  columns.resize(value_index + (has_name ? 2 : 1));
  columns.insert(columns.end(),
                 {formats::make_column("regions", totals.region_count),
                  formats::make_column("size", table.get<std::int64_t>("size")),
                  formats::make_column("area", table.get("area")),
                  make_share("share", table.get("area")),
                  formats::make_column("largest", totals.largest_area),
                  make_share("largest_share", totals.largest_area),
                  formats::make_column("edge_length", table.get("edge_length")),
                  {{"inner_edge_length", formats::FieldType::real}, compute_inner_edge}});
  return columns;
}

class MeasureCommand : public app::Command {
 public:
  app::Usage usage() override {
    std::vector<app::Flag> flags{
        table_.flag(),
        {.name = "--properties",
         .value = "A,B",
         .help = "The columns to compute, such as label,area,solidity, instead of the default.",
         .into = app::Target([this](const std::string& text) { parse_properties(text); })},
        {.name = "--by-class", .help = "Give a row per class.", .into = &by_class_}};
    flags.append_range(intensity_.get_flags());
    flags.append_range(size_flags_.get_flags());
    return {
        .description =
            "Each row has a region's label, value, size in cells, perimeter in cell faces, "
            "bounding box and centroid. Known cell sizes add its area and edge_length, and "
            "georeferencing adds its centroid's x and y on the map. --properties also takes "
            "scikit-image's names.\n"
            "With --by-class, each row has a class's regions, size, area and share, the area and "
            "share of its largest region, and its edge length with and without the edges against "
            "missing cells and the outside of the grid.",
        .flags = input_.flags(std::move(flags)),
        .examples = {{"gridreach measure cover.tif -o patches.csv", "Save a row per patch."},
                     {"gridreach measure cover.tif --by-class --connectivity 8",
                      "Sum the patches by class, as FRAGSTATS does."},
                     {"gridreach measure cells.npy --background 0 --intensity stain.npy",
                      "Measure objects and their intensity."},
                     {"gridreach measure cells.npy --background 0 --properties label,area,extent",
                      "Choose the columns."}},
    };
  }

  app::Exit run(app::Context& context) override {
    if (by_class_ && (intensity_.is_given() || !properties_.empty())) {
      support::fail("{} is per region; leave out --by-class",
                    intensity_.is_given() ? "--intensity" : "--properties");
    }
    const auto unmergeable =
        std::ranges::find(properties_, Mergeability::none,
                          [](const auto& name) { return find_property(name).mergeability; });
    if (unmergeable != properties_.end() && context.max_memory) {
      support::fail("--properties: {} needs the whole grid in memory; leave out --max-memory",
                    *unmergeable);
    }
    table_.start(context, by_class_ ? "class" : "region");
    input_.open(context, formats::GeoreferenceMode::used);
    const formats::GridMetadata& metadata = input_.metadata();
    const std::unique_ptr<formats::GridReader> intensity = intensity_.open_reader(input_, context);
    const CellSizes sizes = size_flags_.compute_sizes(metadata);
    MeasureOptions extras{.spacing = sizes.spacing,
                          .properties = by_class_ ? get_class_properties() : properties_};
    if (extras.properties.empty()) {
      extras.properties = get_default_properties(!sizes.spacing.empty(), intensity != nullptr);
    }

    const bool needs_whole_grid = unmergeable != properties_.end();
    SlabFlow flow(input_, make_slab_job(extras, intensity.get(), needs_whole_grid), context);
    if (by_class_) {
      const auto add_rows = [&](const ClassTotals& part) {
        table_.add(make_class_columns(part, metadata), part.table.rows());
      };
      measure_classes(flow.source(), add_rows, input_.options(), extras);
    } else {
      const auto add_rows = [&](const RegionTable& part) {
        table_.add(make_region_columns(part, metadata), part.rows());
      };
      measure(flow.source(), add_rows, input_.options(), extras);
    }
    table_.finish(context, {{"connectivity", input_.neighbors()}, {"unit", sizes.unit}},
                  support::format_text("{} neighbors; sizes in {}", input_.neighbors(),
                                       sizes.describe_unit()));
    return app::Exit::success;
  }

 private:
  void parse_properties(const std::string& text) {
    for (const std::string_view name : support::split_text(text, ',')) {
      properties_.emplace_back(support::trim_whitespace(name));
    }
  }

  [[nodiscard]] SlabJob make_slab_job(MeasureOptions extras, formats::GridReader* intensity,
                                      bool needs_whole_grid) const {
    if (intensity != nullptr) {
      extras.intensity = {nullptr, intensity->metadata().dtype, intensity->metadata().shape};
    }
    const DType dtype = input_.metadata().dtype;
    return {.job = Job::measure,
            .intensity = intensity,
            .working_bytes =
                [extras, dtype, needs_whole_grid](const Shape& slab, const RegionOptions& options) {
                  // The worst case of a region in every cell would reject most real images, and
                  // there is no --max-memory to guarantee.
                  if (needs_whole_grid) return working_bytes(Job::label, slab, dtype, options);
                  return working_bytes(slab, dtype, options, extras);
                },
            .needs_whole_grid = needs_whole_grid};
  }

  RegionInput input_;
  IntensityInput intensity_;
  CellSizeFlags size_flags_;
  TableOutput table_;
  std::vector<std::string> properties_;
  bool by_class_ = false;
};

}  // namespace

std::unique_ptr<app::Command> make_measure() { return std::make_unique<MeasureCommand>(); }

}  // namespace gridreach::cli::commands
