#pragma once

#include "core/strips/two_pass_driver.hpp"

/// Helpers for the jobs that write a grid.
namespace gridreach::regions {

/// Throws if `out` has another shape than the slab or may share memory with it. With
/// `allows_in_place`, `out` may be exactly the cells.
void check_output(const Slab& slab, const AnyGridSpan& out, bool allows_in_place);

/// After `check_output`, a sink that lends all of `out`, which must outlive it.
SlabSink make_single_slab_sink(const Slab& slab, const AnyGridSpan& out,
                               bool allows_in_place = false);

/// Borrows the buffer for one slab of the result, on the caller's axes.
AnyGridSpan borrow_output(const SlabSink& sink, const strips::SlabReader& reader,
                          std::int64_t slab);

/// The slices of `grid` that a strip owns. `grid` is on the scan's axes, and covers the slab that
/// begins at `first_slice`.
template <class Void>
BasicAnyGrid<Void> get_own_slices(const BasicAnyGrid<Void>& grid, std::int64_t first_slice,
                                  const strips::Strip& strip) {
  const std::int64_t slice_cells = strip.scan.slice_cells();
  return grid.slice(scan::slice_axis,
                    strip.cut.first_slice + strip.own_begin() / slice_cells - first_slice,
                    (strip.own_end() - strip.own_begin()) / slice_cells);
}

}  // namespace gridreach::regions
