#include "modules/geo/stack/tiff_input.hpp"

#include <tiff.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <unordered_set>
#include <utility>

#include "formats/grid/data_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

static_assert(std::endian::native == std::endian::little);

/// 0 for an unknown type.
std::uint64_t get_type_size(std::uint16_t type) {
  constexpr std::array<std::uint8_t, 19> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4,
                                               8, 4, 8, 4, 0, 0, 8, 8, 8};
  return type < sizes.size() ? sizes[type] : 0;
}

/// Baseline, GeoTIFF and GDAL tags. A private tag with a wrong offset loses no cells.
bool is_essential_tag(int tag) {
  constexpr int first_private_tag = 32768;
  constexpr std::array tags{33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113};
  return tag < first_private_tag || std::ranges::contains(tags, tag);
}

}  // namespace

std::optional<DType> TiffFormat::get_dtype() const {
  const int bytes = (bits + 7) / 8;
  const bool is_whole = bits % 8 == 0 && std::has_single_bit(static_cast<unsigned>(bytes));
  if (sample_format == SAMPLEFORMAT_IEEEFP) {
    if (!is_whole || bytes == 1) return std::nullopt;
    return bytes == 8 ? DType::float64 : DType::float32;
  }
  const bool is_signed = sample_format == SAMPLEFORMAT_INT;
  if (sample_format > SAMPLEFORMAT_VOID || (!is_whole && (is_signed || bits > 16)))
    return std::nullopt;
  constexpr std::array<std::array<DType, 4>, 2> types{
      {{DType::uint8, DType::uint16, DType::uint32, DType::uint64},
       {DType::int8, DType::int16, DType::int32, DType::int64}}};
  return types.at(is_signed ? 1 : 0).at(std::countr_zero(static_cast<unsigned>(bytes)));
}

std::shared_ptr<TiffInput> TiffInput::open(const std::string& path, const std::string& name) {
  auto tiff = std::make_shared<TiffInput>();
  tiff->file_.reset(VSIFOpenL(path.c_str(), "rb"));
  std::array<char, 4> magic{};
  if (!tiff->file_ || VSIFReadL(magic.data(), magic.size(), 1, tiff->file_.get()) != 1)
    return nullptr;
  tiff->is_big_endian_ = magic[0] == 'M';
  const std::uint64_t version = tiff->decode_integer(&magic[2], 2);
  if ((magic[0] != 'I' && magic[0] != 'M') || magic[0] != magic[1] ||
      (version != TIFF_VERSION_CLASSIC && version != TIFF_VERSION_BIG)) {
    return nullptr;
  }
  tiff->path_ = path;
  tiff->name_ = name;
  tiff->offset_bytes_ = version == TIFF_VERSION_BIG ? 8 : 4;
  VSIFSeekL(tiff->file_.get(), 0, SEEK_END);
  tiff->size_ = VSIFTellL(tiff->file_.get());
  tiff->read_directories();
  return tiff;
}

std::string TiffInput::get_gdal_name(const TiffPage& page) const {
  if (page.offset == first_directory_) return path_;
  return support::format_text("GTIFF_DIR:off:{}:{}", page.offset, path_);
}

void TiffInput::check_range(std::uint64_t offset, double size) const {
  formats::check_size(name_, static_cast<std::int64_t>(size_), static_cast<double>(offset) + size);
}

void TiffInput::read_bytes(std::uint64_t offset, std::uint64_t size, void* output) const {
  check_range(offset, static_cast<double>(size));
  if (VSIFSeekL(file_.get(), offset, SEEK_SET) != 0 ||
      VSIFReadL(output, 1, size, file_.get()) != size) {
    support::fail("{}: cannot read {} bytes at offset {}", name_, size, offset);
  }
}

std::uint64_t TiffInput::decode_integer(const char* bytes, int size) const {
  std::uint64_t number = 0;
  for (int i = 0; i < size; ++i)
    number = number << 8 | static_cast<unsigned char>(bytes[is_big_endian_ ? i : size - 1 - i]);
  return number;
}

std::string TiffInput::read_values(const TiffField& field, std::uint64_t max_count) const {
  const std::uint64_t type_size = get_type_size(field.type);
  const std::uint64_t size = std::min({field.count, max_count, size_}) * type_size;
  if (field.count <= 8 && std::cmp_less_equal(field.count * type_size, offset_bytes_))
    return {field.storage.data(), size};
  std::string bytes(size, '\0');
  if (size > 0) read_bytes(decode_integer(field.storage.data(), offset_bytes_), size, bytes.data());
  return bytes;
}

