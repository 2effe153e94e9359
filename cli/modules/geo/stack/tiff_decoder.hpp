#pragma once

#include <tiffio.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/grid/hyperslab_reader.hpp"
#include "modules/geo/stack/tiff_input.hpp"
#include "modules/inflate/inflate_stream.hpp"

/// Decodes TIFF strips and tiles. libtiff provides the codecs except Deflate, whose checksum it
/// does not verify.
namespace gridreach::cli::geo {

/// Where one sample of each pixel goes. Rows follow each other without padding.
struct SampleTarget {
  int sample = 0;
  char* data = nullptr;
  /// Bytes from one pixel to the next.
  std::int64_t stride = 0;
};

/// Targets that pack `samples`, red first, into cells of `cell_bytes` with red most significant.
std::vector<SampleTarget> make_packed_targets(std::span<const int> samples, char* cells,
                                              std::int64_t sample_bytes, std::int64_t cell_bytes);

/// Throws unless each Deflate block of `page` that overlaps `window` has a correct checksum.
void verify_deflate_blocks(const TiffInput& tiff, const TiffPage& page,
                           const formats::PlaneWindow& window);

class TiffDecoder {
 public:
  static bool supports(const TiffFormat& format);
  /// The memory that decoding `target_count` samples of such pages takes.
  static double estimate_bytes(const TiffInput& tiff, const TiffFormat& format, int target_count);
  /// The rows that are decoded together.
  static std::int64_t get_row_group_height(const TiffFormat& format);

  /// The value of the cells in blocks that a sparse file omits. The default is 0.
  void set_fill_value(const std::optional<Value>& value) { fill_value_ = value.value_or(0); }

  /// `shift` is added to each block's offset, for stacks that have only one directory.
  void select_page(const std::shared_ptr<TiffInput>& tiff, const TiffPage& page,
                   std::uint64_t shift = 0);

  /// Reads `window` of slice `z` of the selected page.
  void read(std::int64_t z, const formats::PlaneWindow& window,
            std::span<const SampleTarget> targets);

 private:
  /// Cells that are decoded together: a row of blocks, a part of a large strip, or all the slices
  /// that share 3D tiles. Columns are those of the blocks that overlap the window.
  struct RowGroup {
    std::int64_t plane = -1, first_z = 0, z_count = 0;
    formats::PlaneWindow window{};
    bool operator==(const RowGroup&) const = default;
  };
  /// The state for one plane of a planar page, or for all samples of an interleaved one.
  struct PlaneCache {
    RowGroup group{};
    Grid samples{};
    inflate::InflateStream stream{};
    std::string compressed{};
    /// The block that `stream` is in.
    std::int64_t stream_block = -1;
  };

  void read_plane(std::int64_t z, const formats::PlaneWindow& window,
                  std::span<const SampleTarget> targets, PlaneCache& cache);
  [[nodiscard]] RowGroup find_group(std::int64_t plane, std::int64_t z, std::int64_t row,
                                    const formats::PlaneWindow& window) const;
  void decode_group(const RowGroup& group, PlaneCache& cache, char* output);
  /// Writes `row_count` rows of a block, from `first_row`, as native samples.
  void decode_rows(std::int64_t block_index, std::int64_t first_row, std::int64_t row_count,
                   bool ends_block, PlaneCache& cache, char* output);

  std::shared_ptr<TiffInput> tiff_;
  TiffFormat format_;
  std::uint64_t directory_ = 0, shift_ = 0;
  std::vector<TiffBlock> blocks_;
  DType dtype_ = DType::uint8;
  Value fill_value_ = 0;
  std::vector<PlaneCache> caches_;
  Grid tile_, packed_bits_;
  /// Positioned on a page of `tiff_` that has `format_`.
  Owned<TIFF*, TIFFClose> codec_;
};

}  // namespace gridreach::cli::geo
