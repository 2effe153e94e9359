#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "formats/elevation/elevation_model.hpp"
#include "formats/grid/grid_file.hpp"

/// Opens the grids that `band` and `bottleneck` read.
namespace gridreach::cli::commands {

struct ModelSource {
  std::unique_ptr<formats::GridReader> reader;
  /// The post office and the houses, if the file is a town of the postman puzzle.
  std::vector<Point> town_stops{};
};

ModelSource open_model(const std::string& path, const formats::ReadOptions& options,
                       app::Context& context);

/// A raster on the model's grid, or vector features rasterized to it.
std::unique_ptr<formats::GridReader> open_obstacles(const std::string& path,
                                                    const formats::GridMetadata& model,
                                                    app::Context& context);

/// The cells that the box of --bbox touches. `crs` is the box's; by default the model's.
formats::CellBox locate_box(const std::string& text, const std::optional<std::string>& crs,
                            const formats::ElevationModel& model);

/// Throws if `stored` is a usual nodata value and neither the file nor --nodata declares one.
void check_sentinel(const formats::ElevationModel& model, const Value& stored);

}  // namespace gridreach::cli::commands
