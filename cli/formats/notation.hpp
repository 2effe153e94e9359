#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/grid/grid_file.hpp"

/// Conversion between cell values and their text: 42, R, forest or #2CA02C.
namespace gridreach::cli::formats {

std::string format_value(const Value& value, const GridMetadata& metadata);

/// Also accepts a class name. Returns nothing for a word that the grid lacks. Throws if `text` is
/// not in the grid's notation, or is a misspelling of one of its words.
std::optional<Value> parse_value(std::string_view text, const GridMetadata& metadata);

/// The values whose class has this name, in any letter case.
std::vector<Value> find_class_values(std::string_view name, const GridMetadata& metadata);

/// The file's name for the class `value`, or an empty string.
std::string_view get_class_name(const Value& value, const GridMetadata& metadata);

/// 3 or 4 for packed colors, and otherwise 1.
int channel_count(Notation notation);

}  // namespace gridreach::cli::formats
