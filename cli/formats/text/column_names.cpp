#include "formats/text/column_names.hpp"

#include <algorithm>
#include <array>

#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {
namespace {

struct CoordinateSpellings {
  Coordinates coordinates;
  std::string_view x, y;
};

constexpr std::array<CoordinateSpellings, 3> coordinate_spellings{{
    {Coordinates::lon_lat, "lon long lng longitude", "lat latitude"},
    {Coordinates::x_y, "x easting east", "y northing north"},
    {Coordinates::row_column, "col column", "row"},
}};

std::string normalize_name(std::string_view name) {
  std::string text = support::to_lower_case(name.substr(0, name.find_first_of("([")));
  std::erase_if(text, [](char c) { return (c < 'a' || c > 'z') && !is_digit(c); });
  for (const std::string_view prefix : {"stop", "point", "gps", "decimal", "utm", "coord"}) {
    if (text.starts_with(prefix) && text != prefix) text.erase(0, prefix.size());
  }
  for (const std::string_view suffix : {"wgs84", "dd", "deg", "degrees", "coord", "coordinate"}) {
    if (text.ends_with(suffix)) text.resize(text.size() - suffix.size());
  }
  return text;
}

}  // namespace

std::vector<std::size_t> find_columns(std::span<const std::string> names,
                                      std::string_view spellings) {
  std::vector<std::string> normalized(names.size());
  std::ranges::transform(names, normalized.begin(), normalize_name);
  std::vector<std::size_t> columns;
  for (const std::string_view spelling : support::split_text(spellings, ' ')) {
    for (std::size_t column = 0; column < names.size(); ++column) {
      if (normalized[column] == spelling) columns.push_back(column);
    }
  }
  return columns;
}

std::optional<CoordinateColumns> find_coordinate_columns(std::span<const std::string> names,
                                                         Coordinates preferred,
                                                         std::string_view location) {
  auto candidates = coordinate_spellings;
  std::ranges::stable_partition(candidates, [&](const CoordinateSpellings& spellings) {
    return spellings.coordinates == preferred;
  });
  for (const CoordinateSpellings& spellings : candidates) {
    const std::vector<std::size_t> xs = find_columns(names, spellings.x);
    const std::vector<std::size_t> ys = find_columns(names, spellings.y);
    if (xs.empty() || ys.empty()) continue;
    for (const auto& columns : {xs, ys}) {
      if (columns.size() == 1) continue;
      support::fail("{}: the columns {} and {} name the same coordinate; rename one", location,
                    support::quote_excerpt(names[columns[0]]),
                    support::quote_excerpt(names[columns[1]]));
    }
    return CoordinateColumns{spellings.coordinates, xs[0], ys[0]};
  }
  return std::nullopt;
}

}  // namespace gridreach::cli::formats
