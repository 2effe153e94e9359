#include "vision/segmentation/patches.hpp"

#include "gridreach/measure.hpp"
#include "gridreach/regions.hpp"
#include "vision/palette/palette.hpp"

namespace gridreach::vision {
namespace {

/// A gray that differs from the background by more than this may be text.
constexpr float min_text_contrast_levels = 150;
/// Greatest thicknesses, as fractions of the image's shorter side.
constexpr double max_line_fraction = 1.0 / 60;
constexpr double max_letter_fraction = 1.0 / 110;
constexpr double max_axis_fraction = 1.0 / 150;
constexpr double min_area_pixels = 12;

/// The pixels of one class, by the kind of patch that they lie in.
struct ClassShape {
  std::int64_t areas = 0, lines = 0, fragments = 0;
  bool has_blob = false;

  /// Fragments come from anti-aliased thin lines, but also from areas with dense seams.
  [[nodiscard]] bool is_solid() const {
    return areas + (has_blob ? fragments : -fragments) > lines;
  }
};

/// For each label, the faces that it shares with no blend between.
struct SharpFaces {
  std::int64_t any = 0, with_fills = 0;
};

std::vector<SharpFaces> count_sharp_faces(const ContactTable& touching,
                                          const std::vector<Patch>& patches,
                                          std::optional<std::uint8_t> background) {
  std::vector<SharpFaces> faces(patches.size());
  for (std::size_t i = 0; i < touching.faces.size(); ++i) {
    for (const auto& [own, other] :
         {std::pair{touching.a[i], touching.b[i]}, std::pair{touching.b[i], touching.a[i]}}) {
      faces[own].any += touching.faces[i];
      if (patches[other].color != background) faces[own].with_fills += touching.faces[i];
    }
  }
  return faces;
}

}  // namespace

Patches find_patches(const Classes& classes, const std::vector<PaletteColor>& palette, bool noisy,
                     const StripExecutor& executor) {
  const RegionOptions options{
      .nodata = no_class, .threads = executor.threads(), .checkpoint = executor.checkpoint()};
  Patches patches{.labels = {classes.rows(), classes.columns()}};
  const auto [table, contacts] = analyze_regions(
      classes.view(), options,
      {.labels = patches.labels.span(), .measure = {.rim = true}, .contacts = !noisy});
  patches.all.resize(table.rows() + 1);
  for (std::size_t i = 0; i < table.rows(); ++i) {
    patches.all[i + 1] = {table.value.as<std::uint8_t>()(i), table.size[i], table.perimeter[i]};
  }
  const auto background = find_background_class(palette);
  const auto sharp = count_sharp_faces(contacts, patches.all, background);
  const YCbCr ground = background ? to_ycbcr(palette[*background].color) : ycbcr_white;
  const auto side = static_cast<double>(classes.min_side());

  std::array<ClassShape, 256> shapes{};
  for (std::size_t i = 0; i < table.rows(); ++i) {
    Patch& patch = patches.all[i + 1];
    const auto size = static_cast<double>(patch.size);
    const auto perimeter = static_cast<double>(patch.perimeter);
    const auto height = static_cast<double>(table.bbox[2][i] - table.bbox[0][i]);
    const auto width = static_cast<double>(table.bbox[3][i] - table.bbox[1][i]);
    // The width of a line, or half the side of a square. A noisy patch is eroded by 2 pixels.
    const double thickness = 2 * size / perimeter + (noisy ? 2 : 0);
    const YCbCr ycbcr = to_ycbcr(palette[patch.color].color);
    const bool has_text_color =
        is_gray(ycbcr) && std::abs(ycbcr.y - ground.y) > min_text_contrast_levels;
    const bool crisp = 10 * (sharp[i + 1].any + table.rim[i]) >= 9 * patch.perimeter &&
                       (!is_gray(ycbcr) || 4 * sharp[i + 1].with_fills >= patch.perimeter);
    const bool elongated =
        perimeter > 24 * thickness &&
        (4 * size < height * width || std::max(height, width) > 10 * std::min(height, width));
    const bool line = thickness < side * max_line_fraction && elongated;
    const bool letter =
        has_text_color && !crisp && thickness < std::max(3.5, side * max_letter_fraction);
    ClassShape& shape = shapes[patch.color];
    (line || letter              ? shape.lines
     : thickness < 1.6 && !crisp ? shape.fragments
                                 : shape.areas) += patch.size;
    shape.has_blob |= thickness >= 2.5 && !line && !letter;
    patch.lettering = letter;
    patch.substantial =
        !letter && !(line && is_gray(ycbcr) && thickness < side * max_axis_fraction) &&
        (crisp || (noisy ? size >= min_area_pixels : size >= min_area_pixels && thickness >= 1.5));
  }
  for (std::size_t color = 0; color < no_class; ++color) {
    patches.solid[color] = color == background ||
                           (shapes[color].is_solid() && palette[color].role != ColorRole::overlay);
  }
  return patches;
}

}  // namespace gridreach::vision
