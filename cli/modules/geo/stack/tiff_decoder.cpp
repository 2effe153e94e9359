#include "modules/geo/stack/tiff_decoder.hpp"

#include <algorithm>
#include <cstring>

#include "formats/grid/cell_decoding.hpp"
#include "modules/geo/stack/tiff_codec.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

constexpr std::int64_t piece_bytes = 1 << 20;

/// Whether a block can be decoded a few rows at a time, without libtiff.
bool is_streamed(const TiffFormat& format) {
  return (!format.is_compressed() || format.is_deflate()) && format.fill_order == FILLORDER_MSB2LSB;
}

char* reserve_bytes(Grid& buffer, std::int64_t size) {
  return static_cast<char*>(formats::reserve_grid(buffer, DType::uint8, {size}).data);
}

void start_stream(inflate::InflateStream& stream, const TiffInput& tiff, TiffBlock block,
                  std::string& buffer) {
  stream.start(inflate::Wrapper::zlib, [&tiff, &buffer, block]() mutable {
    const std::uint64_t size = std::min<std::uint64_t>(block.size, piece_bytes);
    if (buffer.size() < size) buffer.resize(size);
    if (size > 0) tiff.read_bytes(block.offset, size, buffer.data());
    block = {block.offset + size, block.size - size};
    return std::string_view(buffer.data(), size);
  });
}

[[noreturn]] void reject_block(const TiffInput& tiff, const TiffBlock& block) {
  support::fail("{}: is damaged: the Deflate block at offset {} is invalid or fails its checksum",
                tiff.get_name(), block.offset);
}

template <class T>
void copy_samples(const char* source, std::int64_t source_stride, char* target,
                  std::int64_t target_stride, std::int64_t count) {
  if (source_stride == sizeof(T) && target_stride == sizeof(T)) {
    std::memcpy(target, source, static_cast<std::size_t>(count) * sizeof(T));
    return;
  }
  for (std::int64_t i = 0; i < count; ++i)
    std::memcpy(target + i * target_stride, source + i * source_stride, sizeof(T));
}

}  // namespace

std::vector<SampleTarget> make_packed_targets(std::span<const int> samples, char* cells,
                                              std::int64_t sample_bytes, std::int64_t cell_bytes) {
  std::vector<SampleTarget> targets;
  for (std::int64_t index = std::ssize(samples); const int sample : samples)
    targets.push_back({sample, cells + --index * sample_bytes, cell_bytes});
  return targets;
}

void verify_deflate_blocks(const TiffInput& tiff, const TiffPage& page,
                           const formats::PlaneWindow& window) {
  const TiffFormat& format = page.format;
  if (!format.is_deflate() || !is_streamed(format)) return;
  inflate::InflateStream stream;
  std::string buffer;
  for (std::int64_t index = 0; const TiffBlock& block : tiff.read_blocks(page)) {
    const std::int64_t left = index % format.get_blocks_across() * format.block_width;
    const std::int64_t top =
        index++ / format.get_blocks_across() % format.get_blocks_down() * format.block_height;
    if (block.size == 0 || top >= window.first_row + window.row_count ||
        top + format.block_height <= window.first_row ||
        left >= window.first_column + window.column_count ||
        left + format.block_width <= window.first_column) {
      continue;
    }
    start_stream(stream, tiff, block, buffer);
    if (!stream.finish()) reject_block(tiff, block);
  }
}

bool TiffDecoder::supports(const TiffFormat& format) {
  return format.get_dtype() && format.predictor <= PREDICTOR_FLOATINGPOINT &&
         (format.predictor <= PREDICTOR_NONE || format.bits % 8 == 0) &&
         (format.photometric != PHOTOMETRIC_YCBCR || format.compression == COMPRESSION_JPEG);
}

std::int64_t TiffDecoder::get_row_group_height(const TiffFormat& format) {
  if (format.block_depth > 1) return format.height;
  if (format.is_tiled || !is_streamed(format)) return format.block_height;
  return std::clamp<std::int64_t>(piece_bytes / format.get_block_row_bytes(), 1,
                                  format.block_height);
}

double TiffDecoder::estimate_bytes(const TiffInput& tiff, const TiffFormat& format,
                                   int target_count) {
  const std::int64_t column_bytes = get_row_group_height(format) * format.block_depth *
                                    format.get_samples_per_block() *
                                    size_of(format.get_dtype().value_or(DType::uint64));
  const double compressed =
      is_streamed(format) ? piece_bytes : static_cast<double>(tiff.get_max_block_size());
  const double cache = static_cast<double>(column_bytes * format.width) + compressed;
  // Codecs other than these two may keep a copy of a block as their window.
  const bool has_window = !is_streamed(format) && format.compression != COMPRESSION_LZW &&
                          format.compression != COMPRESSION_PACKBITS;
  const int block_copies =
      (format.is_tiled ? 1 : 0) + (format.bits % 8 != 0 ? 1 : 0) + (has_window ? 1 : 0);
  return cache * (format.is_planar ? target_count : 1) +
         static_cast<double>(column_bytes * format.block_width) * block_copies;
}

