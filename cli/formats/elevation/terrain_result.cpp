#include "formats/elevation/terrain_result.hpp"

#include <utility>

namespace gridreach::cli::formats {

RouteProfile::RouteProfile(const ElevationModel& model, Route route) : Route(std::move(route)) {
  elevations.reserve(cells.size());
  for (const Point cell : cells) {
    const double elevation = elevations.emplace_back(model.get_elevation(cell));
    if (elevation < elevations[lowest]) lowest = elevations.size() - 1;
    if (elevation > elevations[highest]) highest = elevations.size() - 1;
  }
}

std::string TerrainResult::format_band(const Band& limits) const {
  if (!pass) return model.format_range(limits);
  return pass->limit == Limit::high
             ? "up to " + model.format_elevation(model.to_elevation(limits.high))
             : "down to " + model.format_elevation(model.to_elevation(limits.low));
}

Band TerrainResult::close_band(const Band& limits) const {
  if (!pass || !route) return limits;
  const auto get_stored = [&](std::size_t index) {
    return model.get_stored(Voxel(route->cells[index]));
  };
  return pass->limit == Limit::high ? Band{get_stored(route->lowest), limits.high}
                                    : Band{limits.low, get_stored(route->highest)};
}

}  // namespace gridreach::cli::formats
