#include "vision/palette/classes.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace gridreach::vision {
namespace {

/// Largest distances from a pixel to the color of its class.
constexpr float exact_tolerance_levels = 2;
constexpr float noisy_tolerance_levels = 26;
constexpr float noisy_luma_tolerance_levels = 4.5F;
/// The fraction of the image's edge that a background must cover.
constexpr double min_gray_background_fraction = 0.4;
constexpr double min_colored_background_fraction = 0.8;

/// Nearest-color find_class with a direct-mapped cache.
class Classifier {
 public:
  Classifier(std::span<const YCbCr> palette, bool noisy)
      : palette_(palette),
        luma_tolerance_(noisy ? noisy_luma_tolerance_levels : exact_tolerance_levels),
        tolerance_(noisy ? noisy_tolerance_levels : exact_tolerance_levels) {
    for (std::size_t i = 0; i < palette.size(); ++i) {
      for (std::size_t luma = 0; luma < by_luma_.size(); ++luma) {
        if (std::abs(static_cast<float>(luma) + 0.5F - palette[i].y) <= luma_tolerance_ + 0.5F) {
          by_luma_[luma] |= ClassSet{1} << i;
        }
      }
    }
    cache_.fill(std::uint32_t{find_class(0)} << 24U);
  }

  void classify_row(const Pixel* pixels, std::int64_t columns, std::uint8_t* __restrict out) {
    for (std::int64_t column = 0; column < columns; ++column) {
      const Pixel pixel = pixels[column];
      std::uint32_t& entry = cache_[pixel * 0x9E3779B1U >> 20U];
      if ((entry & 0xFFFFFFU) != pixel) entry = pixel | std::uint32_t{find_class(pixel)} << 24U;
      out[column] = static_cast<std::uint8_t>(entry >> 24U);
    }
  }

 private:
  [[nodiscard]] std::uint8_t find_class(Pixel pixel) const {
    const YCbCr ycbcr = to_ycbcr(pixel);
    std::uint8_t best = no_class;
    float min_distance = tolerance_ * tolerance_;
    for (ClassSet remaining = by_luma_[static_cast<std::size_t>(ycbcr.y)]; remaining != 0;
         remaining &= remaining - 1) {
      const auto index = static_cast<std::uint8_t>(std::countr_zero(remaining));
      const YCbCr offset = ycbcr - palette_[index];
      // Blurred text has every luma, so a desaturated class must not absorb gray pixels.
      const bool is_nearer_to_gray =
          squared_norm(offset) > 64 &&
          squared_norm(get_chroma(ycbcr)) < squared_norm(get_chroma(offset));
      if (std::abs(offset.y) <= luma_tolerance_ && squared_norm(offset) <= min_distance &&
          !is_nearer_to_gray) {
        min_distance = squared_norm(offset);
        best = index;
      }
    }
    return best;
  }

  std::span<const YCbCr> palette_;
  float luma_tolerance_, tolerance_;
  std::array<ClassSet, 256> by_luma_{};
  std::array<std::uint32_t, 1 << 12> cache_{};
};

/// 3x3 box filter of one row. `sums` holds 4 * (columns + 2) elements.
void smooth_row(const Pixels& pixels, std::int64_t row, std::uint16_t* __restrict sums,
                Pixel* smoothed) {
  const auto bytes = [&](std::int64_t r) {
    return reinterpret_cast<const std::uint8_t*>(pixels.get_clamped(r));
  };
  const std::uint8_t* above = bytes(row - 1);
  const std::uint8_t* middle = bytes(row);
  const std::uint8_t* below = bytes(row + 1);
  const std::int64_t length = 4 * pixels.columns();
  for (std::int64_t i = 0; i < length; ++i) sums[i + 4] = above[i] + middle[i] + below[i];
  std::copy_n(sums + 4, 4, sums);
  std::copy_n(sums + length, 4, sums + length + 4);
  auto* out = reinterpret_cast<std::uint8_t*>(smoothed);
  for (std::int64_t i = 0; i < length; ++i) {
    out[i] = static_cast<std::uint16_t>(sums[i] + sums[i + 4] + sums[i + 8] + 4) / 9;
  }
}

/// Keeps the classes that fill their 3x3 square. The rows have one more cell at each end.
void erode_row(const std::array<std::vector<std::uint8_t>, 3>& rows, std::uint8_t* __restrict out) {
  const std::uint8_t* above = rows[0].data();
  const std::uint8_t* middle = rows[1].data();
  const std::uint8_t* below = rows[2].data();
  const std::size_t columns = rows[1].size() - 2;
  for (std::size_t column = 0; column < columns; ++column) {
    const std::uint8_t own = middle[column + 1];
    std::uint8_t differs = 0;
    for (std::size_t i = column; i < column + 3; ++i) {
      differs |= (above[i] ^ own) | (middle[i] ^ own) | (below[i] ^ own);
    }
    out[column] = differs == 0 ? own : no_class;
  }
}

void classify_noisy(const Pixels& pixels, Classifier& classifier, std::int64_t first,
                    std::int64_t last, Classes& classes) {
  const auto columns = static_cast<std::size_t>(pixels.columns());
  std::vector<std::uint16_t> sums(4 * (columns + 2));
  std::vector<Pixel> smoothed(columns);
  std::array<std::vector<std::uint8_t>, 3> rows;
  rows.fill(std::vector<std::uint8_t>(columns + 2));
  for (std::int64_t row = first - 1; row <= last; ++row) {
    std::rotate(rows.begin(), rows.begin() + 1, rows.end());
    smooth_row(pixels, row, sums.data(), smoothed.data());
    classifier.classify_row(smoothed.data(), pixels.columns(), rows[2].data() + 1);
    rows[2].front() = rows[2][1];
    rows[2].back() = rows[2][columns];
    if (row > first) erode_row(rows, classes[row - 1]);
  }
}

}  // namespace

