#include "modules/geo/tiff/block_file.hpp"

#include <array>
#include <cerrno>
#include <cstring>
#include <vector>

#include "formats/grid/grid_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

template <class T>
std::vector<std::pair<ttag_t, T>> read_scalar_tags(TIFF* tiff, std::initializer_list<ttag_t> tags) {
  std::vector<std::pair<ttag_t, T>> values;
  for (const ttag_t tag : tags) {
    T value = 0;
    if (TIFFGetField(tiff, tag, &value) != 0) values.emplace_back(tag, value);
  }
  return values;
}

/// libtiff knows GDAL's nodata tag only if GDAL uses the same libtiff. Otherwise the tag is read as
/// an anonymous array with a count.
std::string read_nodata_tag(TIFF* tiff) {
  const TIFFField* field = TIFFFindField(tiff, TIFFTAG_GDAL_NODATA, TIFF_ANY);
  const char* text = nullptr;
  std::uint32_t count = 0;
  if (field == nullptr) return {};
  if (TIFFFieldPassCount(field) == 0) {
    return TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &text) != 0 ? text : "";
  }
  if (TIFFGetField(tiff, TIFFTAG_GDAL_NODATA, &count, &text) == 0) return {};
  return {text, strnlen(text, count)};
}

void write_nodata_tag(TIFF* tiff, const std::string& text) {
  static std::string name = "GDALNoDataValue";
  const TIFFFieldInfo field{TIFFTAG_GDAL_NODATA, -1, -1, TIFF_ASCII,
                            FIELD_CUSTOM,        1,  0,  name.data()};
  TIFFMergeFieldInfo(tiff, &field, 1);  // A tag that is already registered is left as it is.
  TIFFSetField(tiff, TIFFTAG_GDAL_NODATA, text.c_str());
}

}  // namespace

BlockEncoder::BlockEncoder(const BlockLayout& layout)
    : layout_(layout),
      tables_(DType::uint8, {ISAL_DEF_LVL1_DEFAULT}),
      stream_(std::make_unique<isal_zstream>()) {}

AnyGridSpan BlockEncoder::copy_to_block(const AnyGridView& cells) {
  const AnyGridSpan block = formats::reserve_grid(
      block_, cells.dtype, layout_.is_tiled ? Shape{layout_.height, layout_.width} : cells.shape);
  if (cells.shape != block.shape) {
    std::memset(block.data, 0, cell_count(block.shape) * size_of(block.dtype));
  }
  copy(cells, {block.data, block.dtype, cells.shape, block.strides});
  return block;
}

std::string BlockEncoder::encode_cells(const AnyGridView& cells) {
  const AnyGridSpan block = copy_to_block(cells);
  return compress_bytes(block.data, cell_count(block.shape) * size_of(block.dtype));
}

std::string BlockEncoder::encode_mask(const AnyGridView& is_missing) {
  const AnyGridSpan block = copy_to_block(is_missing);
  auto* const bytes = static_cast<std::uint8_t*>(block.data);
  std::int64_t size = 0;
  for (std::int64_t row = 0, width = block.shape[1]; row < block.shape[0]; ++row) {
    for (std::int64_t first = 0; first < width; first += 8) {
      unsigned bits = 0;
      for (std::int64_t column = first; column < first + 8; ++column) {
        bits = bits << 1 | (column < width && bytes[row * width + column] == 0 ? 1 : 0);
      }
      bytes[size++] = static_cast<std::uint8_t>(bits);
    }
  }
  return compress_bytes(bytes, size);
}

std::string BlockEncoder::compress_bytes(void* bytes, std::int64_t size) {
  const std::int64_t max_size = size + size / 64 + ISAL_DEF_MAX_HDR_SIZE;
  if (!std::in_range<std::uint32_t>(max_size)) support::fail("a TIFF strip cannot exceed 4 GB");
  auto* output =
      static_cast<std::uint8_t*>(formats::reserve_grid(compressed_, DType::uint8, {max_size}).data);
  isal_zstream& stream = *stream_;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = tables_.as<std::uint8_t>().data;
  stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream.gzip_flag = IGZIP_ZLIB;
  stream.end_of_stream = 1;
  stream.next_in = static_cast<std::uint8_t*>(bytes);
  stream.avail_in = static_cast<std::uint32_t>(size);
  stream.next_out = output;
  stream.avail_out = static_cast<std::uint32_t>(max_size);
  if (isal_deflate_stateless(&stream) != COMP_OK) support::fail("cannot compress a TIFF block");
  return {reinterpret_cast<const char*>(output), stream.total_out};
}

