#pragma once

#include <span>
#include <string_view>

#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {

/// The `Tokenizer` separator for a value of --separator.
char parse_separator(std::string_view text);

/// The `Tokenizer` separator of a text grid with these nonblank lines. Throws if it is ambiguous.
char infer_separator(std::span<const Line> lines, std::string_view file_name);

/// Whether `text` has two consecutive letters, of any script.
bool has_word(std::string_view text);

}  // namespace gridreach::cli::formats
