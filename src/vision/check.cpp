#include "vision/check.hpp"

#include <format>

#include <utility>

#include "gridreach/error.hpp"
#include "vision/findings.hpp"
#include "vision/image/window_buttons.hpp"
#include "vision/palette/palette.hpp"
#include "vision/segmentation/texture.hpp"

namespace gridreach {

using namespace vision;

namespace {

/// Whether the finding is no more than compression causes by blending the safe colors of a map of
/// small cells: a slight loss, in a block with little white page and no dark field.
bool may_be_blending(const ConfusablePair& loss, const Pixels& pixels) {
  constexpr double max_blending_loss = 0.1;
  constexpr float min_white_luma = 230;
  const Place& block = loss.places[0];
  std::int64_t count = 0;
  std::int64_t ground_count = 0;
  for (std::int64_t row = block.top; row < block.bottom; row += 3) {
    for (std::int64_t column = block.left; column < block.right; column += 3, ++count) {
      const float luma = to_ycbcr(pixels[row][column]).y;
      ground_count += luma > min_white_luma || luma < max_dark_field_luma ? 1 : 0;
    }
  }
  return loss.lost_contrast < max_blending_loss && 10 * ground_count < count;
}

}  // namespace

void vision::validate_check(std::string_view name, const Shape& shape,
                            const VisionOptions& options) {
  if (shape[0] < 1 || shape[1] < 1) throw ArgumentError(name, "is empty");
  if (cell_count({shape[0], shape[1]}) > most_picture_pixels) {
    throw ArgumentError(name, std::format("has more than {} pixels", most_picture_pixels));
  }
  if (options.viewers.empty()) throw ArgumentError("viewers", "must name at least one");
}

VisionReport check_vision(const ImageView& image, const VisionOptions& options) {
  validate_image(image.shape);
  validate_check("image", image.shape, options);
  const StripExecutor executor(options.threads, image.shape[0] * image.shape[1],
                               options.checkpoint);
  Pixels pixels = flatten(image, executor);
  erase_window_buttons(pixels);
  Palette palette = find_palette(pixels, executor);
  match_source_colors(palette.colors, options.source_colors);
  Evidence evidence{
      .confusions = find_confusions(palette.colors), .traces = palette.traces, .pixels = &pixels};

  if (palette.continuous) {
    if (const auto losses = measure_contrast_loss(pixels)) {
      evidence.losses = *losses;
      for (std::size_t i = 0; i < all_viewers.size() && palette.noisy; ++i) {
        auto& loss = evidence.losses[i];
        if (!loss || !may_be_blending(*loss, pixels)) continue;
        loss.reset();
        if (std::ranges::contains(options.viewers, all_viewers[i])) {
          palette.doubt =
              "compression has blended its cells into colors that may be confusable; check a "
              "lossless copy";
        }
      }
    } else if (evidence.confusions.empty() || !palette.has_regions) {
      palette.doubt = "its colors vary at random from pixel to pixel";
    }
  }
  if (palette.has_regions) {
    const ConfusionTable table = make_confusion_table(palette.colors, evidence.confusions);
    const Texture texture = classify_texture(palette, executor);
    if (texture == Texture::areas) {
      evidence.merges =
          merge_areas(pixels, palette.classes, palette.colors, palette.noisy, table, executor);
    } else if (texture == Texture::cells) {
      if (!std::ranges::contains(palette.colors, ColorRole::ramp, &PaletteColor::role)) {
        pixels = {};
        evidence.pixels = nullptr;
      }
      remove_text_classes(palette, executor);
      evidence.merges =
          merge_cells(palette.classes, find_background_class(palette.colors), table, executor);
    }
  }
  VisionReport report{.doubt = palette.doubt, .palette = palette.colors, .noisy = palette.noisy};
  complete_report(report, options.viewers, std::move(evidence));
  return report;
}

VisionReport check_palette(std::span<const Rgb> colors, PaletteUse use,
                           const VisionOptions& options) {
  validate_check("colors", {std::ssize(colors), 1}, options);
  if (colors.size() > max_palette_colors) {
    throw ArgumentError("colors", std::format("has {} entries; the limit is {}", colors.size(),
                                              max_palette_colors));
  }
  VisionReport report;
  const auto add_color = [&](Rgb color, ColorRole role) {
    if (std::ranges::contains(report.palette, color, &PaletteColor::color)) return;
    report.palette.push_back({.color = color, .role = role, .thin = use == PaletteUse::lines});
  };
  const ColorRole role = use == PaletteUse::gradient ? ColorRole::ramp : ColorRole::fill;
  const std::size_t steps = use == PaletteUse::gradient ? 96 / colors.size() + 1 : 1;
  for (std::size_t i = 0; i + 1 < colors.size(); ++i) {
    const YCbCr start = to_ycbcr(colors[i]);
    const YCbCr step = (to_ycbcr(colors[i + 1]) - start) * (1 / static_cast<float>(steps));
    for (std::size_t k = 0; k < steps; ++k)
      add_color(to_rgb(start + step * static_cast<float>(k)), role);
  }
  add_color(colors.back(), role);
  complete_report(report, options.viewers, {find_confusions(report.palette)});
  return report;
}

}  // namespace gridreach
