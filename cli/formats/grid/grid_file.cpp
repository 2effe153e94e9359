#include "formats/grid/grid_file.hpp"

namespace gridreach::cli::formats {

AnyGridSpan reserve_grid(Grid& grid, DType dtype, const Shape& shape) {
  if (!grid.view() || grid.dtype() != dtype || cell_count(grid.shape()) < cell_count(shape)) {
    grid = Grid();
    grid = Grid(dtype, shape);
  }
  return {grid.span().data, dtype, shape};
}

Shape make_slab_shape(Shape shape, std::int64_t slice_count) {
  shape[0] = slice_count;
  return shape;
}

}  // namespace gridreach::cli::formats