Classes classify(const Pixels& pixels, std::span<const YCbCr> palette, bool noisy,
                 const StripExecutor& executor) {
  Classes classes(pixels.rows(), pixels.columns());
  executor.for_each_strip(
      pixels.rows(), get_strip_rows(pixels.columns()), [&](auto first, auto last) {
        Classifier classifier(palette, noisy);
        if (palette.empty()) {
          std::fill(classes[first], classes[last], no_class);
        } else if (noisy) {
          classify_noisy(pixels, classifier, first, last, classes);
        } else {
          classifier.classify_row(pixels[first], (last - first) * pixels.columns(), classes[first]);
        }
      });
  return classes;
}

std::optional<std::uint8_t> find_background(const Classes& classes,
                                            std::span<const YCbCr> palette) {
  std::array<std::int64_t, 256> on_edge{};
  for (std::int64_t row = 0; row < classes.rows(); ++row) {
    ++on_edge[classes[row][0]];
    ++on_edge[classes[row][classes.columns() - 1]];
  }
  for (std::int64_t column = 0; column < classes.columns(); ++column) {
    ++on_edge[classes[0][column]];
    ++on_edge[classes[classes.rows() - 1][column]];
  }
  const auto most_frequent = static_cast<std::size_t>(
      std::max_element(on_edge.begin(), on_edge.end() - 1) - on_edge.begin());
  if (on_edge[most_frequent] == 0) return std::nullopt;
  const double fraction = static_cast<double>(on_edge[most_frequent]) /
                          static_cast<double>(2 * (classes.rows() + classes.columns()));
  if (fraction < (is_gray(palette[most_frequent]) ? min_gray_background_fraction
                                                  : min_colored_background_fraction))
    return std::nullopt;
  return static_cast<std::uint8_t>(most_frequent);
}

void locate_classes(const Classes& classes, std::span<PaletteColor> palette) {
  std::array<Place, 256> widest{};
  const auto scan_row = [&](std::int64_t row) {
    const std::uint8_t* cells = classes[row];
    for (std::int64_t left = 0, right = 0; left < classes.columns(); left = right) {
      while (right < classes.columns() && cells[right] == cells[left]) ++right;
      Place& place = widest[cells[left]];
      if (right - left > place.right - place.left)
        place = {row, (left + right) / 2, row, left, row + 1, right};
    }
  };
  const std::int64_t stride = classes.rows() / 32 + 1;
  for (std::int64_t row = stride / 2; row < classes.rows(); row += stride) scan_row(row);
  for (std::size_t i = 0; i < palette.size(); ++i) {
    if (palette[i].role == ColorRole::mark || palette[i].role == ColorRole::ramp) continue;
    Place& place = widest[i];
    if (place.right == 0) {
      const void* first =
          std::memchr(classes[0], static_cast<int>(i), static_cast<std::size_t>(classes.size()));
      if (first == nullptr) continue;
      scan_row((static_cast<const std::uint8_t*>(first) - classes[0]) / classes.columns());
    }
    while (place.top > 0 && classes[place.top - 1][place.column] == i) --place.top;
    while (place.bottom < classes.rows() && classes[place.bottom][place.column] == i)
      ++place.bottom;
    place.row = (place.top + place.bottom) / 2;
    palette[i].place = place;
  }
}

Tiles::Tiles(const Classes& classes, const StripExecutor& executor)
    : tiles_((classes.rows() + side - 1) / side, (classes.columns() + side - 1) / side) {
  std::array<ClassSet, 256> bits{};
  for (std::size_t i = 0; i < max_classes; ++i) bits[i] = ClassSet{1} << i;
  executor.for_each_strip(classes.rows(), 16 * side, [&](auto first, auto last) {
    for (std::int64_t row = first; row < last; ++row) {
      Tile* tile = tiles_[row / side];
      if (row % side == 0) std::fill_n(tile, tiles_.columns(), Tile{});
      for (std::int64_t column = 0; column < classes.columns(); column += side, ++tile) {
        const std::uint8_t* cells = classes[row] + column;
        const std::int64_t count = classes.columns() - column;
        Tile own = *tile;
        const auto add_class = [&](std::uint8_t index) {
          own.has_unclassified |= index == no_class;
          own.classes |= bits[index];
        };
        if (count < side) {
          std::for_each_n(cells, count, add_class);
        } else if (std::memcmp(cells, cells + 1, side - 1) == 0) {
          add_class(cells[0]);
        } else {
          std::for_each_n(cells, side, add_class);
        }
        *tile = own;
      }
    }
  });
}

ClassSet Tiles::get_nearby_classes(std::int64_t tile_row, std::int64_t tile_column) const {
  ClassSet classes = 0;
  for (std::int64_t row = tile_row - 1; row <= tile_row + 1; ++row) {
    for (std::int64_t column = tile_column - 1; column <= tile_column + 1; ++column) {
      classes |= tiles_.get_clamped(row, column).classes;
    }
  }
  return classes;
}

std::vector<std::size_t> list_classes(ClassSet classes) {
  std::vector<std::size_t> indices;
  indices.reserve(static_cast<std::size_t>(std::popcount(classes)));
  for (; classes != 0; classes &= classes - 1) {
    indices.push_back(static_cast<std::size_t>(std::countr_zero(classes)));
  }
  return indices;
}

}  // namespace gridreach::vision
