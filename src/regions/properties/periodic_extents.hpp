#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regions/schema/accumulator.hpp"

namespace gridreach::regions {

/// The shortest range of a periodic axis that holds some cells. A connected region leaves at most
/// one gap on the axis, and cutting the axis there unwraps the region. A region by value may
/// have many gaps, and is cut only at one of at least half the axis, which no merge can close.
struct Arc {
  /// `end` exceeds the axis's length if the arc crosses the edge. Equal for no cells.
  std::int64_t begin = 0, end = 0;
  /// The cells, or their area where sizes vary; and of those, the part past the edge.
  double weight = 0, wrapped_weight = 0;
};

/// A region's arc on each periodic axis.
struct PeriodicExtents {
  static constexpr AccumulatorTraits traits{.supports_wrap = true, .skips_interior_regions = true};
  using Workspace = std::vector<Arc>;

  static bool is_needed(const MeasureRequest& request) { return request.is_periodic; }
  void add_region(const RegionRuns& region, Workspace& parts);
  void merge_all(std::span<const PeriodicExtents> others, const MeasureContext& context);

  PerAxis<Arc> arcs{};
};

}  // namespace gridreach::regions