void TiffDecoder::select_page(const std::shared_ptr<TiffInput>& tiff, const TiffPage& page,
                              std::uint64_t shift) {
  if (tiff == tiff_ && page.offset == directory_ && shift == shift_) return;
  const std::optional<DType> dtype = page.format.get_dtype();
  if (!dtype || !supports(page.format)) {
    support::fail("{}: pages with this sample format can only be read one at a time, with --layer",
                  tiff->get_name());
  }
  // JPEG tables and fax options belong to one page.
  const int compression = page.format.compression;
  const bool has_page_state = compression > COMPRESSION_NONE && compression <= COMPRESSION_JPEG &&
                              compression != COMPRESSION_LZW;
  if (tiff != tiff_ || page.format != format_ || has_page_state) codec_.reset();
  tiff_ = tiff;
  format_ = page.format;
  dtype_ = *dtype;
  directory_ = page.offset;
  shift_ = shift;
  blocks_ = tiff->read_blocks(page);
  for (TiffBlock& block : blocks_) block.offset += shift;
  for (PlaneCache& cache : caches_) cache.group.plane = cache.stream_block = -1;
}

void TiffDecoder::read(std::int64_t z, const formats::PlaneWindow& window,
                       std::span<const SampleTarget> targets) {
  const std::size_t plane_count = format_.is_planar ? targets.size() : 1;
  if (caches_.size() != plane_count) caches_ = std::vector<PlaneCache>(plane_count);
  for (std::size_t i = 0; i < plane_count; ++i)
    read_plane(z, window, format_.is_planar ? targets.subspan(i, 1) : targets, caches_[i]);
}

TiffDecoder::RowGroup TiffDecoder::find_group(std::int64_t plane, std::int64_t z, std::int64_t row,
                                              const formats::PlaneWindow& window) const {
  const std::int64_t height = get_row_group_height(format_);
  const std::int64_t block_top = format_.block_depth > 1 ? 0 : row - row % format_.block_height;
  const std::int64_t top = row - (row - block_top) % height;
  const std::int64_t bottom =
      std::min({top + height, block_top + std::max(height, format_.block_height), format_.height});
  const std::int64_t left = window.first_column - window.first_column % format_.block_width;
  const std::int64_t last = window.first_column + window.column_count - 1;
  const std::int64_t right =
      std::min(last - last % format_.block_width + format_.block_width, format_.width);
  const std::int64_t first_z = z - z % format_.block_depth;
  return {plane,
          first_z,
          std::min(format_.block_depth, format_.depth - first_z),
          {top, bottom - top, left, right - left}};
}

void TiffDecoder::read_plane(std::int64_t z, const formats::PlaneWindow& window,
                             std::span<const SampleTarget> targets, PlaneCache& cache) {
  const std::int64_t sample_bytes = size_of(dtype_);
  const std::int64_t pixel_bytes = sample_bytes * format_.get_samples_per_block();
  const auto copy_row = sample_bytes == 1   ? copy_samples<std::uint8_t>
                        : sample_bytes == 2 ? copy_samples<std::uint16_t>
                        : sample_bytes == 4 ? copy_samples<std::uint32_t>
                                            : copy_samples<std::uint64_t>;
  const std::int64_t end_row = window.first_row + window.row_count;
  for (std::int64_t row = window.first_row; row < end_row;) {
    const RowGroup group = find_group(format_.is_planar ? targets[0].sample : 0, z, row, window);
    const formats::PlaneWindow& area = group.window;
    const std::int64_t group_end = area.first_row + area.row_count;
    const auto get_output = [&](const SampleTarget& target) {
      return target.data + (row - window.first_row) * window.column_count * target.stride;
    };
    if (targets[0].stride == pixel_bytes && pixel_bytes == sample_bytes && group.z_count == 1 &&
        area.first_row == row && group_end <= end_row && area.column_count == window.column_count) {
      decode_group(group, cache, get_output(targets[0]));
      row = group_end;
      continue;
    }
    const std::int64_t row_bytes = area.column_count * pixel_bytes;
    char* samples = reserve_bytes(cache.samples, group.z_count * area.row_count * row_bytes);
    if (cache.group != group) decode_group(group, cache, samples);
    cache.group = group;
    for (; row < std::min(group_end, end_row); ++row) {
      const char* pixels =
          samples + ((z - group.first_z) * area.row_count + row - area.first_row) * row_bytes +
          (window.first_column - area.first_column) * pixel_bytes;
      for (const SampleTarget& target : targets) {
        copy_row(pixels + (format_.is_planar ? 0 : target.sample) * sample_bytes, pixel_bytes,
                 get_output(target), target.stride, window.column_count);
      }
    }
  }
}

