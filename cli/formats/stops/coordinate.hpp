#pragma once

#include <optional>
#include <string_view>

namespace gridreach::cli::formats {

/// Parses a coordinate such as "-71.5", "-71,5", "5,200,000.5" or "5 200 000,5". Where
/// `hemispheres` is "EW" or "NS", also "71.5° W" and "71°30'00\"W". Never NaN or infinite.
std::optional<double> parse_coordinate(std::string_view text, std::string_view hemispheres);

/// A whole number. "1,000" and "1.000" could be 1 or 1000, so they are neither.
std::optional<double> parse_index(std::string_view text);

}  // namespace gridreach::cli::formats
