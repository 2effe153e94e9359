#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "gridreach/grid.hpp"
#include "gridreach/runtime.hpp"

/// Colors as viewers with a color-vision deficiency see them.
namespace gridreach {

/// An sRGB color.
struct Rgb {
  std::uint8_t r = 0, g = 0, b = 0;
  // NOLINTNEXTLINE(modernize-use-nullptr): misreads the defaulted comparison.
  friend constexpr auto operator<=>(const Rgb&, const Rgb&) = default;
};

/// "#D62728".
std::string to_hex(Rgb color);

struct CssColor {
  Rgb color;
  double opacity = 1;
};

/// Parses a CSS color name, hex notation, `rgb()` or `hsl()`. Empty for any other text.
std::optional<CssColor> parse_css_color(std::string_view text);

/// A plain name, such as "dark green".
std::string name_of(Rgb color);

/// Without L, M or S cones, and without any sense of hue.
enum class Viewer : std::uint8_t { protan, deutan, tritan, achromat };

inline constexpr std::array all_viewers{Viewer::protan, Viewer::deutan, Viewer::tritan,
                                        Viewer::achromat};

std::string_view name_of(Viewer viewer);

/// Throws `std::invalid_argument` for a name that is no viewer's.
Viewer viewer_named(std::string_view name);

/// CIELAB under D65.
struct Lab {
  double l = 0, a = 0, b = 0;
};

/// The color as that viewer sees it, or with normal vision.
Lab to_lab(Rgb color, std::optional<Viewer> viewer = std::nullopt);

double ciede2000(const Lab& first, const Lab& second);

/// Whether the viewer loses a difference that normal vision shows. docs/vision.md has the rule.
bool confusable(Rgb first, Rgb second, Viewer viewer);

/// (rows, columns, channels) of sRGB, with any strides. The channels are gray, gray and alpha, RGB
/// or RGBA; alpha is not premultiplied.
using ImageView = GridView<std::uint8_t>;

inline ImageView image_of(const Grid& pixels) { return pixels.as<std::uint8_t>(); }

struct SimulateOptions {
  /// From 0, normal vision, to 1.
  double severity = 1;
  /// 0 uses every core that pays off.
  int threads = 0;
  Checkpoint checkpoint{};
};

/// The image as the viewer sees it, after Brettel, Viénot and Mollon (1997); achromat sees Rec. 709
/// luminance. The result has the image's shape, in row-major order. Grays and alpha are unchanged.
Grid simulate(const ImageView& image, Viewer viewer, const SimulateOptions& options = {});

}  // namespace gridreach
