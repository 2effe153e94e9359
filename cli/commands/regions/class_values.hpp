#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/metadata.hpp"

/// Cell values in flags: numbers, words, colors, and the class names that a file defines.
namespace gridreach::cli::commands {

/// One item of a list such as "11,41-43,Open Water".
struct ValueTerm {
  std::string text;
  /// In increasing order. Empty for a word that no cell has.
  std::vector<Value> values;
};

/// Splits `text`, an argument of `flag`, at the commas that are not part of a name.
std::vector<ValueTerm> parse_value_list(std::string_view flag, std::string_view text,
                                        const formats::GridMetadata& metadata);

/// The one value that `text` denotes. Empty for a word that no cell has.
std::optional<Value> parse_flag_value(std::string_view flag, std::string_view text,
                                      const formats::GridMetadata& metadata);

}  // namespace gridreach::cli::commands
