// A bottleneck is the narrowest band among those that extend to one end of the cell type's range.

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>
#include <tuple>

#include "band/prober.hpp"
#include "band/raster_search.hpp"
#include "band/terrain.hpp"
#include "gridreach/band.hpp"

namespace gridreach {
namespace band {
namespace {

/// Finds a cell at the level through which the terminals connect.
///
/// The source is the first point's region, or the regions on the first face, in the band without
/// the level. With the source removed from the whole band, the component of a remaining terminal is
/// adjacent to the source, and only in cells at the level. Each of those lies on a simple path
/// between the two terminals.
class PassFinder {
 public:
  PassFinder(Prober& prober, Key level)
      : prober_(prober), terrain_(prober.terrain()), candidates_(terrain_.cells.shape) {
    prober.threshold({level, level}, candidates_);
  }

  /// `strict_band` is `band` without the level, if that leaves any key.
  Voxel find(const KeyRange& band, const std::optional<KeyRange>& strict_band) {
    std::int64_t candidate_count = 0;
    for (const simd::Word word : candidates_.words()) candidate_count += std::popcount(word);
    if (candidate_count == 1) return select_nearest([](Voxel /*cell*/) { return true; });

    const strips::BitGrid source = find_source(strict_band);
    prober_.probe_without(band, source);
    const auto is_outside_source = [&](Voxel point) { return prober_.get_region(point) != 0; };
    if (!terrain_.face_axis) target_ = *std::ranges::find_if(terrain_.points, is_outside_source);
    return select_nearest([&](Voxel cell) {
      const std::uint32_t region = prober_.get_region(cell);
      const bool reaches_target = target_ ? region == prober_.get_region(*target_)
                                          : (prober_.region_faces()[region] & last_face) != 0;
      return reaches_target &&
             ((prober_.get_faces(cell) & first_face) != 0 ||
              (read_neighbor_bits(source, cell) & prober_.get_allowed_steps(cell)) != 0);
    });
  }

 private:
  strips::BitGrid find_source(const std::optional<KeyRange>& strict_band) {
    if (!strict_band) {
      strips::BitGrid source(terrain_.cells.shape);
      std::ranges::fill(source.words(), 0);
      return source;
    }
    prober_.connects(*strict_band);
    const std::uint32_t first = terrain_.face_axis ? 0 : prober_.get_region(terrain_.points[0]);
    return prober_.select_regions([&](std::uint32_t region) {
      return terrain_.face_axis ? (prober_.region_faces()[region] & first_face) != 0
                                : region == first;
    });
  }

  /// Of the candidates that satisfy a predicate, the nearest to the midpoint of the two points,
  /// then the first in the caller's row-major order; so the memory layout does not matter.
  template <class Predicate>
  Voxel select_nearest(Predicate is_pass) const {
    std::tuple best{std::numeric_limits<double>::infinity(), Voxel(0, 0, 0)};
    for_each_set_cell(candidates_, 0, candidates_.row_count(), [&](Voxel cell) {
      if (!is_pass(cell)) return;
      double distance = 0;
      for (int axis = 0; target_ && axis < 3; ++axis) {
        Voxel first = terrain_.points.front();
        Voxel second = *target_;
        const auto offset = static_cast<double>(2 * get_index(cell, axis) - get_index(first, axis) -
                                                get_index(second, axis));
        distance += offset * offset;
      }
      best = std::min(best, {distance, terrain_.to_caller_axes(cell)});
    });
    return std::get<Voxel>(best);
  }

  Prober& prober_;
  const Terrain& terrain_;
  /// The cells at the level.
  strips::BitGrid candidates_;
  /// The first point outside the source.
  std::optional<Voxel> target_;
};

Bottleneck search_bottleneck(Terrain terrain, Limit limit) {
  const KeyRange finite = terrain.scale.get_finite_range();
  const bool is_high = limit == Limit::high;
  KeyRange& required = terrain.required_range;
  required = is_high ? KeyRange{finite.low, required.high} : KeyRange{required.low, finite.high};
  const auto get_level = [&](const KeyRange& band) { return is_high ? band.high : band.low; };

  if (!connects_near_points(terrain)) {
    Prober prober(terrain);
    const KeyRange band = find_narrowest_range(prober);
    if (terrain.face_axis || band != required) {
      std::optional<KeyRange> strict_band;
      if (band.low < band.high) {
        strict_band =
            is_high ? KeyRange{band.low, band.high - 1} : KeyRange{band.low + 1, band.high};
      }
      const Key level = get_level(band);
      return {terrain.scale.to_value(level), PassFinder(prober, level).find(band, strict_band)};
    }
  }
  const Key level = get_level(required);
  const Voxel point =
      *std::ranges::find(terrain.points, level, [&](Voxel cell) { return terrain.get_key(cell); });
  return {terrain.scale.to_value(level), terrain.to_caller_axes(point)};
}

}  // namespace
}  // namespace band

Bottleneck find_bottleneck(const AnyGridView& grid, std::span<const Voxel> points, Limit limit,
                           const BandOptions& options) {
  return band::search_bottleneck({"grid", grid, points, options}, limit);
}

Bottleneck find_bottleneck(const AnyGridView& grid, std::span<const Point> points, Limit limit,
                           const BandOptions& options) {
  return find_bottleneck(grid, band::to_voxels("grid", grid, points), limit, options);
}

Bottleneck find_bottleneck(const AnyGridView& grid, Across faces, Limit limit,
                           const BandOptions& options) {
  return band::search_bottleneck({"grid", grid, faces, options}, limit);
}

Band make_open_band(const Value& level, Limit limit) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return limit == Limit::high ? Band{-infinity, level} : Band{level, infinity};
}

}  // namespace gridreach
