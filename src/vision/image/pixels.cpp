#include "vision/image/pixels.hpp"

#include <bit>
#include <cstring>
#include <stdexcept>

namespace gridreach::vision {
namespace {

void flatten_row(const ImageView& image, std::int64_t row, Pixel* out) {
  const std::int64_t columns = image.shape[1];
  const std::int64_t channels = image.shape[2];
  const std::int64_t step = image.strides[1];
  const std::int64_t channel_stride = channels < 3 ? 0 : image.strides[2];
  const std::int64_t alpha_offset = (channels - 1) * image.strides[2];
  const bool opaque = channels % 2 == 1;
  const std::uint8_t* in = &image(row, 0, 0);

  std::int64_t column = 0;
  if (std::endian::native == std::endian::little && opaque && channel_stride == 1 && step == 3) {
    // One 32-bit load per pixel. It reads a byte of the channel_stride pixel, so the last column is
    // excluded.
    for (; column + 1 < columns; ++column, in += 3) {
      Pixel bytes = 0;
      std::memcpy(&bytes, in, sizeof bytes);
      out[column] = bytes & 0xFFFFFFU;
    }
  }
  for (; column < columns; ++column) {
    in = &image(row, column, 0);
    const unsigned alpha = opaque ? 255 : in[alpha_offset];
    const auto composite = [&](unsigned level) {
      return 255 - ((255 - level) * alpha + 127) / 255;
    };
    out[column] = alpha == 255 ? pack_pixel(in[0], in[channel_stride], in[2 * channel_stride])
                               : pack_pixel(composite(in[0]), composite(in[channel_stride]),
                                            composite(in[2 * channel_stride]));
  }
}

}  // namespace

void validate_image(const Shape& shape) {
  if (shape.size() != 3 || shape[2] < 1 || shape[2] > 4) {
    throw std::invalid_argument("image: must have rows, columns and 1 to 4 channels");
  }
}

Pixels flatten(const ImageView& image, const StripExecutor& executor) {
  Pixels pixels(image.shape[0], image.shape[1]);
  executor.for_each_strip(pixels.rows(), get_strip_rows(pixels.columns()),
                          [&](auto first, auto last) {
                            for (std::int64_t row = first; row < last; ++row)
                              flatten_row(image, row, pixels[row]);
                          });
  return pixels;
}

YCbCr compute_local_mean(const Pixels& pixels, std::int64_t row, std::int64_t column) {
  const std::int64_t left = std::max<std::int64_t>(column - 1, 0);
  const std::int64_t right = std::min(column + 1, pixels.columns() - 1);
  std::uint32_t red_blue = 0;
  std::uint32_t green = 0;
  for (std::int64_t r = row - 1; r <= row + 1; ++r) {
    const Pixel* line = pixels.get_clamped(r);
    for (const Pixel pixel : {line[left], line[column], line[right]}) {
      red_blue += pixel & 0xFF00FFU;
      green += pixel & 0xFF00U;
    }
  }
  return to_ycbcr(static_cast<float>(red_blue & 0xFFFFU), static_cast<float>(green >> 8U),
                  static_cast<float>(red_blue >> 16U)) *
         (1.0F / 9);
}

Place make_square_place(const Pixels& pixels, std::int64_t row, std::int64_t column) {
  const std::int64_t radius = 4 + pixels.min_side() / 200;
  return {row,
          column,
          std::max<std::int64_t>(row - radius, 0),
          std::max<std::int64_t>(column - radius, 0),
          std::min(row + radius + 1, pixels.rows()),
          std::min(column + radius + 1, pixels.columns())};
}

Place locate_color(const Pixels& pixels, Rgb color) {
  const std::int64_t stride = std::llround(std::sqrt(pixels.size() / 8000)) + 1;
  const Pixel target = pack_pixel(color.r, color.g, color.b);
  std::int64_t best = 0;
  int min_difference = 256;
  for (std::int64_t row = 0; row < pixels.rows(); row += stride) {
    for (std::int64_t column = row / stride % stride; column < pixels.columns(); column += stride) {
      const int difference = get_max_channel_difference(pixels[row][column], target);
      if (difference >= min_difference) continue;
      min_difference = difference;
      best = row * pixels.columns() + column;
    }
  }
  return make_square_place(pixels, best / pixels.columns(), best % pixels.columns());
}

}  // namespace gridreach::vision
