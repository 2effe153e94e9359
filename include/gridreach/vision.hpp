#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gridreach/vision_color.hpp"

/// Where a map or chart fails color-blind readers, and how to repair it.
namespace gridreach {

enum class Verdict : std::uint8_t {
  pass,
  /// No finding, but the image is not understood well enough to pass it.
  inconclusive,
  /// Confusable colors occur, apart or outlined.
  confusable,
  /// Confusable regions touch with no outline between them.
  merge,
};

std::string_view name_of(Verdict verdict);

enum class ColorRole : std::uint8_t {
  background,
  fill,
  /// Of lines or dots too thin for a flat interior.
  mark,
  /// Made by translucence, as where dots overlap. It is neither judged nor counted.
  overlay,
  /// One sample of a gradient.
  ramp,
  /// The gray of text, axes or grid lines. It is not judged.
  annotation,
};

std::string_view name_of(ColorRole role);

/// The location of a finding: a border that vanishes, or with `length` 0 an area of one color.
struct Place {
  /// A pixel on it.
  std::int64_t row = 0, column = 0;
  /// Its bounding box; `bottom` and `right` are exclusive.
  std::int64_t top = 0, left = 0, bottom = 0, right = 0;
  /// In pixel edges.
  std::int64_t length = 0;
};

struct PaletteColor {
  Rgb color;
  ColorRole role = ColorRole::fill;
  /// How far noise may have moved the estimate, in CIEDE2000. 0 for exact colors.
  double error = 0;
  /// Whether it occurs only in lines and dots, which need larger differences than areas.
  bool thin = false;
  /// The one of `VisionOptions::source_colors` that gives this color at `opacity`.
  std::optional<Rgb> source{};
  double opacity = 1;
  /// One occurrence of a color that is not of a ramp.
  Place place{};
};

struct ConfusablePair {
  static constexpr std::size_t most_places = 20;

  /// By rising hex value.
  std::array<Rgb, 2> colors;
  /// CIEDE2000 with normal vision, and for this viewer.
  double normal_difference = 0, seen_difference = 0;
  /// Pixel edges along which the two touch with no outline.
  std::int64_t border = 0;
  /// The longest stretches of that border, longest first. Without a border: one place for each of
  /// `colors`, or in continuous tone the areas that lose the most contrast.
  std::vector<Place> places{};
  /// For a finding in continuous tone, of which `colors` are an example: the fraction of the local
  /// color contrast that is lost at `places[0]`. Otherwise 0.
  double lost_contrast = 0;

  [[nodiscard]] bool touching() const { return border > 0; }
};

struct ViewerReport {
  Viewer viewer = Viewer::protan;
  /// Whether the verdict covers this viewer.
  bool judged = false;
  std::optional<std::uint64_t> regions{};
  /// Worst first: by the length of their border, then by the difference lost.
  std::vector<ConfusablePair> pairs{};
};

struct VisionReport {
  Verdict verdict = Verdict::pass;
  /// Why the verdict is inconclusive, as a clause; otherwise empty.
  std::string doubt;
  /// With normal vision, without the background. None for gradients and for what is not understood.
  std::optional<std::uint64_t> regions;
  /// In the order of `all_viewers`.
  std::array<ViewerReport, all_viewers.size()> viewers;
  std::vector<PaletteColor> palette;
  /// Whether the image shows the ripples of lossy compression.
  bool noisy = false;
  /// For `mark_borders`. Empty if no border vanishes.
  Grid vanished;

