#pragma once

#include <memory>
#include <optional>

#include "formats/elevation/terrain_result.hpp"
#include "formats/features.hpp"
#include "support/output_file.hpp"

/// The files of --route and --mask.
namespace gridreach::cli::commands {

/// The stops in the order of the visits, and the route's line, as .geojson, .gpx or .gpkg.
class RouteWriter {
 public:
  /// Rejects at once a format that the model's CRS does not allow. `height_scale` converts an
  /// elevation to the file's unit; without it, the file has no heights.
  RouteWriter(support::OutputFile& file, const formats::ElevationModel& model,
              std::optional<double> height_scale);

  void write(const formats::TerrainResult& result, const formats::RouteProfile& route);

 private:
  std::unique_ptr<formats::FeatureWriter> features_;
  std::optional<double> height_scale_;
};

/// Writes the model's domain: `region` in its window, and 0 outside it.
void write_mask(support::OutputFile& file, const formats::ElevationModel& model, const Grid& region,
                int threads);

}  // namespace gridreach::cli::commands
