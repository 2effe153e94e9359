#pragma once

#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <memory>
#include <string>

#include "gridreach/grid.hpp"
#include "modules/geo/tiff/tiff_file.hpp"
#include "modules/geo/tiff/tiff_tags.hpp"
#include "support/output_file.hpp"

/// Compression dominates the time of labeling a GeoTIFF, and ISA-L is several times faster than the
/// libraries behind GDAL. So GDAL writes only the tags, and these classes write the blocks.
namespace gridreach::cli::geo {

/// Compresses the cells of one tile or strip. Each thread needs its own.
class BlockEncoder {
 public:
  explicit BlockEncoder(const BlockLayout& layout);

  /// `cells` may be smaller than a block, and have any strides.
  std::string encode_cells(const AnyGridView& cells);
  /// One bit per cell, set where `is_missing` is not.
  std::string encode_mask(const AnyGridView& is_missing);

 private:
  /// A dense copy, padded with zeros if blocks are tiles.
  AnyGridSpan copy_to_block(const AnyGridView& cells);
  std::string compress_bytes(void* bytes, std::int64_t size);

  BlockLayout layout_;
  Grid block_;
  Grid compressed_;
  Grid tables_;
  std::unique_ptr<isal_zstream> stream_;
};

/// One image of a TIFF file that has its tags but no blocks yet.
class BlockFile {
 public:
  BlockFile(const support::OutputFile& file, std::int64_t image);

  void write_block(std::int64_t row, std::int64_t column, int channel, std::string bytes);
  /// Writes the offsets of the blocks.
  void finish();
  /// Finishes this image and appends another with the same layout, in constant time. GDAL would
  /// traverse all earlier pages for each.
  void start_next_page();

 private:
  void check_success(bool succeeded) const;

  std::string name_;
  Tiff tiff_;
};

}  // namespace gridreach::cli::geo
