#include "formats/text/separator.hpp"

#include <algorithm>
#include <ranges>
#include <string>

#include "formats/text/numbers.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr bool is_ascii_letter(char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }
constexpr bool is_alphanumeric(char c) { return is_ascii_letter(c) || is_digit(c); }

/// ASCII punctuation, or a box-drawing or block character (U+2500 to U+25BF).
bool is_drawing_character(std::string_view character) {
  return character.size() == 1 ? !is_alphanumeric(character[0])
                               : character >= "\u2500" && character <= "\u25BF";
}

/// Replaces each quoted field by "qq", so that its contents do not count as separators.
std::string mask_quoted_fields(std::string_view text) {
  const std::vector<std::string_view> parts = support::split_text(text, '"');
  if (parts.size() % 2 == 0) return std::string(text);
  std::string masked;
  for (std::size_t i = 0; i < parts.size(); ++i) masked += i % 2 == 0 ? parts[i] : "qq";
  return masked;
}

/// Whether `matches(character before, run, text after)` holds for a run of blanks inside `text`.
bool has_blanks(std::string_view text, const auto& matches) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (!is_blank(text[i]) || is_blank(text[i - 1])) continue;
    const std::size_t end = text.find_first_not_of(" \t", i);
    if (end != text.npos && matches(text[i - 1], text.substr(i, end - i), text.substr(end))) {
      return true;
    }
  }
  return false;
}

/// The separator of one line, or `no_separator`.
char find_separator(std::string_view line) {
  const std::string masked = mask_quoted_fields(support::trim_whitespace(line));
  const std::string_view text = masked;
  if (std::ranges::none_of(trim_separators(text), is_separator)) {
    const auto is_value = [](std::string_view field) {
      return !field.empty() && (std::ranges::all_of(field, is_alphanumeric) || parse_cell(field));
    };
    const bool has_bars =
        text.contains('|') && std::ranges::all_of(support::split_text(text, '|'), is_value);
    if (has_bars) return '|';
    // A leading separator is an empty field; trailing ones are padding.
    const bool starts_empty = !trim_separators(text).empty() && (text[0] == ',' || text[0] == ';');
    return starts_empty ? text[0] : Tokenizer::no_separator;
  }
  using View = std::string_view;
  if (has_blanks(text, [](char before, View run, View after) {
        return run.contains('\t') && !is_separator(before) && !is_separator(after[0]);
      })) {
    const bool has_digit_groups = has_blanks(text, [](char before, View run, View after) {
      return is_digit(before) && run == " " &&
             std::ranges::find_if_not(after, is_digit) - after.begin() == 3;
    });
    return has_word(text) || !text.contains(' ') || has_digit_groups ? '\t' : Tokenizer::blanks;
  }
  if (text.contains(';')) return ';';
  // In "1,5 2,5" the commas are decimal marks.
  const bool has_spaced_numbers = has_blanks(text, [](char before, View, View after) {
    return is_digit(before) && (is_digit(after[0]) || after[0] == '-');
  });
  return text.contains(',') && !has_spaced_numbers ? ',' : Tokenizer::blanks;
}

[[noreturn]] void fail_ambiguous(std::string_view file_name, const Line& line, char separator) {
  fail_at(file_name, line.number,
          "{} could be separate values or one cell per character; use --separator '{}' or "
          "--separator none",
          support::quote_excerpt(line.text), separator == '\t' ? "tab" : std::string(1, separator));
}

/// Rejects character art, such as a maze whose corridors are spaces.
void check_not_drawing(std::span<const Line> lines, char separator, std::string_view file_name) {
  Tokenizer tokenizer(separator);
  std::string first_symbol;
  bool is_uniform = separator == Tokenizer::blanks;
  for (const Line& line : lines) {
    for (const Token& token : tokenizer.split_line(line.text).value_or(std::span<const Token>())) {
      std::string_view remaining = token.text;
      int symbol_count = 0;
      bool is_drawing = !token.is_quoted;
      for (; is_drawing && !remaining.empty(); ++symbol_count) {
        is_drawing = is_drawing_character(take_character(remaining));
      }
      if (is_drawing && symbol_count > 1) fail_ambiguous(file_name, line, separator);
      if (first_symbol.empty()) first_symbol = token.text;
      is_uniform = is_uniform && is_drawing && token.text == first_symbol;
    }
  }
  if (is_uniform) fail_ambiguous(file_name, lines[0], separator);
}

/// For lines without separators: one cell per character, or one column of values.
char infer_unseparated(std::span<const Line> lines, std::string_view file_name) {
  const auto data = lines.subspan(lines.size() > 1 ? 1 : 0);  // Line 1 may be a size or a header.
  const std::string_view last = trim_separators(data.back().text);
  bool all_numbers = true;
  bool all_quoted = true;
  bool has_number_syntax = false;
  bool has_aligned_points = true;
  bool has_equal_lengths = true;
  for (const Line& line : data) {
    const std::string_view text = trim_separators(line.text);
    if (text.empty()) continue;
    if (line.text.find_first_not_of(" \t") != data.back().text.find_first_not_of(" \t") &&
        !support::parse_number(text)) {
      fail_ambiguous(file_name, line, Tokenizer::blanks);
    }
    all_quoted = all_quoted && text.size() > 1 && text.starts_with('"') && text.ends_with('"');
    has_equal_lengths = has_equal_lengths && text.size() == last.size();
    all_numbers = all_numbers && (text == "\"\"" || parse_cell(text));
    if (!all_numbers) continue;
    has_number_syntax = has_number_syntax || !std::ranges::all_of(text, is_digit);
    has_aligned_points = has_aligned_points && text.find('.') == last.find('.');
  }
  if (all_numbers && has_number_syntax) {
    const bool is_column = !has_equal_lengths || (has_aligned_points && last.contains('.'));
    if (!is_column) fail_ambiguous(file_name, data.back(), ',');
    return ',';
  }
  if (all_quoted && has_equal_lengths) fail_ambiguous(file_name, data.back(), ',');
  return all_quoted ? ',' : Tokenizer::no_separator;
}

}  // namespace

char parse_separator(std::string_view text) {
  if (text == "none") return Tokenizer::no_separator;
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return Tokenizer::blanks;
  if (text.size() != 1 || (text[0] & 0x80) != 0 || std::string_view("\"\r\n").contains(text[0])) {
    support::fail("--separator: expected one ASCII character, tab, space or none; got {}",
                  support::quote_excerpt(text));
  }
  return text[0];
}

char infer_separator(std::span<const Line> lines, std::string_view file_name) {
  // From the end, and without the first line, since a size or a title may come first.
  for (const Line& line : lines.subspan(lines.size() > 1 ? 1 : 0) | std::views::reverse) {
    if (std::ranges::none_of(",; \t|", [&](char c) { return line.text.contains(c); })) continue;
    const char separator = find_separator(line.text);
    if (separator == Tokenizer::no_separator) continue;
    if (std::ranges::none_of(line.text, is_digit)) check_not_drawing(lines, separator, file_name);
    return separator;
  }
  return infer_unseparated(lines, file_name);
}

bool has_word(std::string_view text) {
  const auto is_letter = [](char c) { return (c & 0x80) != 0 || is_ascii_letter(c); };
  return std::ranges::adjacent_find(
             text, [&](char a, char b) { return is_letter(a) && is_letter(b); }) != text.end();
}

}  // namespace gridreach::cli::formats
