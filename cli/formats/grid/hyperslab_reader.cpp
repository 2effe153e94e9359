#include "formats/grid/hyperslab_reader.hpp"

#include <algorithm>

#include "formats/grid/cell_decoding.hpp"

namespace gridreach::cli::formats {

Slab HyperslabReader::read(std::int64_t first, std::int64_t slice_count, SlabBuffer& buffer) {
  return read_box({first}, make_slab_shape(metadata_.shape, slice_count), buffer);
}

Slab HyperslabReader::read_window(std::int64_t first_row, std::int64_t row_count,
                                  std::int64_t first_column, std::int64_t column_count,
                                  SlabBuffer& buffer) {
  return read_box({first_row, first_column}, {row_count, column_count}, buffer);
}

Slab HyperslabReader::read_box(const Shape& start, const Shape& shape, SlabBuffer& buffer) {
  const AnyGridSpan cells = reserve_grid(buffer.cells, metadata_.dtype, shape);
  const AnyGridSpan mask =
      metadata_.masked ? reserve_grid(buffer.mask, DType::boolean, shape) : AnyGridSpan();
  if (cell_count(shape) == 0) return {.cells = cells, .mask = mask};

  Hyperslab box{mapping_.start, std::vector<std::int64_t>(mapping_.axes.size(), 1)};
  for (int axis = 0; const std::size_t file_axis : mapping_.kept) {
    box.start[file_axis] = axis < start.size() ? start[axis] : 0;
    box.count[file_axis] = shape[axis++];
  }
  // A batch axis that is not the file's first is moved there by reading one index at a time.
  const std::size_t outer = mapping_.kept[0];
  const std::int64_t step = std::ranges::is_sorted(mapping_.kept) ? shape[0] : 1;
  box.count[outer] = step;
  for (std::int64_t done = 0; done < shape[0]; done += step, box.start[outer] += step) {
    read_hyperslab(box, static_cast<char*>(cells.slice(0, done, step).data),
                   static_cast<std::uint8_t*>(mask.slice(0, done, step).data));
  }
  snap_to_nodata(cells, metadata_.nodata);
  return {.cells = cells, .mask = mask};
}

std::vector<std::int64_t> PlaneReader::list_planes(const Hyperslab& box) const {
  std::vector<std::int64_t> planes{0};
  for (std::size_t axis = 0; axis + 2 < mapping_.axes.size(); ++axis) {
    std::vector<std::int64_t> expanded;
    for (const std::int64_t plane : planes) {
      for (std::int64_t i = 0; i < box.count[axis]; ++i)
        expanded.push_back(plane * mapping_.axes[axis].length + box.start[axis] + i);
    }
    planes = std::move(expanded);
  }
  return planes;
}

std::vector<std::int64_t> PlaneReader::list_grid_planes() const {
  Hyperslab box{mapping_.start, std::vector<std::int64_t>(mapping_.axes.size(), 1)};
  for (const std::size_t axis : mapping_.kept) box.count[axis] = mapping_.axes[axis].length;
  return list_planes(box);
}

void PlaneReader::read_hyperslab(const Hyperslab& box, char* cells, std::uint8_t* mask) {
  const std::size_t row_axis = mapping_.axes.size() - 2;
  const PlaneWindow window{box.start[row_axis], box.count[row_axis], box.start[row_axis + 1],
                           box.count[row_axis + 1]};
  const std::int64_t plane_cells = window.row_count * window.column_count;
  for (const std::int64_t plane : list_planes(box)) {
    read_plane(plane, window, cells, mask);
    cells += plane_cells * size_of(metadata_.dtype);
    if (mask != nullptr) mask += plane_cells;
  }
}

}  // namespace gridreach::cli::formats
