#include "modules/geo/stack/tiff_codec.hpp"

#include <array>
#include <cstdio>
#include <cstring>

#include "formats/grid/cell_decoding.hpp"

namespace gridreach::cli::geo {
namespace {

const TiffInput& to_input(thandle_t handle) { return *static_cast<const TiffInput*>(handle); }

tmsize_t read_file(thandle_t handle, void* output, tmsize_t size) {
  return static_cast<tmsize_t>(
      VSIFReadL(output, 1, static_cast<std::size_t>(size), to_input(handle).get_handle()));
}

toff_t seek_file(thandle_t handle, toff_t offset, int origin) {
  VSIFSeekL(to_input(handle).get_handle(), offset, origin);
  return VSIFTellL(to_input(handle).get_handle());
}

/// Passes a message of libtiff to the current `ErrorTrap`, in the form that GDAL gives it.
template <CPLErr level>
int forward_message(TIFF* /*tiff*/, void* /*data*/, const char* module, const char* format,
                    va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  CPLError(level, CPLE_AppDefined, "%s:%s", module != nullptr ? module : "", text.data());
  return 1;
}

template <class T>
void accumulate_row(char* row, std::int64_t sample_count, std::int64_t stride) {
  T* samples = reinterpret_cast<T*>(row);
  for (std::int64_t first = 0; first < stride; ++first) {
    T sum = 0;
    for (std::int64_t i = first; i < sample_count; i += stride) samples[i] = sum += samples[i];
  }
}

}  // namespace

Owned<TIFF*, TIFFClose> open_codec(const TiffInput& tiff, std::uint64_t offset) {
  const ErrorTrap trap(tiff.get_name() + ": cannot read");
  const Owned<TIFFOpenOptions*, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), forward_message<CE_Failure>, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), forward_message<CE_Warning>, nullptr);
  VSIFSeekL(tiff.get_handle(), 0, SEEK_SET);
  // "c" keeps large strips whole, and "m" disables mapping. The handle is only read from.
  Owned<TIFF*, TIFFClose> codec(TIFFClientOpenExt(
      tiff.get_name().c_str(), "rcm", const_cast<TiffInput*>(&tiff), read_file,
      [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; }, seek_file,
      [](thandle_t) { return 0; }, [](thandle_t handle) { return to_input(handle).get_size(); },
      nullptr, nullptr, options.get()));
  trap.check(codec && TIFFSetSubDirectory(codec.get(), offset) != 0);
  std::uint16_t photometric = 0;
  TIFFGetField(codec.get(), TIFFTAG_PHOTOMETRIC, &photometric);
  if (photometric == PHOTOMETRIC_YCBCR)
    TIFFSetField(codec.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  return codec;
}

void decode_block(TIFF* codec, std::int64_t block_index, std::span<char> input,
                  std::span<char> output, const std::string& name) {
  const ErrorTrap trap(name + ": is damaged or truncated");
  trap.check_intact(TIFFReadFromUserBuffer(codec, static_cast<std::uint32_t>(block_index),
                                           input.data(), std::ssize(input), output.data(),
                                           std::ssize(output)) != 0);
}

void undo_predictor(const TiffFormat& format, bool is_byte_swapped, char* rows,
                    std::int64_t row_count) {
  if (format.bits % 8 != 0) return;
  const std::int64_t sample_bytes = format.bits / 8;
  const std::int64_t stride = format.get_samples_per_block();
  const std::int64_t sample_count = format.block_width * stride;
  const std::int64_t row_bytes = format.get_block_row_bytes();
  if (is_byte_swapped && format.predictor != PREDICTOR_FLOATINGPOINT)
    formats::swap_bytes(rows, row_count * sample_count, sample_bytes);
  if (format.predictor <= PREDICTOR_NONE) return;
  const auto accumulate = sample_bytes == 1   ? accumulate_row<std::uint8_t>
                          : sample_bytes == 2 ? accumulate_row<std::uint16_t>
                          : sample_bytes == 4 ? accumulate_row<std::uint32_t>
                                              : accumulate_row<std::uint64_t>;
  std::string planes;
  for (char* row = rows; row != rows + row_count * row_bytes; row += row_bytes) {
    if (format.predictor == PREDICTOR_HORIZONTAL) {
      accumulate(row, sample_count, stride);
      continue;
    }
    // Adobe's TIFF Technical Note 3: differences of byte planes, the most significant first.
    planes.assign(row, static_cast<std::size_t>(row_bytes));
    accumulate_row<std::uint8_t>(planes.data(), row_bytes, stride);
    for (std::int64_t byte = 0; byte < sample_bytes; ++byte) {
      const char* plane = planes.data() + (sample_bytes - 1 - byte) * sample_count;
      for (std::int64_t i = 0; i < sample_count; ++i) row[i * sample_bytes + byte] = plane[i];
    }
  }
}

void unpack_bits(const TiffFormat& format, const char* rows, std::int64_t row_count, char* output) {
  const std::int64_t sample_count = format.block_width * format.get_samples_per_block();
  const int bits = format.bits;
  for (std::int64_t row = 0; row < row_count; ++row) {
    const char* input = rows + row * format.get_block_row_bytes();
    std::uint32_t window = 0;
    int available = 0;
    for (std::int64_t i = 0; i < sample_count; ++i) {
      for (; available < bits; available += 8)
        window = window << 8 | static_cast<unsigned char>(*input++);
      available -= bits;
      const std::uint32_t sample = window >> available & ((1U << bits) - 1);
      *output++ = static_cast<char>(sample);
      if (bits > 8) *output++ = static_cast<char>(sample >> 8);
    }
  }
}

}  // namespace gridreach::cli::geo