std::vector<std::uint64_t> TiffInput::read_integers(const TiffField& field,
                                                    std::uint64_t max_count) const {
  const std::string bytes = read_values(field, max_count);
  const std::uint64_t size = get_type_size(field.type);
  std::vector<std::uint64_t> numbers;
  for (std::size_t i = 0; i < bytes.size(); i += size)
    numbers.push_back(decode_integer(&bytes[i], static_cast<int>(size)));
  return numbers;
}

std::string TiffInput::read_text(const TiffField& field) const {
  std::string text = read_values(field, field.count);
  text.resize(std::min(text.size(), text.find('\0')));
  return text;
}

double TiffInput::read_rational(const TiffField& field) const {
  if (field.type != TIFF_RATIONAL || field.count == 0) return 0;
  const std::string bytes = read_values(field, 1);
  return static_cast<double>(decode_integer(bytes.data(), 4)) /
         static_cast<double>(decode_integer(&bytes[4], 4));
}

std::vector<TiffBlock> TiffInput::read_blocks(const TiffPage& page) const {
  const TiffFormat& format = page.format;
  const std::vector<std::uint64_t> offsets = read_integers(page.block_offsets, UINT64_MAX);
  const std::vector<std::uint64_t> sizes = read_integers(page.block_sizes, UINT64_MAX);
  const double count = static_cast<double>(format.get_blocks_across() * format.get_blocks_down()) *
                       static_cast<double>(format.get_blocks_deep()) *
                       (format.is_planar ? format.sample_count : 1);
  // Some writers omit the size of a single strip.
  const bool infers_size = count == 1 && (sizes.empty() || sizes[0] == 0);
  if (static_cast<double>(offsets.size()) < count ||
      (static_cast<double>(sizes.size()) < count && !infers_size)) {
    support::fail("{}: is damaged: a page has {} strips or tiles, but lists only {}", name_, count,
                  std::min(offsets.size(), sizes.size()));
  }
  std::vector<TiffBlock> blocks(static_cast<std::size_t>(count));
  for (std::int64_t i = 0; TiffBlock& block : blocks) {
    block.offset = offsets[i];
    block.size = infers_size ? size_ - std::min(size_, block.offset) : sizes[i];
    if (block.offset == 0) block.size = 0;
    if (!format.is_compressed() && format.photometric != PHOTOMETRIC_YCBCR && block.size > 0) {
      const std::int64_t top = i % format.get_blocks_down() * format.block_height;
      const std::int64_t rows = format.is_tiled
                                    ? format.block_height * format.block_depth
                                    : std::min(format.block_height, format.height - top);
      block.size = static_cast<std::uint64_t>(rows * format.get_block_row_bytes());
    }
    ++i;
  }
  return blocks;
}

void TiffInput::read_directories() {
  std::array<char, 8> bytes{};
  read_bytes(offset_bytes_, offset_bytes_, bytes.data());
  first_directory_ = decode_integer(bytes.data(), offset_bytes_);
  std::unordered_set<std::uint64_t> visited;
  for (std::uint64_t offset = first_directory_; offset != 0; offset = read_directory(offset)) {
    if (!visited.insert(offset).second)
      support::fail("{}: is damaged: its TIFF directories form a cycle", name_);
  }
  if (pages_.empty()) support::fail("{}: is damaged: it has no TIFF directory", name_);
}

std::uint64_t TiffInput::read_directory(std::uint64_t offset) {
  const int count_bytes = offset_bytes_ == 8 ? 8 : 2;
  const std::size_t entry_bytes = 4 + 2 * static_cast<std::size_t>(offset_bytes_);
  std::string bytes(8, '\0');
  read_bytes(offset, count_bytes, bytes.data());
  const std::uint64_t entry_count = decode_integer(bytes.data(), count_bytes);
  if (entry_count > UINT16_MAX) support::fail("{}: is damaged: a TIFF directory is invalid", name_);
  bytes.resize(entry_count * entry_bytes + offset_bytes_);
  read_bytes(offset + count_bytes, bytes.size(), bytes.data());

  TiffPage page{.offset = offset};
  std::uint64_t subfile_type = 0;
  for (std::size_t i = 0; i < entry_count; ++i) {
    const char* entry = &bytes[i * entry_bytes];
    const auto tag = static_cast<int>(decode_integer(entry, 2));
    TiffField field{static_cast<std::uint16_t>(decode_integer(entry + 2, 2)),
                    decode_integer(entry + 4, offset_bytes_)};
    std::copy_n(entry + 4 + offset_bytes_, offset_bytes_, field.storage.begin());
    const double size =
        static_cast<double>(field.count) * static_cast<double>(get_type_size(field.type));
    if (size > offset_bytes_ && is_essential_tag(tag))
      check_range(decode_integer(field.storage.data(), offset_bytes_), size);
    if (size > 0) store_field(tag, field, page, subfile_type);
  }
  if ((subfile_type & FILETYPE_REDUCEDIMAGE) == 0 || pages_.empty()) {
    check_page(page);
    if ((subfile_type & FILETYPE_MASK) == 0 || pages_.empty()) {
      pages_.push_back(std::move(page));
    } else {
      pages_.back().mask = std::make_shared<TiffPage>(std::move(page));
    }
  }
  return decode_integer(&bytes[entry_count * entry_bytes], offset_bytes_);
}

