#include "formats/table.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace gridreach::cli::formats {

void append_number(std::string& text, const FieldValue& number) {
  std::array<char, 64> digits;
  char* const limit = digits.data() + digits.size();
  char* end = digits.data();
  if (const auto* integer = std::get_if<std::int64_t>(&number)) {
    end = std::to_chars(end, limit, *integer).ptr;
  } else if (const auto* real = std::get_if<double>(&number)) {
    const bool is_fixed = std::abs(*real) < 1e16 && std::abs(*real) >= 1e-5;
    if (is_fixed && *real == std::trunc(*real)) {
      end = std::to_chars(end, limit, static_cast<std::int64_t>(*real)).ptr;
    } else {
      end = std::to_chars(end, limit, *real,
                          is_fixed ? std::chars_format::fixed : std::chars_format::general)
                .ptr;
    }
  } else if (const auto* string = std::get_if<std::string>(&number)) {
    text += *string;
  }
  text.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

}  // namespace gridreach::cli::formats
