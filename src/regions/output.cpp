#include "regions/output.hpp"

#include <stdexcept>
#include <utility>

namespace gridreach::regions {
namespace {

/// The half-open range of addresses that a grid spans.
std::pair<std::uintptr_t, std::uintptr_t> get_address_range(const AnyGridView& grid) {
  auto low = reinterpret_cast<std::uintptr_t>(grid.data);
  auto high = low + static_cast<std::uintptr_t>(size_of(grid.dtype));
  for (int axis = 0; axis < grid.shape.size(); ++axis) {
    const std::int64_t span = (grid.shape[axis] - 1) * grid.strides[axis] * size_of(grid.dtype);
    (span < 0 ? low : high) += static_cast<std::uintptr_t>(span);
  }
  return {low, high};
}

bool may_overlap(const AnyGridView& a, const AnyGridView& b) {
  if (!a || cell_count(a.shape) == 0) return false;
  const auto [a_low, a_high] = get_address_range(a);
  const auto [b_low, b_high] = get_address_range(b);
  return a_low < b_high && b_low < a_high;
}

}  // namespace

void check_output(const Slab& slab, const AnyGridSpan& out, bool allows_in_place) {
  if (out.shape != slab.cells.shape) throw std::invalid_argument("out: must have the grid's shape");
  const bool is_in_place = allows_in_place && out.data == slab.cells.data &&
                           out.strides == slab.cells.strides &&
                           size_of(out.dtype) == size_of(slab.cells.dtype);
  if ((!is_in_place && may_overlap(slab.cells, out)) || may_overlap(slab.mask, out)) {
    throw std::invalid_argument("out: must not share memory with the grid");
  }
}

SlabSink make_single_slab_sink(const Slab& slab, const AnyGridSpan& out, bool allows_in_place) {
  check_output(slab, out, allows_in_place);
  return {[&out](std::int64_t, std::int64_t) { return out; },
          [](std::int64_t, const AnyGridView&) {}};
}

AnyGridSpan borrow_output(const SlabSink& sink, const strips::SlabReader& reader,
                          std::int64_t slab) {
  const AnyGridSpan out = sink.lend(reader.first_slice(slab), reader.slices(slab));
  Shape expected = reader.source().shape;
  expected[0] = reader.slices(slab);
  if (out.shape != expected) throw std::invalid_argument("lend: returned a slab of another shape");
  return out;
}

}  // namespace gridreach::regions
