#include "vision/repair/recolor.hpp"

#include <array>
#include <bit>
#include <format>
#include <stdexcept>

#include "vision/palette/overlays.hpp"
#include "vision/palette/palette.hpp"

namespace gridreach::vision {
namespace {

/// A pure color in linear unmixing, and its displacement.
struct Endmember {
  YCbCr ycbcr;
  YCbCr shift{};
};

/// The displacement of a blend, from its best fit by two or three endmembers. Near ties prefer two
/// endmembers, then earlier ones.
YCbCr compute_shift(YCbCr ycbcr, const std::vector<Endmember>& from, float noise) {
  YCbCr shift;
  float min_distance = 1e9;
  const auto consider = [&](const BlendFit& fit, float penalty, const Endmember& first,
                            const Endmember& second, const Endmember& third) {
    if (fit.residual + penalty >= min_distance) return;
    min_distance = fit.residual + penalty;
    shift = first.shift * (1 - fit.second - fit.third) + second.shift * fit.second +
            third.shift * fit.third;
  };
  for (std::size_t j = 0; j < from.size() && min_distance > 0.01F; ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      consider(fit_blend(ycbcr, from[i].ycbcr, from[j].ycbcr), 0, from[i], from[j], from[j]);
    }
  }
  for (std::size_t k = 0; k < from.size() && min_distance > noise; ++k) {
    for (std::size_t j = 0; j < k; ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        consider(fit_blend(ycbcr, from[i].ycbcr, from[j].ycbcr, from[k].ycbcr), noise, from[i],
                 from[j], from[k]);
      }
    }
  }
  return shift;
}

class Recolorer {
 public:
  Recolorer(const ImageView& image, const VisionReport& report,
            const std::vector<Replacement>& replacements, const StripExecutor& executor)
      : pixels_(flatten(image, executor)),
        classes_(classify(pixels_, get_class_colors(report.palette), report.noisy, executor)),
        tiles_(classes_, executor),
        noisy_(report.noisy) {
    for (const PaletteColor& entry : report.palette) {
      if (entry.role == ColorRole::ramp) break;
      const ClassSet bit = ClassSet{1} << colors_.size();
      Endmember& color = colors_.emplace_back(Endmember{to_ycbcr(entry.color)});
      const auto change =
          std::ranges::find(replacements, entry.source.value_or(entry.color), &Replacement::from);
      if (change != replacements.end())
        color.shift =
            (to_ycbcr(change->to) - to_ycbcr(change->from)) * static_cast<float>(entry.opacity);
      if (entry.role == ColorRole::overlay) {
        const Overlay overlay = fit_overlay(get_class_colors(report.palette), colors_.size() - 1);
        color.shift = colors_[overlay.under].shift * overlay.fraction;
        if (overlay.top < colors_.size()) color.shift += colors_[overlay.top].shift;
      }
      if (squared_norm(color.shift) > 0) changed_ |= bit;
      if (entry.role == ColorRole::background) background_ = bit;
      if (entry.role == ColorRole::mark) thin_features_ |= bit;
    }
  }

  void recolor_tile(std::int64_t tile_row, std::int64_t tile_column,
                    const GridSpan<std::uint8_t>& out) const {
    const Tiles::Tile& own = tiles_.get_plane()[tile_row][tile_column];
    if (!own.has_unclassified && (own.classes & changed_) == 0) return;
    const ClassSet near = tiles_.get_nearby_classes(tile_row, tile_column) | background_;
    const std::vector<Endmember> local = get_endmembers(near);
    const ClassSet fills = tiles_.get_nearby_classes(tile_row, tile_column) & ~thin_features_;
    const ClassSet ground = fills != 0 ? fills : background_;
    const bool blurred =
        noisy_ && thin_features_ != 0 && std::has_single_bit(ground) && (ground & changed_) == 0;
    const std::int64_t top = tile_row * Tiles::side;
    const std::int64_t left = tile_column * Tiles::side;
    for (auto row = top; row < std::min(top + Tiles::side, pixels_.rows()); ++row) {
      for (auto column = left; column < std::min(left + Tiles::side, pixels_.columns()); ++column) {
        const std::uint8_t index = classes_[row][column];
        const YCbCr shift =
            index != no_class ? colors_[index].shift
            : blurred ? compute_blurred_shift(row, column, colors_[std::countr_zero(ground)])
                      : compute_blend_shift(to_ycbcr(pixels_[row][column]), near, local);
        if (squared_norm(shift) > 0) shift_pixel(&out(row, column, 0), out.shape[2], shift);
      }
    }
  }

  [[nodiscard]] const Tiles& get_tiles() const { return tiles_; }

 private:
  /// Black and white stand for text and outlines.
  [[nodiscard]] std::vector<Endmember> get_endmembers(ClassSet classes) const {
    std::vector<Endmember> list{{ycbcr_white}, {ycbcr_black}};
    for (const std::size_t index : list_classes(classes)) list.push_back(colors_[index]);
    return list;
  }

