#include <array>
#include <optional>
#include <stdexcept>
#include <variant>

#include "gridreach/spacing.hpp"
#include "modules/geo/crs.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {

api::RasterSpacing GdalGeo::compute_spacing(const formats::Georeference& georeference,
                                            const Shape& shape, bool is_planar) {
  const ErrorTrap trap("cannot compute ground sizes");
  const Crs crs = parse_crs(georeference.crs);
  const double scale = crs && !georeference.geographic ? OSRGetLinearUnits(crs.get(), nullptr) : 1;
  const SpacingLattice::Sample map_cell = compute_map_cell(georeference.transform, scale);
  api::RasterSpacing on_map{
      .spacing = Spacing({{map_cell.height}, {map_cell.width}}, map_cell.shear),
      .unit = !crs                      ? "map unit"
              : georeference.geographic ? "degree"
                                        : "m"};
  const bool has_ellipsoid = crs && (georeference.geographic || OSRIsProjected(crs.get()) != 0);
  if (is_planar || !has_ellipsoid) return on_map;

  MapGeometry geometry{
      .shape = shape,
      .transform = georeference.transform,
      .unit = georeference.geographic ? OSRGetAngularUnits(crs.get(), nullptr) : scale,
      .semi_major_axis = OSRGetSemiMajor(crs.get(), nullptr),
      .semi_minor_axis = OSRGetSemiMinor(crs.get(), nullptr)};
  std::optional<CrsTransform> projection;
  if (!georeference.geographic) {
    const Crs geographic(OSRCloneGeogCS(crs.get()));
    OSRSetAxisMappingStrategy(geographic.get(), OAMS_TRADITIONAL_GIS_ORDER);
    const double radians_per_unit = OSRGetAngularUnits(geographic.get(), nullptr);
    geometry.unproject = [&inverse = projection.emplace(crs.get(), geographic.get()),
                          radians_per_unit](double x, double y) {
      const formats::MapPoint point = inverse.transform({x, y});
      return std::array{point.x * radians_per_unit, point.y * radians_per_unit};
    };
  }
  std::optional<GroundSizes> ground;
  try {
    ground = compute_ground_sizes(geometry);
  } catch (const std::invalid_argument& error) {
    support::fail("{}, or add --planar", error.what());
  }
  if (!ground) return on_map;
  return {.spacing = std::visit([](const auto& sizes) { return Spacing(sizes); }, *ground),
          .unit = "m",
          .is_geodesic = true};
}

}  // namespace gridreach::cli::geo