void TiffDecoder::decode_group(const RowGroup& group, PlaneCache& cache, char* output) {
  const formats::PlaneWindow& area = group.window;
  const std::int64_t end_row = area.first_row + area.row_count;
  const auto get_block_index = [&](std::int64_t row, std::int64_t column) {
    const std::int64_t slab =
        group.plane * format_.get_blocks_deep() + group.first_z / format_.block_depth;
    return (slab * format_.get_blocks_down() + row / format_.block_height) *
               format_.get_blocks_across() +
           column / format_.block_width;
  };
  if (!format_.is_tiled) {
    const bool ends_block = end_row % format_.block_height == 0 || end_row == format_.height;
    decode_rows(get_block_index(area.first_row, 0), area.first_row % format_.block_height,
                area.row_count, ends_block, cache, output);
    return;
  }
  const std::int64_t pixel_bytes = size_of(dtype_) * format_.get_samples_per_block();
  const std::int64_t tile_rows = format_.block_height * format_.block_depth;
  const std::int64_t tile_row_bytes = format_.block_width * pixel_bytes;
  char* tile = reserve_bytes(tile_, tile_rows * tile_row_bytes);
  for (std::int64_t top = 0; top < area.row_count; top += format_.block_height) {
    const std::int64_t row_count = std::min(format_.block_height, area.row_count - top);
    for (std::int64_t left = 0; left < area.column_count; left += format_.block_width) {
      // GDAL omits the rows of a tile that are below the image.
      decode_rows(get_block_index(area.first_row + top, area.first_column + left), 0,
                  format_.block_depth > 1 || !is_streamed(format_) ? tile_rows : row_count, true,
                  cache, tile);
      const std::int64_t size =
          std::min(format_.block_width, area.column_count - left) * pixel_bytes;
      for (std::int64_t z = 0; z < group.z_count; ++z) {
        for (std::int64_t row = 0; row < row_count; ++row) {
          std::memcpy(
              output + ((z * area.row_count + top + row) * area.column_count + left) * pixel_bytes,
              tile + (z * format_.block_height + row) * tile_row_bytes,
              static_cast<std::size_t>(size));
        }
      }
    }
  }
}

void TiffDecoder::decode_rows(std::int64_t block_index, std::int64_t first_row,
                              std::int64_t row_count, bool ends_block, PlaneCache& cache,
                              char* output) {
  const TiffBlock& block = blocks_.at(static_cast<std::size_t>(block_index));
  const std::int64_t row_samples = format_.block_width * format_.get_samples_per_block();
  if (block.size == 0) {
    dispatch(dtype_, [&]<class T>(T) {
      std::fill_n(reinterpret_cast<T*>(output), row_count * row_samples,
                  fill_value_.as<T>().value_or(0));
    });
    return;
  }
  const std::int64_t start = first_row * format_.get_block_row_bytes();
  const std::int64_t size = row_count * format_.get_block_row_bytes();
  char* stored = format_.bits % 8 == 0 ? output : reserve_bytes(packed_bits_, size);
  if (!is_streamed(format_)) {
    if (!codec_) codec_ = open_codec(*tiff_, directory_);
    cache.compressed.resize(block.size);
    tiff_->read_bytes(block.offset, block.size, cache.compressed.data());
    const std::int64_t slice_blocks = format_.get_blocks_across() * format_.get_blocks_down();
    decode_block(codec_.get(), block_index % slice_blocks, cache.compressed,
                 {stored, static_cast<std::size_t>(size)}, tiff_->get_name());
  } else if (format_.is_deflate()) {
    inflate::InflateStream& stream = cache.stream;
    if (cache.stream_block != block_index || stream.get_position() > start)
      start_stream(stream, *tiff_, block, cache.compressed);
    cache.stream_block = block_index;
    if (!stream.skip(start - stream.get_position()) || !stream.read(stored, size) ||
        (ends_block && !stream.finish())) {
      reject_block(*tiff_, block);
    }
    undo_predictor(format_, tiff_->is_byte_swapped(), stored, row_count);
  } else {
    tiff_->read_bytes(block.offset + start, size, stored);
    if (tiff_->is_byte_swapped() && format_.bits % 8 == 0)
      formats::swap_bytes(stored, row_count * row_samples, format_.bits / 8);
  }
  if (stored != output) unpack_bits(format_, stored, row_count, output);
  if (dtype_ == DType::float32 && format_.bits == 16)
    formats::widen_half_floats(output, row_count * row_samples);
}

}  // namespace gridreach::cli::geo
