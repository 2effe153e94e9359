#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "regions/measure/shape_sums.hpp"

#define GRIDREACH_KERNEL_FILE "regions/measure/shape_sums_simd.cpp"
#include "core/simd/kernel.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::regions::HWY_NAMESPACE {

#if GRIDREACH_VECTORS
namespace hn = hwy::HWY_NAMESPACE;
#endif
namespace {

using Sums = ShapeSums::Sums;
using Bounds = ShapeSums::Bounds;
using Rows = ShapeSums::Rows;

/// Divides numbers of up to 32 bits by way of doubles, which vectors can do.
class Divider {
 public:
  explicit Divider(std::int64_t divisor) : inverse_(1 / static_cast<double>(divisor)) {}

  template <class T>
  HWY_INLINE T operator()(T number) const {
    return static_cast<T>((number + 0.5) * inverse_);
  }

 private:
  double inverse_;
};

constexpr std::int64_t max_run_count = 128;

/// Entries of four fields. They are made field by field, and used entry by entry.
template <class T>
struct Quads {
  using Quad [[gnu::vector_size(4 * sizeof(T)), gnu::may_alias]] = T;

  HWY_INLINE void set(std::int64_t i, T a, T b, T c, T d) {
    fields[0][i] = a;
    fields[1][i] = b;
    fields[2][i] = c;
    fields[3][i] = d;
  }

  HWY_INLINE const Quad* interleave(std::int64_t count) {
    std::int64_t i = 0;
#if GRIDREACH_VECTORS
    const hn::ScalableTag<T> tag;
    for (; i + std::int64_t{hn::MaxLanes(tag)} <= count; i += hn::MaxLanes(tag)) {
      const auto field = [&](int number) { return hn::Load(tag, &fields[number][i]); };
      hn::StoreInterleaved4(field(0), field(1), field(2), field(3), tag, &entries[4 * i]);
    }
#endif
    for (i *= 4; i < 4 * count; ++i) entries[i] = fields[i % 4][i / 4];
    return reinterpret_cast<const Quad*>(entries.data());
  }

  alignas(64) std::array<std::array<T, max_run_count>, 4> fields;
  alignas(64) std::array<T, 4 * max_run_count> entries;
};

/// Some runs, each as the shape of a region that it makes up alone.
struct RunShapes {
  Quads<std::uint64_t> sums;
  Quads<std::uint32_t> bounds;
  std::array<std::uint32_t, max_run_count> rows;
};

template <bool HasRows>
void compute_run_shapes(const Shape& shape, const MeasureContext& context,
                        const strips::RunBatch batch, const RunLinks& links, std::int64_t from,
                        std::int64_t count, RunShapes& __restrict out) {
  const auto width = static_cast<std::int32_t>(shape[scan::column_axis]);
  const auto rows = static_cast<std::int32_t>(shape[scan::row_axis]);
  const Divider by_width(width), by_rows(rows);
  const auto first = static_cast<std::uint32_t>(batch.first);
  const auto first_column = static_cast<std::int32_t>(first % width);
  const auto first_row = static_cast<std::int32_t>(first / width % rows);
  const std::uint32_t first_slice = first / width / rows;
  const std::uint32_t faces_per_run = context.has_axis(scan::column_axis) ? 2 : 0;
  const std::uint32_t faces_per_cell = 2 * context.axis_count - faces_per_run;

  for (std::int64_t i = 0; i < count; ++i) {
    const std::int32_t begin = batch.begins[from + i];
    const std::uint32_t length = batch.ends[from + i] - begin;
    const std::int32_t row_offset = by_width(first_column + begin);
    const std::uint32_t column = first_column + begin - row_offset * width;
    const std::int32_t slice_offset = HasRows ? by_rows(first_row + row_offset) : row_offset;
    const std::uint32_t slice = first_slice + slice_offset;
    const std::uint32_t linked =
        links[scan::slice_axis][from + i] + (HasRows ? links[scan::row_axis][from + i] : 0);
    const std::uint64_t cells = length;
    out.sums.set(i, cells, faces_per_run + faces_per_cell * length - 2 * linked, cells * slice,
                 cells * (2 * column + length - 1) / 2);
    out.bounds.set(i, ~(first + begin), ~column, slice + 1, column + length);
    if constexpr (HasRows) out.rows[i] = first_row + row_offset - slice_offset * rows;
  }
}

void add_to_regions(RunShapes& runs, std::span<const scan::RunId> labels, ShapeSums& shapes) {
  const auto* const run_sums = runs.sums.interleave(std::ssize(labels));
  const auto* const run_bounds = runs.bounds.interleave(std::ssize(labels));
  auto* const sums = reinterpret_cast<Quads<std::uint64_t>::Quad*>(shapes.sums.data());
  auto* const bounds = reinterpret_cast<Quads<std::uint32_t>::Quad*>(shapes.bounds.data());
#pragma GCC unroll 4
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const std::size_t label = labels[i];
    sums[label] += run_sums[i];
    const auto own = run_bounds[i], old = bounds[label];
    bounds[label] = own > old ? own : old;
  }
  for (std::size_t i = 0; i < labels.size() && !shapes.rows.empty(); ++i) {
    Rows& old = shapes.rows[labels[i]];
    const std::uint32_t row = runs.rows[i];
    old = {old.sum + static_cast<std::int64_t>(runs.sums.fields[0][i] * row),
           std::max(old.not_first, ~row), std::max(old.end, row + 1)};
  }
}

}  // namespace

