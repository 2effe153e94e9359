#include "formats/grid/length_unit.hpp"

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

struct LengthUnit {
  std::string_view symbol, prefix;
  double meters;
};

constexpr std::array<LengthUnit, 7> length_units{{{"km", "kilomet", 1e3},
                                                  {"m", "met", 1},
                                                  {"cm", "centimet", 1e-2},
                                                  {"mm", "millimet", 1e-3},
                                                  {"um", "micro", 1e-6},
                                                  {"nm", "nanomet", 1e-9},
                                                  {"inch", "inch", 0.0254}}};

}  // namespace

std::string normalize_length_unit(std::string_view unit) {
  const std::string text = support::to_lower_case(support::trim_whitespace(unit));
  if (text.starts_with("pixel") || text == "px") return "";
  // The micro sign or a Greek mu: in UTF-8, in Latin-1, or escaped as ImageJ does.
  constexpr std::array micrometers{"\u00B5m", "\u03BCm", "\xB5m", "\\u00b5m", "\\u03bcm"};
  if (std::ranges::contains(micrometers, text)) return "um";
  for (const LengthUnit& known : length_units) {
    if (text.starts_with(known.prefix)) return std::string(known.symbol);
  }
  return support::escape_control_codes(text);
}

double get_unit_meters(std::string_view unit) {
  const auto* known = std::ranges::find(length_units, unit, &LengthUnit::symbol);
  return known != length_units.end() ? known->meters : 0;
}

double convert_length(double length, std::string_view from, std::string_view to) {
  if (from == to) return length;
  return get_unit_meters(to) > 0 ? length * get_unit_meters(from) / get_unit_meters(to) : 0;
}

}  // namespace gridreach::cli::formats