  const ViewerReport& operator[](Viewer viewer) const {
    return viewers.at(static_cast<std::size_t>(viewer));
  }
};

struct VisionOptions {
  /// Those whom the verdict covers. All four are reported.
  std::vector<Viewer> viewers{Viewer::protan, Viewer::deutan};
  /// 0 uses every core that pays off. Results never depend on it.
  int threads = 0;
  Checkpoint checkpoint{};
  /// The colors that the figure's source declares, if known. A repair replaces these rather than
  /// their translucent blends.
  std::vector<Rgb> source_colors{};
};

inline constexpr std::int64_t most_picture_pixels = 1'000'000'000;

/// Finds the image's colors and regions, as shown on white, and what each viewer loses of them.
/// Takes time linear in the pixels, and up to 16 bytes for each.
VisionReport check_vision(const ImageView& image, const VisionOptions& options = {});

/// The same for a classified raster, whose regions are exact. `classes` has two axes of uint8 or
/// uint16, and indexes `table`; cells with no color there belong to no region. Classes of one color
/// count as one. At most 255 colors may occur.
VisionReport check_classes(const AnyGridView& classes, std::span<const std::optional<Rgb>> table,
                           const VisionOptions& options = {});

/// A classified raster with its color table, as for `check_classes`.
struct ClassRaster {
  AnyGridView classes;
  std::vector<std::optional<Rgb>> table;
  /// Optional: one byte for each cell, nonzero where the cell is missing.
  AnyGridView mask{};
  /// A table with more colors in use than this holds a color map or anti-aliasing, not classes.
  std::size_t max_class_count = 200;
};

/// Whether at most `max_class_count` colors occur. If not, check the image from `draw_classes`.
bool is_classified(const ClassRaster& raster);

VisionReport check_classes(const ClassRaster& raster, const VisionOptions& options = {});

enum class PaletteUse : std::uint8_t { areas, lines, gradient };

/// Throws `std::invalid_argument` unless `name` is "areas", "lines" or "gradient".
PaletteUse parse_palette_use(std::string_view name);

inline constexpr std::size_t max_palette_colors = 256;

/// Judges each pair of `colors`. Those of a gradient are its stops, interpolated in sRGB. The
/// report has no regions and no places.
VisionReport check_palette(std::span<const Rgb> colors, PaletteUse use = PaletteUse::areas,
                           const VisionOptions& options = {});

/// Draws the borders that vanish for the viewer as black lines with a white rim, on an image of the
/// checked image, which may be scaled.
void mark_borders(const GridSpan<std::uint8_t>& image, const VisionReport& report, Viewer viewer);

struct Replacement {
  Rgb from, to;
};

struct Repair {
  /// Empty if there is no finding, or if no colors would do.
  std::vector<Replacement> replacements{};
  /// Why there is no repair and what to use instead, as sentences; otherwise empty.
  std::string obstacle{};
  /// Whether the repair shows the red channel as magenta, as suits a fluorescence micrograph. The
  /// first replacement is then that of pure red.
  bool red_to_magenta = false;
};

/// The raster in RGBA, with transparent missing cells and with the replacements applied.
Grid draw_classes(const ClassRaster& raster, std::span<const Replacement> replacements = {});

/// Changes few colors, until each flagged pair differs by 20 in CIEDE2000 for every judged viewer:
/// by 15 in a palette of 5 or 6 colors, and by 10 in a larger one. No other pair falls below the
/// lesser of that and its old difference. The background stays, and an ordered palette keeps its
/// order of lightness.
Repair suggest_repair(const VisionReport& report);

struct RepairedImage {
  Repair repair;
  /// Of the input's shape. Empty if the repair has an obstacle.
  Grid image;
};

/// Recolors the image that `report` describes, blended edges included, and returns it only if it
/// passes a new check. `options.viewers` is ignored: the report's viewers are judged.
RepairedImage repair_image(const ImageView& image, const VisionReport& report,
                           const VisionOptions& options = {});

/// The same for a figure that can be drawn again: `redraw` returns its image with a repair applied.
RepairedImage repair_source(const VisionReport& report, const VisionOptions& options,
                            const std::function<Grid(const Repair&)>& redraw);

/// The verdict in one line, such as "merge: 8 regions, but 7 for deutan".
std::string summarize(const VisionReport& report);

/// The verdict, counts, pairs, places and repair, in lines that end with a newline.
std::string describe(const VisionReport& report, const Repair& repair);

}  // namespace gridreach
