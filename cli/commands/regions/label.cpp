#include "app/json.hpp"
#include "commands/regions/label_map.hpp"
#include "commands/regions/slab_flow.hpp"

namespace gridreach::cli::commands {
namespace {

class LabelCommand : public app::Command {
 public:
  app::Usage usage() override {
    std::vector<app::Flag> flags = size_flags_.get_flags();
    flags.insert(
        flags.begin(),
        {.name = "--output",
         .value = "OUT",
         .help =
             "The result: .tif, .npy, .nii, .nii.gz, .nrrd, .txt, .csv, .png, .gpkg or .geojson.",
         .into = &path_,
         .path = app::Path::output,
         .required = true,
         .letter = 'o'});
    return {
        .description =
            "Regions are numbered from 1 in the order of their first cells, row by row; 0 is for "
            "cells in no region. A GeoTIFF keeps the input's georeferencing. A .png draws the "
            "regions in colors that color-blind readers can tell apart, and .gpkg and .geojson "
            "hold their outlines and measures.",
        .flags = input_.flags(std::move(flags)),
        .examples = {{"gridreach label cover.tif -o patches.tif", "Number the patches."},
                     {"gridreach label cover.tif -o patches.gpkg", "Outline them, for a GIS."},
                     {"gridreach label scan.npy -o objects.npy --background 0 --connectivity 26",
                      "Number the objects in a volume."}},
    };
  }

  app::Exit run(app::Context& context) override {
    support::OutputFile& file =
        context.outputs.add(path_, {".tif", ".tiff", ".npy", ".nii", ".nii.gz", ".nrrd", ".txt",
                                    ".csv", ".png", ".gpkg", ".geojson"});
    const std::string extension = file.extension();
    const bool writes_outlines = extension == ".gpkg" || extension == ".geojson";
    input_.open(context, writes_outlines ? formats::GeoreferenceMode::used
                                         : formats::GeoreferenceMode::passed_through);
    const CellSizes sizes =
        writes_outlines ? size_flags_.compute_sizes(input_.metadata()) : CellSizes();
    const std::uint64_t region_count =
        writes_outlines       ? write_region_outlines(input_, sizes, file, context)
        : extension == ".png" ? write_region_image(input_, file, context)
                              : write_labels(file, context);
    context.outputs.commit();
    if (context.json) {
      app::Json result{{"regions", region_count}, {"connectivity", input_.neighbors()}};
      if (writes_outlines) result["unit"] = sizes.unit;
      app::print_json(result);
    } else {
      app::print_line("{}{}", input_.summary(region_count),
                      writes_outlines ? "; sizes in " + sizes.describe_unit() : "");
    }
    return app::Exit::success;
  }

 private:
  std::uint64_t write_labels(support::OutputFile& file, const app::Context& context) const {
    const formats::GridMetadata& grid = input_.metadata();
    const formats::GridMetadata labels{.shape = grid.shape,
                                       .axes = grid.axes,
                                       .leading_unit_axes = grid.leading_unit_axes,
                                       .trailing_unit_axes = grid.trailing_unit_axes,
                                       .dtype = label_dtype(grid.shape),
                                       .nodata = 0,
                                       .is_label_grid = true,
                                       .voxel_size = grid.voxel_size,
                                       .voxel_unit = grid.voxel_unit,
                                       .orientation = grid.orientation,
                                       .georeference = grid.georeference,
                                       .geo_tags = grid.geo_tags,
                                       .ground_control_points = grid.ground_control_points,
                                       .ground_control_crs = grid.ground_control_crs};
    SlabFlow flow(input_, {.job = Job::label, .output = &labels, .file = &file}, context);
    const std::uint64_t region_count = label(flow.source(), flow.sink(), input_.options());
    flow.finish();
    return region_count;
  }

  RegionInput input_;
  CellSizeFlags size_flags_;
  std::string path_;
};

}  // namespace

std::unique_ptr<app::Command> make_label() { return std::make_unique<LabelCommand>(); }

}  // namespace gridreach::cli::commands
