#pragma once

#include "regions/schema/property.hpp"

namespace gridreach::regions {

/// A region's area and its first moments, where cells differ in size.
struct VaryingArea {
  static constexpr AccumulatorTraits traits{.supports_wrap = true};
  static bool is_needed(const MeasureRequest& request) { return request.spacing.varies(); }

  void add_run(const Run& run, const MeasureContext& context) {
    const Spacing::RunSums sums = context.spacing.sum_run(run.slice, run.begin, run.end);
    area += sums.area;
    index_sum[scan::slice_axis] += sums.area * static_cast<double>(run.slice);
    index_sum[scan::row_axis] += sums.area * static_cast<double>(run.row);
    index_sum[scan::column_axis] += sums.column_moment;
  }

  void merge(const VaryingArea& other) {
    area += other.area;
    for (int axis = 0; axis < scan::scan_axes; ++axis) index_sum[axis] += other.index_sum[axis];
  }

  double area = 0;
  /// Weighted by area.
  PerAxis<double> index_sum{};
};

/// For a property that lists `VaryingArea`. It is a volume in 3D.
inline double get_area(const Region& region) {
  const auto* const varying = region.find<VaryingArea>();
  return varying != nullptr ? varying->area
                            : region.get_size() * region.get_context().spacing.get_area();
}

/// The area of `cell_count` cells of the region's mean size.
inline double to_area(const Region& region, double cell_count) {
  const auto* const varying = region.find<VaryingArea>();
  return cell_count * (varying != nullptr ? varying->area / region.get_size()
                                          : region.get_context().spacing.get_area());
}

}  // namespace gridreach::regions
