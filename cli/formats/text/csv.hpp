#pragma once

#include <string>
#include <string_view>

namespace gridreach::cli::formats {

/// Users' text as a CSV field: quoted if it must be, with no control codes, and behind an
/// apostrophe if a spreadsheet would take it for a formula.
std::string format_csv_field(std::string_view text);

}  // namespace gridreach::cli::formats
