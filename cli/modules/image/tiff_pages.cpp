#include "modules/image/tiff_pages.hpp"

#include <map>
#include <set>
#include <stdexcept>

namespace gridreach::cli::image {
namespace {

constexpr std::uint64_t subfile_type_tag = 254;
constexpr std::uint64_t photometric_tag = 262;
constexpr std::uint64_t samples_per_pixel_tag = 277;
constexpr std::uint64_t extra_samples_tag = 338;
constexpr std::uint64_t overview_or_mask_bits = 5;
constexpr std::uint64_t short_type = 3;
constexpr std::uint64_t big_tiff_version = 43;

std::uint64_t count_color_samples(std::uint64_t photometric) {
  constexpr std::uint64_t rgb = 2;
  constexpr std::uint64_t cmyk = 5;
  return photometric == cmyk ? 4 : photometric == rgb || photometric > cmyk ? 3 : 1;
}

}  // namespace

TiffPages::TiffPages(std::string_view bytes)
    : bytes_(bytes),
      is_little_endian_(bytes.starts_with('I')),
      offset_size_(read_integer(2, 2) == big_tiff_version ? 8 : 4) {
  const std::uint64_t count_size = offset_size_ == 8 ? 8 : 2;
  std::set<std::uint64_t> visited;
  for (std::uint64_t offset = read_integer(offset_size_, offset_size_); offset != 0;) {
    if (!visited.insert(offset).second) throw std::out_of_range("its pages form a cycle");
    std::map<std::uint64_t, std::uint64_t> tags{{samples_per_pixel_tag, 1}};
    std::uint64_t entry = offset + count_size;
    for (auto count = read_integer(offset, count_size); count > 0;
         --count, entry += 4 + 2 * offset_size_) {
      tags[read_integer(entry, 2)] =
          read_integer(entry + 4 + offset_size_, read_integer(entry + 2, 2) == short_type ? 2 : 4);
    }
    if (pages_.empty() || (tags[subfile_type_tag] & overview_or_mask_bits) == 0) {
      const std::uint64_t samples = tags[samples_per_pixel_tag];
      const std::uint64_t alpha_samples = tags[extra_samples_tag] != 0 ? 1 : 0;
      pages_.push_back({offset, entry, samples,
                        samples > count_color_samples(tags[photometric_tag]) + alpha_samples});
    }
    offset = read_integer(entry, offset_size_);
  }
  if (pages_.empty()) throw std::out_of_range("it has no page");
}

std::string_view TiffPages::isolate_page(int page) {
  if (pages_.size() == 1) return bytes_;
  if (relinked_.empty()) relinked_ = bytes_;
  write_offset(offset_size_, pages_.at(page).offset);
  write_offset(pages_[page].link_offset, 0);
  return relinked_;
}

std::uint64_t TiffPages::read_integer(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    throw std::out_of_range("a page lies past the end of the file");
  }
  std::uint64_t value = 0;
  for (std::uint64_t i = 0; i < size; ++i) {
    value = value << 8U |
            static_cast<unsigned char>(bytes_[offset + (is_little_endian_ ? size - 1 - i : i)]);
  }
  return value;
}

void TiffPages::write_offset(std::uint64_t position, std::uint64_t value) {
  for (std::uint64_t i = 0; i < offset_size_; ++i, value >>= 8U) {
    relinked_[position + (is_little_endian_ ? i : offset_size_ - 1 - i)] = static_cast<char>(value);
  }
}

}  // namespace gridreach::cli::image
