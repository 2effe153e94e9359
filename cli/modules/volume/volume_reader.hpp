#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/grid/raw_array.hpp"

/// The cells of a NIfTI or NRRD file: one row-major array, stored as it is or in a gzip stream.
namespace gridreach::cli::volume {

struct VolumeData {
  support::InputFile file;
  /// Where the cells, or the gzip stream, start in `file`.
  std::int64_t offset = 0;
  bool is_gzip = false;
  /// Decompressed bytes before the first cell.
  std::int64_t skipped_bytes = 0;
  bool is_byte_swapped = false;
  /// If set, it decodes all cells, for an encoding that cannot be read in parts.
  std::function<std::shared_ptr<const char>()> load_all{};
};

struct VolumeHeader {
  formats::GridMetadata metadata{};
  std::vector<formats::FileAxis> axes{};
  /// For each column of the orientation's matrices, its index in `axes`.
  std::vector<std::size_t> oriented_axes{};
};

/// Throws if the file holds fewer cells than `header` declares.
std::unique_ptr<formats::GridReader> read_volume(VolumeHeader header, VolumeData data,
                                                 const formats::ReadOptions& options);

/// Up to `size` bytes from the start of a gzip file.
std::string read_gzip_prefix(std::string_view bytes, std::int64_t size);

}  // namespace gridreach::cli::volume
