#include "regions/properties/periodic_extents.hpp"

#include <algorithm>
#include <limits>

namespace gridreach::regions {
namespace {

/// The arc that holds all `parts`: the axis without the widest gap between them, or the whole axis
/// from index 0 if there is no gap to cut at.
Arc join_arcs(std::vector<Arc>& parts, const MeasureContext& context, int axis) {
  const std::int64_t period = context.shape[axis];
  std::erase_if(parts, [](const Arc& part) { return part.begin == part.end; });
  if (parts.empty()) return {};
  Arc joined{std::numeric_limits<std::int64_t>::max(), 0};
  for (const Arc& part : parts) {
    joined = {std::min(joined.begin, part.begin), std::max(joined.end, part.end),
              joined.weight + part.weight, joined.wrapped_weight + part.wrapped_weight};
  }
  // No inner gap can then be wider than the outer one.
  if (2 * (joined.end - joined.begin) <= period) return joined;

  std::ranges::stable_sort(parts, {}, &Arc::begin);
  std::int64_t covered_end = joined.end - period, widest_gap = 0, cut = 0;
  for (const Arc& part : parts) {
    if (part.begin - covered_end > widest_gap) {
      widest_gap = part.begin - covered_end;
      cut = part.begin;
    }
    covered_end = std::max(covered_end, part.end);
  }
  if (widest_gap == 0 || (context.is_by_value && 2 * widest_gap < period))
    return {0, period, joined.weight, 0};
  joined = {cut, cut + period - widest_gap, joined.weight, 0};
  for (const Arc& part : parts) {
    joined.wrapped_weight += part.begin < cut ? part.weight : part.wrapped_weight;
  }
  return joined;
}

}  // namespace

void PeriodicExtents::add_region(const RegionRuns& region, Workspace& parts) {
  const MeasureContext& context = region.context;
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    if (!context.wrap[axis]) continue;
    parts.clear();
    for (std::size_t index = 0; index < region.runs.size(); ++index) {
      const RegionRun& run = region.runs[index];
      const PerAxis<std::int64_t> first{
          context.origin[scan::slice_axis] + region.strip.cut.first_slice + run.get_slice(),
          context.origin[scan::row_axis] + run.get_row(),
          context.origin[scan::column_axis] + run.begin};
      auto weight = static_cast<double>(run.get_length());
      if (context.spacing.varies()) {
        const std::int64_t begin = first[scan::column_axis];
        weight = context.spacing.sum_run(first[0], begin, begin + run.get_length()).area;
      }
      // Runs in the halo have no weight here, but they may be what connects the others.
      const Arc arc{first[axis], first[axis] + (axis == scan::column_axis ? run.get_length() : 1),
                    index < region.halo_count ? 0 : weight};
      if (!parts.empty() && arc.begin <= parts.back().end && arc.end >= parts.back().begin) {
        Arc& last = parts.back();
        last = {std::min(last.begin, arc.begin), std::max(last.end, arc.end),
                last.weight + arc.weight};
      } else {
        parts.push_back(arc);
      }
    }
    arcs[axis] = join_arcs(parts, context, axis);
  }
}

void PeriodicExtents::merge_all(std::span<const PeriodicExtents> others,
                                const MeasureContext& context) {
  std::vector<Arc> parts;
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    if (!context.wrap[axis]) continue;
    parts.assign(1, arcs[axis]);
    for (const PeriodicExtents& other : others) parts.push_back(other.arcs[axis]);
    arcs[axis] = join_arcs(parts, context, axis);
  }
}

}  // namespace gridreach::regions
