#include "commands/regions/class_values.hpp"

#include <algorithm>

#include "formats/notation.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// The values of the word or the class with this name.
std::vector<Value> find_named_values(std::string_view name, const formats::GridMetadata& metadata) {
  const auto word = std::ranges::lower_bound(metadata.names, name);
  if (word != metadata.names.end() && *word == name) return {word - metadata.names.begin()};
  // A number is always a value, even if it is also another class's name.
  if (support::parse_number(name)) return {};
  return formats::find_class_values(name, metadata);
}

/// The integers of a range such as "41-43" or "-3--1". Empty if `text` is no range.
std::vector<Value> expand_range(std::string_view text) {
  const std::size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos || support::parse_number(text)) return {};
  const auto parse_integer = [](std::string_view part) {
    return support::parse_number(support::trim_whitespace(part)).and_then(&Value::as<std::int64_t>);
  };
  const auto low = parse_integer(text.substr(0, dash)), high = parse_integer(text.substr(dash + 1));
  if (!low || !high) return {};
  constexpr std::uint64_t max_length = 1 << 16;
  if (*low > *high ||
      static_cast<std::uint64_t>(*high) - static_cast<std::uint64_t>(*low) >= max_length) {
    support::fail("the range {} must be increasing and have at most {} values",
                  support::quote_excerpt(text), max_length);
  }
  std::vector<Value> values{*low};
  for (std::int64_t value = *low; value < *high;) values.emplace_back(++value);
  return values;
}

std::vector<Value> parse_term(std::string_view text, const formats::GridMetadata& metadata) {
  std::vector<Value> values = find_named_values(text, metadata);
  const bool has_numbers = metadata.notation == formats::Notation::numbers;
  if (values.empty() && has_numbers) values = expand_range(text);
  if (!values.empty()) return values;
  if (const std::optional<Value> value = formats::parse_value(text, metadata))
    values.push_back(*value);
  return values;
}

ValueTerm parse_flag_term(std::string_view flag, std::string_view text,
                          const formats::GridMetadata& metadata) {
  text = support::trim_whitespace(text);
  try {
    return {std::string(text), parse_term(text, metadata)};
  } catch (const std::runtime_error& error) {
    support::fail("{}: {}", flag, error.what());
  }
}

}  // namespace

std::vector<ValueTerm> parse_value_list(std::string_view flag, std::string_view text,
                                        const formats::GridMetadata& metadata) {
  std::vector<ValueTerm> terms;
  for (std::size_t begin = 0; begin <= text.size();) {
    // The longest name that starts here, or else the text up to the next comma.
    const std::size_t first_end = std::min(text.find(',', begin), text.size());
    std::size_t end = text.size();
    while (end > first_end &&
           find_named_values(support::trim_whitespace(text.substr(begin, end - begin)), metadata)
               .empty()) {
      end = text.rfind(',', end - 1);
    }
    terms.push_back(parse_flag_term(flag, text.substr(begin, end - begin), metadata));
    begin = end + 1;
  }
  return terms;
}

std::optional<Value> parse_flag_value(std::string_view flag, std::string_view text,
                                      const formats::GridMetadata& metadata) {
  const std::vector<Value> values = parse_flag_term(flag, text, metadata).values;
  if (values.size() > 1) {
    support::fail("{}: needs one value, but {} denotes {}", flag, support::quote_excerpt(text),
                  values.size());
  }
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

}  // namespace gridreach::cli::commands
