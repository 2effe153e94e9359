#include "core/scan/wrap.hpp"

#include <limits>

#include "core/base/disjoint_sets.hpp"
#include "core/base/layout.hpp"

namespace gridreach::scan {
namespace {

/// The first and the last plane of an axis as two slices, followed by the other axes in order.
AnyGridView stack_ends(AnyGridView grid, int axis) {
  if (!grid) return grid;
  grid.strides[axis] *= grid.shape[axis] - 1;
  grid.shape[axis] = 2;
  return base::transpose_grid(grid, {axis, slice_axis, axis == row_axis ? column_axis : row_axis});
}

/// Scans the two ends as if they were neighbors, and repeats in `scan` what that joins.
void join_ends(Scan& scan, const ScanInput& input, int axis, bool columns_wrap_too) {
  ScanInput ends{stack_ends(input.cells, axis), stack_ends(input.mask, axis), input.predicate,
                 input.connectivity_rank};
  Scan ends_scan;
  scan_wrapped(ends_scan, ends, {false, false, columns_wrap_too});
  ends_scan.number();

  const Strides steps = stack_ends({nullptr, DType::uint8, scan.shape()}, axis).strides;
  constexpr RunId none = std::numeric_limits<RunId>::max();
  std::vector<RunId> last_seen(ends_scan.region_count() + 1UZ, none);
  std::int64_t position = 0;
  for (std::int64_t end = 0; end < 2; ++end) {
    for (std::int64_t slice = 0; slice < ends_scan.shape()[1]; ++slice) {
      for (std::int64_t across = 0; across < ends_scan.shape()[2]; ++across) {
        const RunId label = ends_scan.runs().label_at(position++);
        if (label == 0) continue;
        const RunId run = scan.runs().at(end * steps[0] + slice * steps[1] + across * steps[2]);
        const RunId other = std::exchange(last_seen[label], run);
        if (other != none && other != run) scan.join(run, other);
      }
    }
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): two levels at most, for a corner where both axes wrap.
void scan_wrapped(Scan& scan, const ScanInput& input, const Wrap& wrap) {
  scan.scan(input);
  if (input.predicate->groups_by_value) return;
  // The ends of a shorter axis are neighbors anyway.
  const auto wraps = [&](int axis) { return wrap[axis] && scan.shape()[axis] > 2; };
  if (wraps(row_axis))
    join_ends(scan, input, row_axis, wraps(column_axis) && input.connectivity_rank > 1);
  if (wraps(column_axis)) join_ends(scan, input, column_axis, false);
}

}  // namespace gridreach::scan
