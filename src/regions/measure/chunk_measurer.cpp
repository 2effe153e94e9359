#include "gridreach/chunks.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>
#include <utility>

#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"
#include "regions/measure/region_measurer.hpp"
#include "regions/run_values.hpp"
#include "regions/schema/table_writer.hpp"

namespace gridreach {
namespace regions {
namespace {

/// The context of a grid that may be too large for any `ScanConfig`.
MeasureContext make_grid_context(const Shape& shape, DType dtype, const RegionOptions& options,
                                 const MeasureOptions& extras) {
  strips::check_axes({nullptr, dtype, shape});
  extras.spacing.check_shape(shape);
  Shape one_cell;
  for (int axis = 0; axis < shape.size(); ++axis) one_cell.push_back(1);
  const auto permutation = strips::AxisPermutation::row_major(shape.size());
  MeasureContext context({shape.size(), options, extras.spacing, extras.intensity},
                         {one_cell, dtype, permutation, options});
  for (int axis = 0; axis < shape.size(); ++axis)
    context.shape[context.scan_axes[axis]] = shape[axis];
  return context;
}

/// Converts `CoreSums` from the indices of a chunk of this shape to those of the whole grid.
void translate_sums(CoreSums& sums, const Shape& chunk_shape, const MeasureContext& context) {
  auto position = static_cast<std::int64_t>(sums.first_cell);
  std::int64_t first_cell = 0, step = 1;
  for (int axis = scan::scan_axes - 1; axis >= 0; --axis) {
    first_cell += (context.origin[axis] + position % chunk_shape[axis]) * step;
    position /= chunk_shape[axis];
    step *= context.shape[axis];
    const auto origin = static_cast<double>(context.origin[axis]);
    sums.index_sum[axis] += origin * sums.size;
    sums.low[axis] += origin;
    sums.high[axis] += origin;
  }
  sums.first_cell = static_cast<double>(first_cell);
}

/// Replaces the key of each row with that of the region's least cell in `values`.
void replace_keys(RegionMeasurer& measurer, const AnyGridView& values, std::size_t width,
                  base::Buffer<Slot>& rows) {
  const auto get_key = [&](std::uint64_t label) -> std::uint64_t& {
    return get_state<CoreSums>(&rows[(label - 1) * width]).key;
  };
  strips::TwoPassDriver& driver = measurer.get_driver();
  for (std::uint64_t label = 1; label <= driver.count(); ++label) {
    get_key(label) = std::numeric_limits<std::uint64_t>::max();
  }
  const AnyGridView permuted = measurer.get_config().permutation.permute_axes(values);
  for (std::size_t index = 0; index < driver.strip_count(); ++index) {
    const strips::Strip& strip = driver.strips()[index];
    const strips::LabelMap map = driver.make_label_map(index);
    const AnyGridView cells =
        permuted.slice(scan::slice_axis, strip.cut.first_slice, strip.scan.shape()[0]);
    strips::for_each_run_batch(strip.scan, strip.own_begin(), strip.own_end(),
                               [&](const strips::RunBatch& batch) {
                                 lower_keys(cells, batch, [&](scan::RunId label) -> auto& {
                                   return get_key(strips::map_label(map, label));
                                 });
                               });
  }
}

}  // namespace
}  // namespace regions

class ChunkMeasurer::State {
 public:
  State(const Shape& shape, DType dtype, const RegionOptions& grid_options,
        const MeasureOptions& grid_extras)
      : options(grid_options),
        extras{.properties = grid_extras.properties},
        context(regions::make_grid_context(shape, dtype, options, grid_extras)),
        schema(regions::select_properties(grid_extras, context, /*has_labels=*/false), context),
        width(schema.get_row_width()) {
    schema.check_mergeability(Mergeability::chunks, "chunk by chunk");
    options.wrap.clear();
  }

  /// The context of a box of the grid. Throws unless the grid contains it.
  [[nodiscard]] regions::MeasureContext locate_box(const Extents& origin,
                                                   const Shape& shape) const {
    regions::MeasureContext located = context;
    bool fits = origin.size() == context.axis_count && shape.size() == context.axis_count;
    for (int axis = 0; fits && axis < context.axis_count; ++axis) {
      const int scan_axis = context.scan_axes[axis];
      located.origin[scan_axis] = origin[axis];
      fits = origin[axis] >= 0 && origin[axis] <= context.shape[scan_axis] - shape[axis];
    }
    if (!fits) throw ArgumentError("origin", "the chunk must lie within the grid");
    return located;
  }

  /// Rows are copied, since the caller's need not be aligned for their states.
  [[nodiscard]] base::Buffer<regions::Slot> load_rows(const AnyGridView& rows) const {
    if (rows.dtype != DType::uint64 || rows.shape.size() != 2 ||
        !std::cmp_equal(rows.shape[1], width)) {
      throw ArgumentError("rows", "must be a partial table of this measurer");
    }
    base::Buffer<regions::Slot> slots(static_cast<std::size_t>(cell_count(rows.shape)));
    copy(rows, {slots.data(), rows.dtype, rows.shape});
    return slots;
  }

  [[nodiscard]] Grid store_rows(const base::Buffer<regions::Slot>& slots) const {
    Grid rows(DType::uint64,
              {static_cast<std::int64_t>(slots.size() / width), static_cast<std::int64_t>(width)});
    copy({slots.data(), rows.dtype(), rows.shape()}, rows.span());
    return rows;
  }

