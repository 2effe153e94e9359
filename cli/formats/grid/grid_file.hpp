#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/metadata.hpp"
#include "formats/read_options.hpp"
#include "gridreach/slab.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace gridreach::cli::formats {

/// Memory that a reader may decode into, reused from one slab to the next.
struct SlabBuffer {
  Grid cells;
  Grid mask;
};

/// A dense row-major span of this type and shape in `grid`, which is reallocated if too small.
AnyGridSpan reserve_grid(Grid& grid, DType dtype, const Shape& shape);

/// `shape` with `slice_count` on axis 0.
Shape make_slab_shape(Shape shape, std::int64_t slice_count);

/// A grid file. Opening it reads only its header, unless it is text. Not thread-safe.
class GridReader {
 public:
  virtual ~GridReader() = default;

  [[nodiscard]] const GridMetadata& metadata() const { return metadata_; }
  /// For `open_grid`, which applies the options that all formats share.
  GridMetadata& get_mutable_metadata() { return metadata_; }

  /// Slices `first` to `first + slice_count - 1` of axis 0, with any strides. They stay valid while
  /// this reader exists and `buffer` is not reused. Throws if the file is damaged.
  virtual Slab read(std::int64_t first, std::int64_t slice_count, SlabBuffer& buffer) = 0;

  /// As `read`, for a range of columns of a 2D grid. A raster decodes only that window.
  virtual Slab read_window(std::int64_t first_row, std::int64_t row_count,
                           std::int64_t first_column, std::int64_t column_count,
                           SlabBuffer& buffer) {
    const Slab rows = read(first_row, row_count, buffer);
    return {.cells = rows.cells.slice(1, first_column, column_count),
            .mask = rows.mask.slice(1, first_column, column_count)};
  }

  Slab read_all(SlabBuffer& buffer) { return read(0, metadata_.shape[0], buffer); }

  /// Lets the system evict the slabs read so far from RAM.
  virtual void release() {}

 protected:
  GridMetadata metadata_;
};

/// Writing a TIFF is fastest in multiples of this many rows.
inline constexpr std::int64_t tiff_tile_size = 256;

class GridWriter {
 public:
  virtual ~GridWriter() = default;
  /// The next slices, with any strides. They have a mask if the grid is `masked`.
  virtual void write(const Slab& slab) = 0;
  /// Call it after the last slice. Throws if anything could not be written.
  virtual void finish() = 0;
};

}  // namespace gridreach::cli::formats