void add_shapes(const strips::Strip& strip, const MeasureContext& context,
                const strips::RunBatch& batch, const RunLinks& links, ShapeSums& shapes) {
  RunShapes runs;
  for (std::int64_t from = 0; from < batch.count; from += max_run_count) {
    const std::int64_t count = std::min(max_run_count, batch.count - from);
    const std::span labels(batch.labels + from, static_cast<std::size_t>(count));
    scan::RunId max_label = 0;
    for (const scan::RunId label : labels) max_label = std::max(max_label, label);
    shapes.initialize_through(max_label);
    (shapes.rows.empty()
         ? compute_run_shapes<false>
         : compute_run_shapes<true>)(strip.scan.shape(), context, batch, links, from, count, runs);
    add_to_regions(runs, labels, shapes);
  }
}

void read_shapes(const strips::Strip& strip, const ShapeSums& shapes, scan::RunId first,
                 RegionBlock& __restrict block) {
  using scan::column_axis, scan::row_axis, scan::slice_axis;
  const std::size_t count = block.count;
  const auto origin = static_cast<double>(strip.cut.first_slice);
  const Sums* const sums = &shapes.sums[first];
  for (std::size_t i = 0; i < count; ++i) {
    const double size = block.size[i] = static_cast<double>(sums[i].size);
    block.perimeter[i] = static_cast<double>(sums[i].perimeter);
    block.index_sum[slice_axis][i] = static_cast<double>(sums[i].slices) + origin * size;
    block.index_sum[column_axis][i] = static_cast<double>(sums[i].columns);
  }
  const Divider by_slice(strip.scan.slice_cells());
  const double cells_before = origin * static_cast<double>(strip.scan.slice_cells());
  const Bounds* const bounds = &shapes.bounds[first];
  for (std::size_t i = 0; i < count; ++i) {
    block.first_cell[i] = cells_before + ~bounds[i].not_first_cell;
    block.low[slice_axis][i] = origin + by_slice(~bounds[i].not_first_cell);
    block.low[column_axis][i] = ~bounds[i].not_first_column;
    block.high[slice_axis][i] = origin + bounds[i].slice_end;
    block.high[column_axis][i] = bounds[i].column_end;
  }
  if (shapes.rows.empty()) {
    std::fill_n(block.index_sum[row_axis].data(), count, 0);
    std::fill_n(block.low[row_axis].data(), count, 0);
    std::fill_n(block.high[row_axis].data(), count, 1);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    const Rows& rows = shapes.rows[first + i];
    block.index_sum[row_axis][i] = static_cast<double>(rows.sum);
    block.low[row_axis][i] = ~rows.not_first;
    block.high[row_axis][i] = rows.end;
  }
}

}  // namespace gridreach::regions::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::regions {

ShapeSums::ShapeSums(const strips::Strip& strip)
    : sums(strip.scan.region_count() + 1UZ),
      bounds(sums.size()),
      rows(strip.scan.shape()[scan::row_axis] > 1 ? sums.size() : 0) {}

void ShapeSums::initialize_through(scan::RunId label) {
  if (label < initialized_count) return;
  const auto clear = [&](auto& entries) {
    std::memset(&entries[initialized_count], 0,
                (label + 1UZ - initialized_count) * sizeof entries[0]);
  };
  clear(sums);
  clear(bounds);
  if (!rows.empty()) clear(rows);
  initialized_count = label + 1UZ;
}

void add_shapes(const strips::Strip& strip, const MeasureContext& context,
                const strips::RunBatch& batch, const RunLinks& links, ShapeSums& shapes) {
  GRIDREACH_DISPATCH(add_shapes)(strip, context, batch, links, shapes);
}

void read_shapes(const strips::Strip& strip, const ShapeSums& shapes, scan::RunId first,
                 RegionBlock& block) {
  GRIDREACH_DISPATCH(read_shapes)(strip, shapes, first, block);
}

}  // namespace gridreach::regions
#endif
