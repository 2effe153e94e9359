#include "formats/grid/raw_array.hpp"

#include <algorithm>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "formats/grid/cell_decoding.hpp"

namespace gridreach::cli::formats {
namespace {

class RawArrayReader : public GridReader {
 public:
  RawArrayReader(const support::InputFile& file, const RawLayout& layout,
                 const AxisMapping& mapping, GridMetadata metadata)
      : file_(file), layout_(layout), origin_(file.bytes().data() + layout.offset) {
    metadata_ = std::move(metadata);
    const std::size_t axis_count = mapping.axes.size();
    std::vector<std::int64_t> file_strides(axis_count);
    for (std::int64_t stride = 1, i = 0; std::cmp_less(i, axis_count); ++i) {
      const std::size_t axis = layout.is_column_major ? i : axis_count - 1 - i;
      file_strides[axis] = stride;
      origin_ += mapping.start[axis] * stride * layout.stored_bytes;
      stride *= mapping.axes[axis].length;
    }
    for (const std::size_t axis : mapping.kept) strides_.push_back(file_strides[axis]);
    needs_conversion_ = layout.is_byte_swapped || layout.stored_bytes != size_of(metadata_.dtype) ||
                        layout.offset % static_cast<std::size_t>(layout.stored_bytes) != 0;
    metadata_.decodes = needs_conversion_ || !is_contiguous(metadata_.shape);
    // In column-major order, each slab is spread over the whole file.
    if (layout.is_column_major)
      metadata_.block_slices = std::max<std::int64_t>(metadata_.shape[0], 1);
    metadata_.reader_bytes = file.has_path() ? 2 * piece_bytes : std::ssize(file.bytes());
  }

  Slab read(std::int64_t first, std::int64_t slice_count, SlabBuffer& buffer) override {
    const Shape shape = make_slab_shape(metadata_.shape, slice_count);
    const char* source = origin_ + first * strides_[0] * layout_.stored_bytes;
    const Strides dense_strides = dense_like(shape, strides_);
    if (!needs_conversion_ && is_contiguous(shape))
      return {.cells = {source, metadata_.dtype, shape, dense_strides}};

    AnyGridSpan cells = reserve_grid(buffer.cells, metadata_.dtype, shape);
    cells.strides = dense_strides;
    if (cell_count(shape) == 0) return {.cells = cells};
    std::vector<Loop> loops;
    for (int axis = 0; axis < shape.size(); ++axis)
      if (shape[axis] > 1) loops.push_back({shape[axis], strides_[axis]});
    std::ranges::sort(loops, std::ranges::greater(), &Loop::stride);
    if (loops.empty()) loops.push_back({1, 1});
    released_ = source;
    char* target = static_cast<char*>(cells.data);
    gather(loops, source, target);
    release();
    return {.cells = cells};
  }

  void release() override { file_.release(file_.bytes()); }

 private:
  static constexpr std::int64_t piece_bytes = 1 << 21;

  struct Loop {
    std::int64_t count, stride;
  };

  [[nodiscard]] bool is_contiguous(const Shape& shape) const {
    std::int64_t extent = 1;
    for (int axis = 0; axis < shape.size(); ++axis) extent += (shape[axis] - 1) * strides_[axis];
    return extent == cell_count(shape) || cell_count(shape) == 0;
  }

  /// Copies cells in file order, advancing `target`, and releases the pages that it has passed.
  void gather(std::span<const Loop> loops, const char* source, char*& target) {
    const auto [count, stride] = loops[0];
    const std::int64_t step_bytes = stride * layout_.stored_bytes;
    if (loops.size() > 1) {
      for (std::int64_t i = 0; i < count; ++i)
        gather(loops.subspan(1), source + i * step_bytes, target);
      return;
    }
    const std::int64_t piece_cells = std::max<std::int64_t>(piece_bytes / step_bytes, 1);
    for (std::int64_t done = 0; done < count; done += piece_cells) {
      const char* piece = source + done * step_bytes;
      if (piece - released_ >= piece_bytes) {
        file_.release({released_, piece});
        released_ = piece;
      }
      const std::int64_t cells = std::min(piece_cells, count - done);
      decode(piece, cells, step_bytes, target);
      target += cells * size_of(metadata_.dtype);
    }
  }

  void decode(const char* source, std::int64_t count, std::int64_t step_bytes, char* target) const {
    const std::int64_t size = layout_.stored_bytes;
    if (step_bytes == size) {
      std::memcpy(target, source, static_cast<std::size_t>(count * size));
    } else {
      for (std::int64_t i = 0; i < count; ++i)
        std::memcpy(target + i * size, source + i * step_bytes, static_cast<std::size_t>(size));
    }
    if (layout_.is_byte_swapped) swap_bytes(target, count, size);
    if (size != size_of(metadata_.dtype)) widen_half_floats(target, count);
  }

  support::InputFile file_;
  RawLayout layout_;
  /// The grid's first cell, and its strides in stored cells.
  const char* origin_;
  Strides strides_;
  bool needs_conversion_ = false;
  const char* released_ = nullptr;
};

}  // namespace

std::unique_ptr<GridReader> read_raw_array(const support::InputFile& file, const RawLayout& layout,
                                           const AxisMapping& mapping, GridMetadata metadata) {
  return std::make_unique<RawArrayReader>(file, layout, mapping, std::move(metadata));
}

void write_dense_cells(AnyGridView cells, Grid& buffer,
                       const std::function<void(std::string_view)>& write) {
  if (cells.strides != row_major(cells.shape)) {
    const AnyGridSpan dense = reserve_grid(buffer, cells.dtype, cells.shape);
    copy(cells, dense);
    cells = dense;
  }
  write({static_cast<const char*>(cells.data),
         static_cast<std::size_t>(cell_count(cells.shape) * size_of(cells.dtype))});
}

}  // namespace gridreach::cli::formats
