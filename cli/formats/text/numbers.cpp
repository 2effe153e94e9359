#include "formats/text/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

#include "support/text.hpp"

namespace gridreach::cli::formats {

std::optional<Value> parse_cell(std::string_view text) {
  if (const std::optional<Value> number = support::parse_number(text)) return number;
  if (is_missing_marker(text)) return std::numeric_limits<double>::quiet_NaN();
  if (constexpr std::string_view minus = "\u2212"; text.starts_with(minus)) {
    return parse_cell('-' + std::string(text.substr(minus.size())));
  }
  const std::size_t comma = text.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  return support::parse_number(std::string(text).replace(comma, 1, "."));
}

std::optional<double> parse_finite_number(std::string_view text) {
  const std::optional<Value> number = parse_cell(text);
  if (!number || !std::isfinite(number->to_double())) return std::nullopt;
  return number->to_double();
}

bool is_missing_marker(std::string_view text) {
  static constexpr std::array<std::string_view, 7> markers{"NA",   "N/A", "n/a", "#N/A",
                                                           "<NA>", "nan", "NaN"};
  return std::ranges::contains(markers, text);
}

Grid narrow_to_int32(Grid wide) {
  const std::span cells(wide.as<std::int64_t>().data,
                        static_cast<std::size_t>(cell_count(wide.shape())));
  const auto fits = [](std::int64_t cell) { return std::in_range<std::int32_t>(cell); };
  if (!std::all_of(cells.begin(), cells.end(), fits)) return wide;
  Grid narrow(DType::int32, wide.shape());
  std::copy(cells.begin(), cells.end(), narrow.as<std::int32_t>().data);
  return narrow;
}

}  // namespace gridreach::cli::formats
