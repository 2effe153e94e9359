#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "gridreach/error.hpp"

using FloatFormatter = std::formatter<gridreach::cli::support::FloatArgument>;

std::format_parse_context::iterator FloatFormatter::parse(format_parse_context& context) {
  has_specification_ = context.begin() != context.end() && *context.begin() != '}';
  return standard_.parse(context);
}

std::format_context::iterator FloatFormatter::format(gridreach::cli::support::FloatArgument number,
                                                     format_context& context) const {
  if (has_specification_) return standard_.format(number.value, context);
  const double magnitude = std::abs(number.value);
  const bool is_fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  const chars_format notation = is_fixed ? chars_format::fixed : chars_format::scientific;
  array<char, 32> text{};
  const to_chars_result result =
      number.is_float32
          ? to_chars(text.begin(), text.end(), static_cast<float>(number.value), notation)
          : to_chars(text.begin(), text.end(), number.value, notation);
  return std::copy(text.begin(), result.ptr, context.out());
}

namespace gridreach::cli::support {
namespace {

/// The byte length of the first character of `text`, or 0 if it is unsafe to print.
std::size_t get_printable_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | (next & 0x3F);
  }
  const char32_t min_code = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  const bool valid = code >= min_code && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
  const bool is_bidi_control =
      (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return valid && !is_bidi_control ? length : 0;
}

template <class T>
std::optional<Value> parse_as(std::string_view text) {
  T number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc() && stop == end ? std::optional<Value>(number) : std::nullopt;
}

}  // namespace

std::string format_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

std::string escape_control_codes(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::size_t length = get_printable_length(text);
    if (length > 0) {
      safe += text.substr(0, length);
    } else {
      safe += format_text("\\x{:02x}", static_cast<unsigned char>(text[0]));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return safe;
}

std::string quote_excerpt(std::string_view text) {
  constexpr std::size_t max_length = 40;
  return format_text("'{}{}'", escape_control_codes(text.substr(0, max_length)),
                     text.size() > max_length ? "..." : "");
}

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string_view trim_whitespace(std::string_view text) {
  const auto is_whitespace = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_whitespace(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split_text(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(text.substr(0, end));
  }
  return parts;
}

std::string join_strings(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string format_choices(const std::vector<std::string>& choices) {
  if (choices.size() < 2) return join_strings(choices, "");
  return join_strings({choices.begin(), choices.end() - 1}, ", ") + " or " + choices.back();
}

std::string format_suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const std::vector<std::string> nearest = find_nearest_names(name, candidates);
  return nearest.empty() ? "" : format_text("; did you mean {}?", format_choices(nearest));
}

std::string format_count(std::uint64_t count, std::string_view noun) {
  return format_text("{} {}{}", count, noun,
                     count == 1                                    ? ""
                     : noun.ends_with('s') || noun.ends_with("ch") ? "es"
                                                                   : "s");
}

std::optional<Value> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (const auto number = parse_as<std::int64_t>(text)) return number;
  if (const auto number = parse_as<std::uint64_t>(text)) return number;
  return parse_as<double>(text);
}

std::string format_number(const Value& value, DType dtype) {
  if (dtype == DType::float32) return format_text("{}", static_cast<float>(value.to_double()));
  return std::visit([](auto number) { return format_text("{}", number); }, value.number());
}

}  // namespace gridreach::cli::support
