#include "gridreach/band.hpp"

#include <format>
#include <optional>
#include <string>
#include <utility>

#include "band/local_relaxation.hpp"
#include "band/prober.hpp"
#include "band/raster_search.hpp"
#include "band/terrain.hpp"

namespace gridreach {

Value Band::width() const {
  return std::visit(
      []<class High, class Low>(High top, Low bottom) -> Value {
        if constexpr (std::is_integral_v<High> && std::is_integral_v<Low>) {
          const std::uint64_t width =
              static_cast<std::uint64_t>(top) - static_cast<std::uint64_t>(bottom);
          const bool fits = std::in_range<std::int64_t>(top) || std::cmp_greater_equal(bottom, 0);
          if (fits && std::cmp_less_equal(bottom, top)) return width;
        }
        return static_cast<double>(top) - static_cast<double>(bottom);
      },
      high.number(), low.number());
}

Unreachable::Unreachable(std::vector<std::vector<std::size_t>> groups)
    : std::runtime_error(
          std::format("the points lie in {} groups that cannot reach each other", groups.size())),
      groups_(std::move(groups)) {}

Unreachable::Unreachable(int axis)
    : std::runtime_error(std::format("cells without data separate the faces of axis {}", axis)) {}

MemoryLimitExceeded::MemoryLimitExceeded(const std::string& job, std::int64_t required_bytes,
                                         std::int64_t max_memory)
    : std::length_error(
          std::format("max_memory: {} needs {} bytes; got {}", job, required_bytes, max_memory)),
      required_bytes_(required_bytes) {}

Band narrowest_band(const AnyGridView& volume, std::span<const Voxel> points,
                    const BandOptions& options) {
  const band::Terrain terrain("elevation", volume, points, options);
  band::KeyRange keys = terrain.required_range;
  if (!band::connects_near_points(terrain)) {
    band::Prober prober(terrain);
    const std::optional<band::KeyRange> bound = band::find_local_lower_bound(terrain);
    keys = bound && prober.connects(*bound) ? *bound : band::find_narrowest_range(prober);
  }
  return {terrain.scale.to_value(keys.low), terrain.scale.to_value(keys.high)};
}

Band narrowest_band(const AnyGridView& elevation, std::span<const Point> points,
                    const BandOptions& options) {
  return narrowest_band(elevation, band::to_voxels("elevation", elevation, points), options);
}

Grid reachable(const AnyGridView& volume, Voxel start, const Band& band,
               const BandOptions& options) {
  return band::find_common_region({"elevation", volume, {&start, 1}, options}, band);
}

Grid reachable(const AnyGridView& elevation, Point start, const Band& band,
               const BandOptions& options) {
  return reachable(elevation, band::to_voxels("elevation", elevation, {&start, 1}).front(), band,
                   options);
}

std::vector<std::vector<std::size_t>> group_points(const AnyGridView& grid,
                                                   std::span<const Voxel> points, const Band& band,
                                                   const BandOptions& options) {
  const band::Terrain terrain("grid", grid, points, options);
  band::Prober prober(terrain);
  prober.connects(terrain.to_key_range(band));
  return prober.group_points();
}

Grid find_spanning_regions(const AnyGridView& grid, Across faces, const Band& band,
                           const BandOptions& options) {
  const band::Terrain terrain("grid", grid, faces, options);
  const band::KeyRange keys = terrain.to_key_range(band);
  if (keys.low > keys.high) return Grid::zeros(DType::boolean, grid.shape, grid.strides);
  band::Prober prober(terrain);
  prober.connects(keys);
  return prober.to_grid(prober.select_regions(
      [&](std::uint32_t region) { return prober.region_faces()[region] == band::both_faces; }));
}

}  // namespace gridreach