  RegionOptions options;
  MeasureOptions extras;
  regions::MeasureContext context;
  regions::Schema schema;
  std::size_t width;
};

ChunkMeasurer::ChunkMeasurer(const Shape& shape, DType dtype, const RegionOptions& options,
                             const MeasureOptions& extras)
    : state_(std::make_unique<State>(shape, dtype, options, extras)) {}

ChunkMeasurer::ChunkMeasurer(ChunkMeasurer&&) noexcept = default;
ChunkMeasurer& ChunkMeasurer::operator=(ChunkMeasurer&&) noexcept = default;
ChunkMeasurer::~ChunkMeasurer() = default;

std::int64_t ChunkMeasurer::get_row_width() const {
  return static_cast<std::int64_t>(state_->width);
}

Grid ChunkMeasurer::measure_chunk(const Slab& chunk, const Extents& origin,
                                  const AnyGridView& values) const {
  using namespace regions;
  const MeasureContext context = state_->locate_box(origin, chunk.cells.shape);
  check_shape(values, chunk.cells.shape, "values");
  const SlabSource source = strips::make_single_slab_source(chunk);
  strips::SlabReader reader(source);
  const bool is_last_chunk = origin[0] + chunk.cells.shape[0] == context.shape[scan::slice_axis];
  const RegionOptions label_options{.connectivity = state_->options.connectivity,
                                    .background = 0,
                                    .threads = state_->options.threads,
                                    .checkpoint = state_->options.checkpoint};
  RegionMeasurer measurer(reader, values ? label_options : state_->options, state_->schema, context,
                          is_last_chunk);
  const strips::ScanConfig& config = measurer.get_config();
  if ((values ? values.dtype : config.predicate.class_dtype()) != context.value_dtype) {
    throw ArgumentError(values ? "values" : "chunk", "must have the grid's type");
  }
  measurer.run_first_pass();
  base::Buffer<Slot> rows = measurer.collect_rows();
  for (std::size_t first = 0; first < rows.size(); first += state_->width) {
    translate_sums(get_state<CoreSums>(&rows[first]), config.shape, context);
  }
  if (values) replace_keys(measurer, values, state_->width, rows);
  return state_->store_rows(rows);
}

void ChunkMeasurer::remove_inner_faces(const AnyGridSpan& rows, const AnyGridView& labels,
                                       const Extents& origin, int axis, bool is_far_side) const {
  using namespace regions;
  const MeasureContext context = state_->locate_box(origin, labels.shape);
  if (axis < 0 || axis >= context.axis_count || labels.shape[axis] != 1) {
    throw ArgumentError("labels", "must have length 1 on `axis`");
  }
  base::Buffer<Slot> slots = state_->load_rows(rows);
  const auto cells =
      strips::AxisPermutation{context.grid_axes}.permute_axes(labels).as<std::uint64_t>();
  const int scan_axis = context.scan_axes[axis];
  for (std::int64_t slice = 0; slice < cells.shape[0]; ++slice) {
    for (std::int64_t row = 0; row < cells.shape[1]; ++row) {
      for (std::int64_t column = 0; column < cells.shape[2]; ++column) {
        const std::uint64_t label = cells(slice, row, column);
        if (label == 0) continue;
        if (std::cmp_greater(label, rows.shape[0])) {
          throw ArgumentError("labels", "must not exceed the number of rows");
        }
        PerAxis<std::int64_t> index{context.origin[0] + slice, context.origin[1] + row,
                                    context.origin[2] + column};
        index[scan_axis] += is_far_side;
        state_->schema.remove_row_faces(&slots[(label - 1) * state_->width],
                                        context.sum_faces(scan_axis, index, 1));
      }
    }
  }
  copy({slots.data(), rows.dtype, rows.shape}, rows);
}

Grid ChunkMeasurer::merge_rows(const AnyGridView& rows, std::span<const std::int64_t> groups,
                               std::int64_t group_count) const {
  using namespace regions;
  const std::size_t width = state_->width;
  const base::Buffer<Slot> slots = state_->load_rows(rows);
  const auto reject_groups = [] {
    throw ArgumentError("groups", "must have one for each row, and a row for each below the count");
  };
  if (std::ssize(groups) != rows.shape[0]) reject_groups();
  std::vector<std::size_t> order(groups.size());
  std::ranges::iota(order, 0UZ);
  std::ranges::stable_sort(order, {}, [&](std::size_t index) { return groups[index]; });

  base::Buffer<Slot> merged;
  std::vector<const Slot*> parts;
  auto next = order.begin();
  for (std::int64_t group = 0; group < group_count; ++group) {
    parts.clear();
    for (; next != order.end() && groups[*next] == group; ++next) {
      parts.push_back(&slots[*next * width]);
    }
    if (parts.empty()) reject_groups();
    merged.append_range(std::span(parts[0], width));
    if (parts.size() == 1) continue;
    state_->schema.merge_rows(&merged[merged.size() - width], std::span(parts).subspan(1),
                              state_->context);
  }
  if (next != order.end()) reject_groups();
  return state_->store_rows(merged);
}

RegionTable ChunkMeasurer::finalize_rows(const AnyGridView& rows) const {
  using namespace regions;
  const base::Buffer<Slot> slots = state_->load_rows(rows);
  TableWriter writer(state_->schema, state_->context, slots.size() / state_->width);
  writer.write_rows(list_rows(slots, state_->width));
  return fill_members(std::move(writer).finish(), state_->extras);
}

}  // namespace gridreach