BlockFile::BlockFile(const support::OutputFile& file, std::int64_t image)
    : name_(file.name()), tiff_(open_quietly(file.working_path(), "r+")) {
  check_success(tiff_ && TIFFSetDirectory(tiff_.get(), static_cast<tdir_t>(image)) != 0);
}

void BlockFile::write_block(std::int64_t row, std::int64_t column, int channel, std::string bytes) {
  TIFF* tiff = tiff_.get();
  const auto x = static_cast<std::uint32_t>(column), y = static_cast<std::uint32_t>(row);
  const auto sample = static_cast<std::uint16_t>(channel);
  const tmsize_t size = std::ssize(bytes);
  if (TIFFIsTiled(tiff) != 0) {
    const std::uint32_t tile = TIFFComputeTile(tiff, x, y, 0, sample);
    check_success(TIFFWriteRawTile(tiff, tile, bytes.data(), size) == size);
  } else {
    // A new page's strip count is set up on the first write, so TIFFComputeStrip cannot precede it.
    const std::uint32_t strip = y == 0 && sample == 0 ? 0 : TIFFComputeStrip(tiff, y, sample);
    check_success(TIFFWriteRawStrip(tiff, strip, bytes.data(), size) == size);
  }
}

void BlockFile::finish() { check_success(TIFFFlush(tiff_.get()) != 0); }

void BlockFile::start_next_page() {
  TIFF* tiff = tiff_.get();
  const auto sizes = read_scalar_tags<std::uint32_t>(
      tiff, {TIFFTAG_IMAGEWIDTH, TIFFTAG_IMAGELENGTH, TIFFTAG_TILEWIDTH, TIFFTAG_TILELENGTH,
             TIFFTAG_ROWSPERSTRIP});
  const auto layout = read_scalar_tags<std::uint16_t>(
      tiff,
      {TIFFTAG_BITSPERSAMPLE, TIFFTAG_SAMPLESPERPIXEL, TIFFTAG_SAMPLEFORMAT, TIFFTAG_PHOTOMETRIC,
       TIFFTAG_PLANARCONFIG, TIFFTAG_COMPRESSION, TIFFTAG_RESOLUTIONUNIT});
  const auto resolutions =
      read_scalar_tags<float>(tiff, {TIFFTAG_XRESOLUTION, TIFFTAG_YRESOLUTION});
  std::uint16_t bit_count = 0, channel_count = 0;
  TIFFGetField(tiff, TIFFTAG_BITSPERSAMPLE, &bit_count);
  TIFFGetField(tiff, TIFFTAG_SAMPLESPERPIXEL, &channel_count);
  std::array<std::uint16_t*, 3> stored{};
  std::array<std::vector<std::uint16_t>, 3> colors;
  if (TIFFGetField(tiff, TIFFTAG_COLORMAP, stored.data(), &stored[1], &stored[2]) != 0) {
    for (std::size_t i = 0; i < colors.size(); ++i) {
      colors[i].assign(stored[i], stored[i] + (1U << bit_count));
    }
  }
  const std::string nodata = read_nodata_tag(tiff);
  const bool is_tiled = TIFFIsTiled(tiff) != 0;

  finish();
  TIFFFreeDirectory(tiff);
  TIFFCreateDirectory(tiff);
  for (const auto& [tag, value] : sizes) {
    if (!is_tiled || tag != TIFFTAG_ROWSPERSTRIP) TIFFSetField(tiff, tag, value);
  }
  for (const auto& [tag, value] : layout) TIFFSetField(tiff, tag, value);
  for (const auto& [tag, value] : resolutions) TIFFSetField(tiff, tag, double{value});
  constexpr std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
  if (channel_count == 4) TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, &alpha);
  if (!colors[0].empty()) {
    TIFFSetField(tiff, TIFFTAG_COLORMAP, colors[0].data(), colors[1].data(), colors[2].data());
  }
  if (!nodata.empty()) write_nodata_tag(tiff, nodata);
}

void BlockFile::check_success(bool succeeded) const {
  if (!succeeded) support::fail("{}: cannot write: {}", name_, std::strerror(errno));
}

}  // namespace gridreach::cli::geo
