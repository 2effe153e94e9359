#include "formats/stops/coordinate.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>

#include "formats/text/numbers.hpp"
#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

std::string replace_all(std::string_view text, std::initializer_list<std::string_view> patterns,
                        std::string_view replacement) {
  std::string result;
  while (!text.empty()) {
    const auto* const pattern = std::ranges::find_if(
        patterns, [&](std::string_view start) { return text.starts_with(start); });
    result += pattern == patterns.end() ? text.substr(0, 1) : replacement;
    text.remove_prefix(pattern == patterns.end() ? 1 : pattern->size());
  }
  return result;
}

/// A number whose whole digits are in groups of three, as in "5,200,000.5" and "5 200 000,5".
std::optional<double> parse_grouped_number(std::string_view text) {
  const std::size_t first = text.find_first_of(",.' ");
  if (first == 0 || first == std::string_view::npos) return std::nullopt;
  const std::vector<std::string_view> groups = support::split_text(text, text[first]);
  std::string plain(groups[0]);
  for (std::size_t i = 1; i < groups.size(); ++i) {
    const std::size_t digits =
        i + 1 < groups.size() ? groups[i].size() : groups[i].find_first_of(",.");
    if (std::min(digits, groups[i].size()) != 3) return std::nullopt;
    plain += groups[i];
  }
  return parse_finite_number(plain);
}

/// Degrees, then minutes and seconds if there are any. `text` is in lower case.
std::optional<double> parse_angle(std::string_view text, std::string_view hemispheres) {
  const std::size_t letter = text.find_first_of(hemispheres);
  const bool has_letter = letter != std::string_view::npos;
  if (!has_letter && !text.contains("°")) return std::nullopt;
  const bool negative = has_letter ? text[letter] == hemispheres[1] : text.starts_with('-');
  if (letter == 0 || (!has_letter && negative)) {
    text.remove_prefix(1);
  } else if (has_letter && letter + 1 == text.size()) {
    text.remove_suffix(1);
  }

  const std::string parts = replace_all(text, {"°", "'", "\"", "′", "″", "’", "”"}, " ");
  double degrees = 0;
  double parts_in_degree = 1;
  for (const std::string_view part : support::split_text(parts, ' ')) {
    if (part.empty()) continue;
    const std::optional<double> number = parse_finite_number(part);
    if (!number || std::signbit(*number) || parts_in_degree > 3600) return std::nullopt;
    if (parts_in_degree > 1 && *number >= 60) return std::nullopt;
    degrees += *number / parts_in_degree;
    parts_in_degree *= 60;
  }
  if (parts_in_degree == 1) return std::nullopt;
  return negative ? -degrees : degrees;
}

}  // namespace

std::optional<double> parse_coordinate(std::string_view text, std::string_view hemispheres) {
  if (const std::optional<double> number = parse_finite_number(text)) return number;
  const std::string spaced = replace_all(replace_all(text, {"−"}, "-"), {"\u00A0", "\u202F"}, " ");
  const std::string plain = support::to_lower_case(support::trim_whitespace(spaced));
  if (const std::optional<double> number = parse_finite_number(plain)) return number;
  if (const std::optional<double> number = parse_grouped_number(plain)) return number;
  return parse_angle(plain, support::to_lower_case(hemispheres));
}

std::optional<double> parse_index(std::string_view text) {
  const std::optional<double> number = parse_coordinate(text, "");
  if (!number || *number != std::floor(*number)) return std::nullopt;
  const std::optional<double> as_grouped = parse_grouped_number(text);
  return as_grouped && as_grouped != number ? std::nullopt : number;
}

}  // namespace gridreach::cli::formats
