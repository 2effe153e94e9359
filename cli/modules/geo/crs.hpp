#pragma once

#include <ogr_srs_api.h>

#include <string>

#include "formats/georeference.hpp"
#include "modules/geo/gdal_support.hpp"

namespace gridreach::cli::geo {

using Crs = Owned<OGRSpatialReferenceH, OSRRelease>;

/// With easting or longitude first. Null for an empty `text`.
Crs parse_crs(const std::string& text);

/// Empty for a null `crs`.
std::string to_wkt(OGRSpatialReferenceH crs);

class CrsTransform {
 public:
  /// Throws if PROJ knows no operation between the two.
  CrsTransform(OGRSpatialReferenceH source, OGRSpatialReferenceH target);

  /// NaN for a point outside the domain of either CRS.
  [[nodiscard]] formats::MapPoint transform(formats::MapPoint point) const;

 private:
  Owned<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation> operation_;
};

/// With a longitude from -180 to 180. Throws, naming `file_name`, for a point outside the domain.
formats::MapPoint to_wrapped_degrees(const CrsTransform& to_wgs84, const formats::MapPoint& point,
                                     const std::string& file_name);

}  // namespace gridreach::cli::geo
