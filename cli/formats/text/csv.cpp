#include "formats/text/csv.hpp"

#include "support/text.hpp"

namespace gridreach::cli::formats {

std::string format_csv_field(std::string_view text) {
  std::string field = support::escape_control_codes(text);
  // A sign alone, as in a grid of + and -, computes nothing.
  if (field.size() > 1 && field.find_first_of("=+-@") == 0) field.insert(0, "'");
  if (field.find_first_of("\",;") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace gridreach::cli::formats