  [[nodiscard]] YCbCr compute_blend_shift(YCbCr ycbcr, ClassSet near,
                                          std::vector<Endmember> local) const {
    const float noise = noisy_ ? 6 : 1.5F;
    const auto get_min_residual = [&](YCbCr with, std::size_t count) {
      float min_distance = 1e9;
      for (std::size_t i = 0; i < count; ++i)
        min_distance = std::min(min_distance, fit_blend(ycbcr, local[i].ycbcr, with).residual);
      return min_distance;
    };
    float min_distance = 1e9;
    for (std::size_t i = 1; i < local.size(); ++i)
      min_distance = std::min(min_distance, get_min_residual(local[i].ycbcr, i));
    // A thin line or a sliver has no pixel of its full color nearby, so try those of the whole
    // image, and admit the one that does clearly better.
    std::optional<std::size_t> distant_color;
    for (std::size_t index = 0; index < colors_.size() && min_distance > noise; ++index) {
      if ((near >> index & 1U) != 0) continue;
      const float residual = get_min_residual(colors_[index].ycbcr, local.size());
      if (residual < min_distance - (distant_color ? 0 : noise / 2)) {
        min_distance = residual;
        distant_color = index;
      }
    }
    if (distant_color) {
      local.push_back(colors_[*distant_color]);
      near |= ClassSet{1} << *distant_color;
    }
    return (near & changed_) != 0 ? compute_shift(ycbcr, local, noise) : YCbCr{};
  }

  /// JPEG spreads a thin feature's chroma wider than its luma, so each moves by its own fraction of
  /// the color whose hue the surroundings have.
  [[nodiscard]] YCbCr compute_blurred_shift(std::int64_t row, std::int64_t column,
                                            const Endmember& ground) const {
    const YCbCr around = get_chroma(compute_local_mean(pixels_, row, column) - ground.ycbcr);
    const YCbCr own = to_ycbcr(pixels_[row][column]) - ground.ycbcr;
    const Endmember& color = *std::ranges::max_element(colors_, {}, [&](const Endmember& other) {
      const YCbCr hue = get_chroma(other.ycbcr - ground.ycbcr);
      const float luma = other.ycbcr.y - ground.ycbcr.y;
      // Of two colors of one hue, the paler cannot make a pixel darker than itself.
      const bool too_pale = std::abs(own.y) > std::abs(luma) + 25;
      return dot(around, hue) / (norm(hue) + 1) * (too_pale ? 0.9F : 1);
    });
    const YCbCr full = color.ycbcr - ground.ycbcr;
    const YCbCr change = color.shift;
    const float chroma = std::clamp(
        dot(get_chroma(own), get_chroma(full)) / (squared_norm(get_chroma(full)) + 1), 0.0F, 1.0F);
    // Text has luma but no chroma.
    const float luma =
        std::clamp(own.y * full.y / (full.y * full.y + 1), 0.0F, std::min(3 * chroma, 1.0F));
    return get_chroma(change) * chroma + YCbCr{.y = change.y * luma};
  }

  /// Moves the pixel as it shows on white, and keeps its alpha.
  static void shift_pixel(std::uint8_t* pixel, std::int64_t channels, YCbCr shift) {
    const float opacity = channels == 4 ? static_cast<float>(pixel[3]) / 255 : 1;
    if (opacity == 0) return;
    const Rgb moved = to_rgb(to_ycbcr(Rgb{pixel[0], pixel[1], pixel[2]}) + shift * (1 / opacity));
    std::ranges::copy(std::array{moved.r, moved.g, moved.b}, pixel);
  }

  Pixels pixels_;
  Classes classes_;
  Tiles tiles_;
  bool noisy_;
  std::vector<Endmember> colors_;
  ClassSet changed_ = 0;
  ClassSet background_ = 0;
  ClassSet thin_features_ = 0;
};

}  // namespace

Grid recolor(const ImageView& image, const VisionReport& report, const Repair& repair,
             const StripExecutor& executor) {
  Grid result(DType::uint8, image.shape);
  copy(image, result.span());
  if (repair.replacements.empty()) return result;
  if (image.shape[2] < 3 || get_class_colors(report.palette).size() > max_classes) {
    throw std::invalid_argument(std::format(
        "image: recoloring needs the checked image, with 3 or 4 channels; got {}", image.shape[2]));
  }
  if (repair.red_to_magenta) {
    std::uint8_t* pixel = result.as<std::uint8_t>().data;
    for (std::int64_t i = 0; i < image.shape[0] * image.shape[1]; ++i, pixel += image.shape[2]) {
      pixel[2] = std::max(pixel[0], pixel[2]);
    }
    return result;
  }
  const Recolorer recolorer(image, report, repair.replacements, executor);
  const auto& tiles = recolorer.get_tiles().get_plane();
  const auto out = result.as<std::uint8_t>();
  executor.for_each_strip(tiles.rows(), 4, [&](auto first, auto last) {
    for (std::int64_t row = first; row < last; ++row) {
      for (std::int64_t column = 0; column < tiles.columns(); ++column)
        recolorer.recolor_tile(row, column, out);
    }
  });
  return result;
}

}  // namespace gridreach::vision
