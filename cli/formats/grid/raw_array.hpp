#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>

#include "formats/grid/axis_mapping.hpp"
#include "formats/grid/grid_file.hpp"

/// Uncompressed arrays in a mapped file: the cells of .npy, NIfTI and NRRD.
namespace gridreach::cli::formats {

struct RawLayout {
  /// Of the first cell in the file.
  std::size_t offset = 0;
  /// 2 for half floats, which are read as float32. Otherwise the size of the dtype.
  std::int64_t stored_bytes = 1;
  bool is_byte_swapped = false;
  bool is_column_major = false;
};

/// `metadata` must describe `mapping`, and `file` must hold the whole array. Where no decoding is
/// needed, slabs are views of the file.
std::unique_ptr<GridReader> read_raw_array(const support::InputFile& file, const RawLayout& layout,
                                           const AxisMapping& mapping, GridMetadata metadata);

/// Passes the bytes of `cells` to `write` in row-major order, through `buffer` unless it is dense.
void write_dense_cells(AnyGridView cells, Grid& buffer,
                       const std::function<void(std::string_view)>& write);

}  // namespace gridreach::cli::formats
