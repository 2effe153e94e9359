#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gridreach::cli::image {

/// The pages of a TIFF file, from one walk of its chain of image file directories (IFDs). libvips
/// walks the chain again for each page, and takes a broken link for the end of the file.
class TiffPages {
 public:
  /// Throws `std::out_of_range` if a directory lies outside the file or the chain has a cycle.
  explicit TiffPages(std::string_view bytes);

  struct Page {
    /// Of the directory, and of its link to the next.
    std::uint64_t offset = 0, link_offset = 0;
    std::uint64_t sample_count = 1;
    /// Whether a sample is neither a color component nor alpha.
    bool has_unknown_sample = false;
  };

  /// Without overviews and masks.
  [[nodiscard]] const std::vector<Page>& get_pages() const { return pages_; }

  /// The file with only this page linked. Valid until the next call.
  std::string_view isolate_page(int page);

 private:
  [[nodiscard]] std::uint64_t read_integer(std::uint64_t offset, std::uint64_t size) const;
  void write_offset(std::uint64_t position, std::uint64_t value);

  std::string_view bytes_;
  bool is_little_endian_;
  /// 8 in BigTIFF, otherwise 4. It is also the position of the header's link.
  std::uint64_t offset_size_;
  std::vector<Page> pages_;
  std::string relinked_;
};

}  // namespace gridreach::cli::image
