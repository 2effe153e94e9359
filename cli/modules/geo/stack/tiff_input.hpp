#pragma once

#include <cpl_vsi.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gridreach/dtype.hpp"
#include "modules/geo/gdal_support.hpp"

/// The image file directories (IFDs) of a TIFF file. GDAL takes time linear in the page count to
/// open one page, and libtiff rebuilds its table of tags for each, so they are parsed here.
namespace gridreach::cli::geo {

/// A directory entry. A count of 0 means that the tag is absent.
struct TiffField {
  std::uint16_t type = 0;
  std::uint64_t count = 0;
  /// The values if they fit, or else their offset, in the file's byte order.
  std::array<char, 8> storage{};
};

/// Everything that decoding depends on, except where the blocks (strips or tiles) are.
struct TiffFormat {
  std::int64_t width = 0, height = 0, depth = 1;
  std::int64_t block_width = 0, block_height = 0, block_depth = 1;
  int sample_count = 1, bits = 1, sample_format = 1;
  int compression = 1, predictor = 1, photometric = 1, fill_order = 1;
  bool is_tiled = false, is_planar = false, has_alpha = false;

  bool operator==(const TiffFormat&) const = default;

  [[nodiscard]] bool is_compressed() const { return compression != 1; }
  [[nodiscard]] bool is_deflate() const { return compression == 8 || compression == 32946; }
  [[nodiscard]] std::int64_t get_samples_per_block() const { return is_planar ? 1 : sample_count; }
  [[nodiscard]] std::int64_t get_block_row_bytes() const {
    return (block_width * get_samples_per_block() * bits + 7) / 8;
  }
  [[nodiscard]] std::int64_t get_blocks_across() const { return (width - 1) / block_width + 1; }
  [[nodiscard]] std::int64_t get_blocks_down() const { return (height - 1) / block_height + 1; }
  [[nodiscard]] std::int64_t get_blocks_deep() const { return (depth - 1) / block_depth + 1; }
  /// The type that a sample decodes to. Empty for complex samples and odd sizes over 16 bits.
  [[nodiscard]] std::optional<DType> get_dtype() const;
};

struct TiffPage {
  /// Of its directory.
  std::uint64_t offset = 0;
  TiffFormat format{};
  TiffField block_offsets{}, block_sizes{}, description{}, x_resolution{}, y_resolution{};
  int resolution_unit = 2;
  /// GDAL's internal mask: the page of 1 bit per cell that is 0 where cells are missing.
  std::shared_ptr<const TiffPage> mask{};
};

struct TiffBlock {
  std::uint64_t offset = 0;
  /// 0 for a block that a sparse file omits.
  std::uint64_t size = 0;
};

class TiffInput {
 public:
  /// Null if `path`, which may be one of GDAL's virtual files, is not a TIFF file. Throws if a
  /// directory or a block lies past the end of the file. `name` is for messages.
  static std::shared_ptr<TiffInput> open(const std::string& path, const std::string& name);

  [[nodiscard]] const std::string& get_path() const { return path_; }
  [[nodiscard]] const std::string& get_name() const { return name_; }
  [[nodiscard]] std::uint64_t get_size() const { return size_; }
  [[nodiscard]] bool is_byte_swapped() const { return is_big_endian_; }
  [[nodiscard]] VSILFILE* get_handle() const { return file_.get(); }
  /// Without overviews and masks. Never empty.
  [[nodiscard]] const std::vector<TiffPage>& get_pages() const { return pages_; }
  /// The size of the largest block, as stored.
  [[nodiscard]] std::uint64_t get_max_block_size() const { return max_block_size_; }
  /// The name under which GDAL opens `page`.
  [[nodiscard]] std::string get_gdal_name(const TiffPage& page) const;

  void check_range(std::uint64_t offset, double size) const;
  void read_bytes(std::uint64_t offset, std::uint64_t size, void* output) const;
  [[nodiscard]] std::vector<TiffBlock> read_blocks(const TiffPage& page) const;
  /// Up to the first NUL.
  [[nodiscard]] std::string read_text(const TiffField& field) const;
  /// 0 if the field is absent or is not a rational.
  [[nodiscard]] double read_rational(const TiffField& field) const;

 private:
  [[nodiscard]] std::uint64_t decode_integer(const char* bytes, int size) const;
  [[nodiscard]] std::string read_values(const TiffField& field, std::uint64_t max_count) const;
  [[nodiscard]] std::vector<std::uint64_t> read_integers(const TiffField& field,
                                                         std::uint64_t max_count) const;
  void read_directories();
  /// Returns the offset of the next directory.
  std::uint64_t read_directory(std::uint64_t offset);
  void store_field(int tag, const TiffField& field, TiffPage& page, std::uint64_t& subfile_type);
  void check_page(TiffPage& page);

  Owned<VSILFILE*, VSIFCloseL> file_;
  std::string path_, name_;
  std::uint64_t size_ = 0;
  bool is_big_endian_ = false;
  /// 4, or 8 in BigTIFF.
  int offset_bytes_ = 4;
  std::uint64_t first_directory_ = 0;
  std::vector<TiffPage> pages_;
  std::uint64_t max_block_size_ = 0;
};

}  // namespace gridreach::cli::geo
