#include "formats/notation.hpp"

#include <algorithm>
#include <charconv>

#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {
namespace {

/// Hexadecimal digits in one channel of a packed color.
std::size_t get_channel_digit_count(const GridMetadata& metadata) {
  return metadata.dtype == DType::uint64 ? 4 : 2;
}

/// The value that the file's class names give to `text`, in any letter case.
Value find_class_value(std::string_view text, const GridMetadata& metadata) {
  const std::vector<Value> found = find_class_values(text, metadata);
  if (found.size() == 1) return found[0];
  std::vector<std::string> values;
  values.reserve(found.size());
  for (const Value& value : found) values.push_back(support::format_number(value));
  if (values.size() > 1) {
    support::fail("{} names several classes of {}; use the value {}", support::quote_excerpt(text),
                  metadata.name, support::format_choices(values));
  }
  if (metadata.class_names.empty()) {
    support::fail("{} is not a number, as the cells of {} are", support::quote_excerpt(text),
                  metadata.name);
  }
  support::fail("{} is neither a number nor a class name of {}{}", support::quote_excerpt(text),
                metadata.name, support::format_suggestion(text, metadata.class_names));
}

/// Throws if `text`, which the grid lacks, is close to one of its words. "class3" is not a
/// misspelling of "class1".
void check_spelling(std::string_view text, const GridMetadata& metadata) {
  const auto remove_digits = [](std::string_view word) {
    std::string letters(word);
    std::erase_if(letters, is_digit);
    return letters;
  };
  std::vector<std::string> candidates;
  for (const std::string& word : metadata.names) {
    const bool differs_in_case = support::to_lower_case(word) == support::to_lower_case(text);
    if (differs_in_case || (text.size() > 3 && remove_digits(word) != remove_digits(text))) {
      candidates.push_back(word);
    }
  }
  const std::string suggestion = support::format_suggestion(text, candidates);
  if (suggestion.empty()) return;
  support::fail("{} has no class {}{}", metadata.name, support::quote_excerpt(text), suggestion);
}

Value parse_color(std::string_view text, const GridMetadata& metadata) {
  const std::size_t channel = get_channel_digit_count(metadata);
  std::string digits(text.substr(text.starts_with('#') ? 1 : 0));
  if (metadata.notation == Notation::rgba && digits.size() == 3 * channel)
    digits.append(channel, 'F');
  std::uint64_t color = 0;
  const char* end = digits.data() + digits.size();
  if (digits.size() != channel * static_cast<std::size_t>(channel_count(metadata.notation)) ||
      std::from_chars(digits.data(), end, color, 16).ptr != end) {
    support::fail("{} is not a color such as #{}, as the cells of {} are",
                  support::quote_excerpt(text), std::string(3 * channel, 'F'), metadata.name);
  }
  return color;
}

}  // namespace

int channel_count(Notation notation) {
  return notation == Notation::rgba ? 4 : notation == Notation::rgb ? 3 : 1;
}

std::string format_value(const Value& value, const GridMetadata& metadata) {
  if (metadata.notation == Notation::numbers) return support::format_number(value, metadata.dtype);
  const std::uint64_t number = value.as<std::uint64_t>().value_or(0);
  if (metadata.notation == Notation::names) return metadata.names.at(number);
  const std::size_t channel = get_channel_digit_count(metadata);
  std::string color =
      support::format_text("#{:0{}X}", number, channel * channel_count(metadata.notation));
  const std::size_t alpha = 1 + 3 * channel;
  if (color.find_first_not_of('F', alpha) == std::string::npos) color.resize(alpha);
  return color;
}

std::optional<Value> parse_value(std::string_view text, const GridMetadata& metadata) {
  if (channel_count(metadata.notation) > 1) return parse_color(text, metadata);
  if (metadata.notation == Notation::numbers) {
    const std::optional<Value> number = support::parse_number(text);
    return number ? *number : find_class_value(text, metadata);
  }
  if (text.empty()) text = " ";  // A flag's value is trimmed, but a space can be a cell.
  const auto name = std::lower_bound(metadata.names.begin(), metadata.names.end(), text);
  if (name != metadata.names.end() && *name == text) return name - metadata.names.begin();
  if (metadata.dtype == DType::uint8) {
    support::fail("{} is not one ASCII character, as the cells of {} are",
                  support::quote_excerpt(text), metadata.name);
  }
  check_spelling(text, metadata);
  return std::nullopt;
}

std::vector<Value> find_class_values(std::string_view name, const GridMetadata& metadata) {
  const std::string lower_case = support::to_lower_case(name);
  std::vector<Value> values;
  for (std::size_t value = 0; value < metadata.class_names.size() && !name.empty(); ++value) {
    if (support::to_lower_case(metadata.class_names[value]) == lower_case)
      values.emplace_back(value);
  }
  return values;
}

std::string_view get_class_name(const Value& value, const GridMetadata& metadata) {
  const std::optional<std::uint64_t> index = value.as<std::uint64_t>();
  if (!index || *index >= metadata.class_names.size()) return {};
  return metadata.class_names[*index];
}

}  // namespace gridreach::cli::formats
