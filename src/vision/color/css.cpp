#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <string>

#include "gridreach/vision_color.hpp"

namespace gridreach {
namespace {

/// The named colors of CSS Color 4, each as " name#rrggbb".
constexpr std::string_view named_colors =
    " aliceblue#f0f8ff antiquewhite#faebd7 aqua#00ffff aquamarine#7fffd4 azure#f0ffff beige#f5f5dc"
    " bisque#ffe4c4 black#000000 blanchedalmond#ffebcd blue#0000ff blueviolet#8a2be2 brown#a52a2a"
    " burlywood#deb887 cadetblue#5f9ea0 chartreuse#7fff00 chocolate#d2691e coral#ff7f50"
    " cornflowerblue#6495ed cornsilk#fff8dc crimson#dc143c cyan#00ffff darkblue#00008b"
    " darkcyan#008b8b darkgoldenrod#b8860b darkgray#a9a9a9 darkgreen#006400 darkgrey#a9a9a9"
    " darkkhaki#bdb76b darkmagenta#8b008b darkolivegreen#556b2f darkorange#ff8c00"
    " darkorchid#9932cc darkred#8b0000 darksalmon#e9967a darkseagreen#8fbc8f darkslateblue#483d8b"
    " darkslategray#2f4f4f darkslategrey#2f4f4f darkturquoise#00ced1 darkviolet#9400d3"
    " deeppink#ff1493 deepskyblue#00bfff dimgray#696969 dimgrey#696969 dodgerblue#1e90ff"
    " firebrick#b22222 floralwhite#fffaf0 forestgreen#228b22 fuchsia#ff00ff gainsboro#dcdcdc"
    " ghostwhite#f8f8ff gold#ffd700 goldenrod#daa520 gray#808080 green#008000 greenyellow#adff2f"
    " grey#808080 honeydew#f0fff0 hotpink#ff69b4 indianred#cd5c5c indigo#4b0082 ivory#fffff0"
    " khaki#f0e68c lavender#e6e6fa lavenderblush#fff0f5 lawngreen#7cfc00 lemonchiffon#fffacd"
    " lightblue#add8e6 lightcoral#f08080 lightcyan#e0ffff lightgoldenrodyellow#fafad2"
    " lightgray#d3d3d3 lightgreen#90ee90 lightgrey#d3d3d3 lightpink#ffb6c1 lightsalmon#ffa07a"
    " lightseagreen#20b2aa lightskyblue#87cefa lightslategray#778899 lightslategrey#778899"
    " lightsteelblue#b0c4de lightyellow#ffffe0 lime#00ff00 limegreen#32cd32 linen#faf0e6"
    " magenta#ff00ff maroon#800000 mediumaquamarine#66cdaa mediumblue#0000cd mediumorchid#ba55d3"
    " mediumpurple#9370db mediumseagreen#3cb371 mediumslateblue#7b68ee mediumspringgreen#00fa9a"
    " mediumturquoise#48d1cc mediumvioletred#c71585 midnightblue#191970 mintcream#f5fffa"
    " mistyrose#ffe4e1 moccasin#ffe4b5 navajowhite#ffdead navy#000080 oldlace#fdf5e6 olive#808000"
    " olivedrab#6b8e23 orange#ffa500 orangered#ff4500 orchid#da70d6 palegoldenrod#eee8aa"
    " palegreen#98fb98 paleturquoise#afeeee palevioletred#db7093 papayawhip#ffefd5"
    " peachpuff#ffdab9 peru#cd853f pink#ffc0cb plum#dda0dd powderblue#b0e0e6 purple#800080"
    " rebeccapurple#663399 red#ff0000 rosybrown#bc8f8f royalblue#4169e1 saddlebrown#8b4513"
    " salmon#fa8072 sandybrown#f4a460 seagreen#2e8b57 seashell#fff5ee sienna#a0522d silver#c0c0c0"
    " skyblue#87ceeb slateblue#6a5acd slategray#708090 slategrey#708090 snow#fffafa"
    " springgreen#00ff7f steelblue#4682b4 tan#d2b48c teal#008080 thistle#d8bfd8 tomato#ff6347"
    " turquoise#40e0d0 violet#ee82ee wheat#f5deb3 white#ffffff whitesmoke#f5f5f5 yellow#ffff00"
    " yellowgreen#9acd32";

std::uint8_t to_level(double fraction) {
  return static_cast<std::uint8_t>(std::lround(255 * std::clamp(fraction, 0.0, 1.0)));
}

std::optional<CssColor> parse_hex(std::string_view digits) {
  const std::size_t width = digits.size() < 6 ? 1 : 2;
  if (digits.size() != 3 * width && digits.size() != 4 * width) return std::nullopt;
  std::array<std::uint8_t, 4> levels{0, 0, 0, 255};
  for (std::size_t i = 0; i < digits.size() / width; ++i) {
    const char* first = &digits[i * width];
    if (std::from_chars(first, first + width, levels[i], 16).ptr != first + width) return {};
    if (width == 1) levels[i] *= 17;
  }
  return CssColor{{levels[0], levels[1], levels[2]}, levels[3] / 255.0};
}

std::optional<CssColor> parse_arguments(std::string_view text, bool is_hsl) {
  // The value of each argument that corresponds to 100%.
  const auto ranges = is_hsl ? std::array{360, 100, 100, 1} : std::array{255, 255, 255, 1};
  std::array<double, 4> values{0, 0, 0, 1};
  std::size_t count = 0;
  for (; text.find_first_not_of(' ') != std::string_view::npos; ++count) {
    text.remove_prefix(std::min(text.find_first_not_of(" ,/"), text.size()));
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || !std::isfinite(value) || count == values.size()) return {};
    text = {end, text.end()};
    values[count] = value / (text.starts_with('%') ? 100 : ranges[count]);
    text.remove_prefix(text.starts_with('%') ? 1 : text.starts_with("deg") ? 3 : 0);
  }
  if (count < 3) return std::nullopt;
  const auto get_channel = [&](std::size_t channel) {
    if (!is_hsl) return to_level(values[channel]);
    const double hue = values[0] - std::floor(values[0]);
    const double sector = std::fmod(12 * hue + std::array{0, 8, 4}[channel], 12);
    const double amplitude = values[1] * std::min(values[2], 1 - values[2]);
    return to_level(values[2] - amplitude * std::clamp(std::min(sector - 3, 9 - sector), -1., 1.));
  };
  return CssColor{{get_channel(0), get_channel(1), get_channel(2)}, std::clamp(values[3], 0., 1.)};
}

}  // namespace

std::optional<CssColor> parse_css_color(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  text = lower;
  if (text.starts_with('#')) return parse_hex(text.substr(1));
  for (const std::string_view prefix : {"rgb(", "rgba(", "hsl(", "hsla("}) {
    if (text.starts_with(prefix) && text.ends_with(')')) {
      return parse_arguments({text.begin() + prefix.size(), text.end() - 1}, prefix[0] == 'h');
    }
  }
  const std::size_t start = named_colors.find(" " + lower + "#");
  if (start == std::string_view::npos || text.contains('#')) return std::nullopt;
  return parse_hex(named_colors.substr(start + text.size() + 2, 6));
}

}  // namespace gridreach
