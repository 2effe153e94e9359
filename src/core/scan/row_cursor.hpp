#pragma once

#include <cstdint>

#include "core/scan/neighborhood.hpp"

namespace gridreach::scan {

/// Converts increasing positions to coordinates without a division per position.
struct RowCursor {
  explicit RowCursor(const Shape& shape) : rows(shape[row_axis]), width(shape[column_axis]) {}

  /// Moves to the row that holds `position`.
  void seek(std::int64_t position) {
    if (position < row_start + width) return;
    if (position < row_start + 2 * width) {
      row_start += width;
      if (++row < rows) return;
      row = 0;
      ++slice;
    } else {
      row_start = position - position % width;
      row = position / width % rows;
      slice = position / width / rows;
    }
  }

  std::int64_t rows, width;
  std::int64_t slice = 0, row = 0, row_start = 0;
};

}  // namespace gridreach::scan
