#pragma once

#include <ogr_api.h>

#include <cstdint>
#include <span>
#include <string>

#include "gridreach/grid.hpp"
#include "modules/geo/crs.hpp"
#include "modules/geo/vector/ogr_geometry.hpp"

namespace gridreach::cli::geo {

/// Converts a layer's geometries to the CRS `target`, where both it and the layer's are known.
class FeatureProjector {
 public:
  /// Failures are thrown through `trap`, which it borrows.
  FeatureProjector(OGRLayerH layer, const Crs& target, const ErrorTrap& trap);

  /// Null for a feature without geometry.
  [[nodiscard]] Geometry project(OGRFeatureH feature) const;

 private:
  Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation> transform_;
  const ErrorTrap* trap_;
};

/// The offsets at which to place features, whose longitudes may differ from a raster's by a turn.
std::span<const double> get_longitude_shifts(const formats::Georeference& georeference);

/// Fills the dense window `out` of a raster with 1 for each cell whose center is in a geometry, or
/// with `all_touched` that a geometry touches, and with 0 elsewhere.
void burn_geometries(std::span<const Geometry> geometries,
                     const formats::Georeference& georeference, std::int64_t first_row,
                     std::int64_t first_column, bool all_touched, const std::string& file_name,
                     const GridSpan<std::uint8_t>& out);

}  // namespace gridreach::cli::geo
