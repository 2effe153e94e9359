#include "modules/geo/crs.hpp"

#include <cpl_conv.h>
#include <cpl_string.h>

#include <cmath>
#include <limits>

#include "modules/geo/gdal_geo.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {

Crs parse_crs(const std::string& text) {
  if (text.empty()) return nullptr;
  const ErrorTrap trap(
      support::format_text("{} is not a CRS such as EPSG:32618", support::quote_excerpt(text)));
  Crs crs(OSRNewSpatialReference(nullptr));
  const bool is_code = text.find_first_not_of("0123456789") == std::string::npos;
  if (text.starts_with("http") ||
      OSRSetFromUserInput(crs.get(), (is_code ? "EPSG:" + text : text).c_str()) != OGRERR_NONE) {
    trap.check(false);
  }
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

std::string to_wkt(OGRSpatialReferenceH crs) {
  char* text = nullptr;
  if (crs != nullptr) OSRExportToWktEx(crs, &text, StringList{"FORMAT=WKT2_2018"}.get());
  const Owned<char*, VSIFree> owner(text);
  return text != nullptr ? text : "";
}

formats::Georeference GdalGeo::read_prj(const std::string& path) {
  const ErrorTrap trap(path + ": is not a CRS");
  const Owned<char**, CSLDestroy> lines(CSLLoad(path.c_str()));
  const Crs crs(OSRNewSpatialReference(nullptr));
  trap.check(lines && OSRImportFromESRI(crs.get(), lines.get()) == OGRERR_NONE);
  return {.crs = to_wkt(crs.get()), .geographic = OSRIsGeographic(crs.get()) != 0};
}

void GdalGeo::transform(std::span<formats::MapPoint> points, const std::string& from,
                        const std::string& to) {
  const Crs source = parse_crs(from);
  const Crs target = parse_crs(to);
  if (!source || !target) support::fail("coordinates cannot be converted without a CRS");
  if (OSRIsSame(source.get(), target.get()) != 0) return;
  const CrsTransform operation(source.get(), target.get());
  for (formats::MapPoint& point : points) point = operation.transform(point);
}

CrsTransform::CrsTransform(OGRSpatialReferenceH source, OGRSpatialReferenceH target) {
  const ErrorTrap trap(support::format_text("cannot convert coordinates from the CRS {} to {}",
                                            support::quote_excerpt(OSRGetName(source)),
                                            support::quote_excerpt(OSRGetName(target))));
  operation_.reset(OCTNewCoordinateTransformation(source, target));
  if (!operation_) trap.check(false);
}

formats::MapPoint CrsTransform::transform(formats::MapPoint point) const {
  // A point outside the domain is a result here, which no enclosing ErrorTrap may see as a failure.
  CPLPushErrorHandler(CPLQuietErrorHandler);
  const bool succeeded = OCTTransform(operation_.get(), 1, &point.x, &point.y, nullptr) != 0;
  CPLPopErrorHandler();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  return succeeded && std::isfinite(point.x + point.y) ? point : formats::MapPoint{nan, nan};
}

formats::MapPoint to_wrapped_degrees(const CrsTransform& to_wgs84, const formats::MapPoint& point,
                                     const std::string& file_name) {
  const auto [longitude, latitude] = to_wgs84.transform(point);
  if (std::isnan(longitude)) {
    support::fail("{}: the point {}, {} has no longitude and latitude", file_name, point.x,
                  point.y);
  }
  return {std::remainder(longitude, 360), latitude};
}

}  // namespace gridreach::cli::geo
