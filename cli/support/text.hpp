#pragma once

#include <concepts>
#include <cstdint>
#include <format>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "gridreach/value.hpp"

namespace gridreach::cli::support {

/// A floating-point argument of `format_text`.
struct FloatArgument {
  double value;
  bool is_float32;
};

}  // namespace gridreach::cli::support

template <>
struct std::formatter<gridreach::cli::support::FloatArgument> {
  format_parse_context::iterator parse(format_parse_context& context);
  format_context::iterator format(gridreach::cli::support::FloatArgument number,
                                  format_context& context) const;

 private:
  formatter<double> standard_;
  bool has_specification_ = false;
};

namespace gridreach::cli::support {

/// `std::vformat`, out of line so that it is compiled once.
std::string format_arguments(std::string_view pattern, std::format_args arguments);

template <class T>
decltype(auto) to_format_argument(const T& argument) {
  if constexpr (std::floating_point<T>) {
    return FloatArgument{argument, std::same_as<T, float>};
  } else {
    return argument;
  }
}

/// `std::format`, except that `{}` writes a floating-point number with a magnitude from 1e-4 to
/// 1e16 in fixed notation: 100000, not 1e+05.
template <class... Args>
std::string format_text(std::format_string<const Args&...> pattern, const Args&... arguments) {
  return [&](const auto&... converted) {
    return format_arguments(pattern.get(), std::make_format_args(converted...));
  }(to_format_argument(arguments)...);
}

/// Ends the command with exit code 2 and a one-line message, such as "FILE: line 3: cause".
template <class... Args>
[[noreturn]] void fail(std::format_string<const Args&...> pattern, const Args&... arguments) {
  throw std::runtime_error(format_text(pattern, arguments...));
}

/// Escapes control codes, bidirectional overrides and invalid UTF-8 in the form `\x1b`.
std::string escape_control_codes(std::string_view text);

/// Quotes, escapes and truncates user input for an error message.
std::string quote_excerpt(std::string_view text);

/// Converts ASCII letters only, in any locale.
std::string to_lower_case(std::string_view text);

std::string_view trim_whitespace(std::string_view text);

std::vector<std::string_view> split_text(std::string_view text, char separator);

std::string join_strings(const std::vector<std::string>& parts, std::string_view separator);

/// "a", "a or b", "a, b or c".
std::string format_choices(const std::vector<std::string>& choices);

/// "; did you mean a or b?" for the candidates nearest to a misspelled `name`, or "" if none is
/// near.
std::string format_suggestion(std::string_view name, const std::vector<std::string>& candidates);

/// "1 row", "2 rows".
std::string format_count(std::uint64_t count, std::string_view noun);

/// Parses all of `text` as a number, in any locale. Integers stay exact; "nan" and "inf" are valid.
std::optional<Value> parse_number(std::string_view text);

/// The shortest text that parses to the same cell value of type `dtype`.
std::string format_number(const Value& value, DType dtype = DType::float64);

}  // namespace gridreach::cli::support