void TiffInput::store_field(int tag, const TiffField& field, TiffPage& page,
                            std::uint64_t& subfile_type) {
  const auto get_int = [&] {
    return static_cast<int>(std::min<std::uint64_t>(read_integers(field, 1)[0], INT_MAX));
  };
  TiffFormat& format = page.format;
  // clang-format off
  switch (tag) {
    case TIFFTAG_SUBFILETYPE:      subfile_type = get_int(); break;
    case TIFFTAG_IMAGEWIDTH:       format.width = get_int(); break;
    case TIFFTAG_IMAGELENGTH:      format.height = get_int(); break;
    case TIFFTAG_IMAGEDEPTH:       format.depth = get_int(); break;
    case TIFFTAG_TILEWIDTH:        format.block_width = get_int(); format.is_tiled = true; break;
    case TIFFTAG_TILELENGTH:       format.block_height = get_int(); break;
    case TIFFTAG_TILEDEPTH:        format.block_depth = get_int(); break;
    case TIFFTAG_ROWSPERSTRIP:     format.block_height = get_int(); break;
    case TIFFTAG_SAMPLESPERPIXEL:  format.sample_count = get_int(); break;
    case TIFFTAG_BITSPERSAMPLE:    format.bits = get_int(); break;
    case TIFFTAG_SAMPLEFORMAT:     format.sample_format = get_int(); break;
    case TIFFTAG_COMPRESSION:      format.compression = get_int(); break;
    case TIFFTAG_PREDICTOR:        format.predictor = get_int(); break;
    case TIFFTAG_PHOTOMETRIC:      format.photometric = get_int(); break;
    case TIFFTAG_FILLORDER:        format.fill_order = get_int(); break;
    case TIFFTAG_PLANARCONFIG:     format.is_planar = get_int() == PLANARCONFIG_SEPARATE; break;
    case TIFFTAG_RESOLUTIONUNIT:   page.resolution_unit = get_int(); break;
    case TIFFTAG_XRESOLUTION:      page.x_resolution = field; break;
    case TIFFTAG_YRESOLUTION:      page.y_resolution = field; break;
    case TIFFTAG_STRIPOFFSETS:
    case TIFFTAG_TILEOFFSETS:      page.block_offsets = field; break;
    case TIFFTAG_STRIPBYTECOUNTS:
    case TIFFTAG_TILEBYTECOUNTS:   page.block_sizes = field; break;
    // clang-format on
    case TIFFTAG_IMAGEDESCRIPTION:
      if (page.description.count == 0) page.description = field;
      break;
    case TIFFTAG_EXTRASAMPLES: {
      const std::uint64_t last = read_integers(field, UINT16_MAX).back();
      format.has_alpha = last == EXTRASAMPLE_ASSOCALPHA || last == EXTRASAMPLE_UNASSALPHA;
      break;
    }
    default:
      break;
  }
}

void TiffInput::check_page(TiffPage& page) {
  TiffFormat& format = page.format;
  if (!format.is_tiled) {
    format.block_width = format.width;
    format.block_depth = 1;
    if (format.block_height == 0 || format.block_height > format.height)
      format.block_height = format.height;
  }
  format.has_alpha = format.has_alpha && format.sample_count > 1;
  const auto get_padded = [](std::int64_t length, std::int64_t block_length) {
    return length > 0 && block_length > 0 ? static_cast<double>(length + block_length) : 0;
  };
  const double bits = get_padded(format.width, format.block_width) *
                      get_padded(format.height, format.block_height) *
                      get_padded(format.depth, format.block_depth) * format.sample_count *
                      format.bits;
  if (bits == 0 || bits > 0x1p60 || format.bits > 128 || format.sample_count > UINT16_MAX)
    support::fail("{}: is damaged: a page has an invalid size", name_);
  for (const TiffBlock& block : read_blocks(page)) {
    if (block.size > 0) check_range(block.offset, static_cast<double>(block.size));
    max_block_size_ = std::max(max_block_size_, block.size);
  }
}

}  // namespace gridreach::cli::geo
