#include "modules/geo/crs.hpp"
#include "modules/geo/gdal_geo.hpp"

namespace gridreach::cli::geo {

double GdalGeo::get_height_unit(const std::string& crs) {
  const Crs parsed = parse_crs(crs);
  if (OSRIsVertical(parsed.get()) != 0) {
    return OSRGetTargetLinearUnits(parsed.get(), "VERT_CS", nullptr);
  }
  return OSRIsGeographic(parsed.get()) != 0 ? 1 : OSRGetLinearUnits(parsed.get(), nullptr);
}

}  // namespace gridreach::cli::geo
