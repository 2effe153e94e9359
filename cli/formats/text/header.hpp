#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {

/// The part of a text grid above and to the left of its cells.
struct TableHeader {
  /// Lines of titles, column names and the size.
  std::size_t line_count = 0;
  /// The name of each field of a row, or none.
  std::vector<std::string> field_names{};
  /// The index of the field that labels each row.
  std::optional<std::size_t> label_column{};
};

/// `has_header` is --header. Throws if the first row or column could be either labels or cells.
TableHeader find_header(std::span<const Line> lines, char separator, std::optional<bool> has_header,
                        std::string_view file_name);

/// Whether a line has only empty fields.
bool is_empty_row(std::string_view line, char separator);

}  // namespace gridreach::cli::formats
