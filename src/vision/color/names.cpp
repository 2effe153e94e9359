#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <stdexcept>
#include <utility>

#include "gridreach/error.hpp"
#include "gridreach/vision.hpp"

namespace gridreach {
namespace {

/// The HSV hue in degrees, which follows everyday names more closely than CIELAB's.
double compute_hsv_hue(Rgb color) {
  const double high = std::max({color.r, color.g, color.b});
  const double range = high - std::min({color.r, color.g, color.b});
  if (high == color.r) return std::fmod(360 + 60 * (color.g - color.b) / range, 360);
  if (high == color.g) return 120 + 60 * (color.b - color.r) / range;
  return 240 + 60 * (color.r - color.g) / range;
}

struct HueName {
  double max_hue_degrees;
  const char* name;
  /// The range of L* in which the name needs no "dark" or "light".
  double dark, light;
  /// Names of their own for dark and light shades, where there are any.
  const char* dark_name = nullptr;
  const char* light_name = nullptr;
};

constexpr std::array<HueName, 11> hue_names{{{14, "red", 35, 66, nullptr, "pink"},
                                             {43, "orange", 54, 80, "brown"},
                                             {66, "yellow", 72, 97.5, "olive"},
                                             {85, "yellow-green", 62, 88, "olive green"},
                                             {160, "green", 42, 78},
                                             {178, "teal", 40, 75},
                                             {195, "cyan", 62, 92, "teal"},
                                             {255, "blue", 28, 66},
                                             {300, "purple", 28, 66},
                                             {345, "magenta", 34, 60, nullptr, "pink"},
                                             {360, "red", 35, 58, nullptr, "pink"}}};

}  // namespace

std::string to_hex(Rgb color) {
  return std::format("#{:02X}{:02X}{:02X}", color.r, color.g, color.b);
}

std::string name_of(Rgb color) {
  const Lab lab = to_lab(color);
  const double chroma = std::hypot(lab.a, lab.b);
  if (chroma < 4.5) {
    if (lab.l < 12) return "black";
    if (lab.l > 97) return "white";
    if (lab.l < 38) return "dark gray";
    return lab.l > 72 ? "light gray" : "gray";
  }
  const double hue = compute_hsv_hue(color);
  const HueName& entry = *std::ranges::find_if(
      hue_names, [&](const HueName& name) { return hue <= name.max_hue_degrees; });
  if (hue < 50 && chroma < 30 && lab.l < 60) return "brown";
  if (hue > 20 && hue < 55 && chroma < 28) return lab.l > 80 ? "beige" : "tan";
  if (lab.l < entry.dark) {
    return entry.dark_name != nullptr ? entry.dark_name : "dark " + std::string(entry.name);
  }
  if (lab.l > entry.light || (lab.l > 85 && chroma < 45)) {
    return entry.light_name != nullptr ? entry.light_name : "light " + std::string(entry.name);
  }
  return entry.name;
}

std::string_view name_of(Viewer viewer) {
  constexpr std::array names{"protan", "deutan", "tritan", "achromat"};
  return names.at(std::to_underlying(viewer));
}

Viewer viewer_named(std::string_view name) {
  for (const Viewer viewer : all_viewers) {
    if (name_of(viewer) == name) return viewer;
  }
  throw ArgumentError(
      "viewer", "must be protan, deutan, tritan or achromat, not '" + std::string(name) + "'");
}

PaletteUse parse_palette_use(std::string_view name) {
  if (name == "areas") return PaletteUse::areas;
  if (name == "lines") return PaletteUse::lines;
  if (name == "gradient") return PaletteUse::gradient;
  throw ArgumentError("use", std::format("must be areas, lines or gradient, not '{}'", name));
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"pass", "inconclusive", "confusable", "merge"};
  return names.at(std::to_underlying(verdict));
}

std::string_view name_of(ColorRole role) {
  constexpr std::array names{"background", "fill", "mark", "overlay", "ramp", "annotation"};
  return names.at(std::to_underlying(role));
}

}  // namespace gridreach
