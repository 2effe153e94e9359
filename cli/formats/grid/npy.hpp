#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/grid/raw_array.hpp"

/// NumPy's array files, in format versions 1 to 3.
namespace gridreach::cli::formats {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  std::vector<std::int64_t> shape{};
  /// float32 for a file of half floats.
  DType dtype = DType::uint8;
  RawLayout layout{};
};

/// Also checks that `bytes` holds exactly the cells that the header declares.
NpyHeader parse_npy_header(std::string_view bytes, std::string_view name);

/// The header of a version 1 file in row-major order.
std::string format_npy_header(DType dtype, std::span<const std::int64_t> shape);

std::unique_ptr<GridReader> read_npy(const support::InputFile& file, const ReadOptions& options);
std::unique_ptr<GridWriter> create_npy(support::OutputFile& file, const GridMetadata& metadata);

}  // namespace gridreach::cli::formats
