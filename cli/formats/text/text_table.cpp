#include "formats/text/text_table.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <ranges>

#include "formats/text/header.hpp"
#include "formats/text/separator.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr std::string_view empty_hint =
    "could be missing cells or padding; use --empty nodata or --empty skip";

/// As NumPy writes above and below a table. "# # ." is a row of characters.
bool is_comment(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  return line.starts_with("# ") && has_word(line) && (line[2] & 0x80) == 0;
}

}  // namespace

TextTable::TextTable(std::string_view text, std::string_view file_name, const TextOptions& options)
    : file_name_(file_name) {
  std::optional<char> separator = options.separator.transform(parse_separator);
  const bool is_verbatim = separator == Tokenizer::no_separator;
  LineReader reader(text);
  while (const std::optional<Line> line = reader.read_line()) {
    const std::string_view hint = line->text;
    if (lines_.empty() && hint.starts_with("sep=") && trim_separators(hint).size() <= 5) {  // Excel
      if (!separator && hint.size() > 4) separator = parse_separator(hint.substr(4, 1));
    } else if (!hint.empty() && (is_verbatim || !is_comment(hint))) {
      lines_.push_back(*line);
    }
  }
  const auto is_blank_line = [](const Line& line) { return trim_separators(line.text).empty(); };
  if (!separator) {
    const auto filled =
        lines_ | std::views::filter(std::not_fn(is_blank_line)) | std::ranges::to<std::vector>();
    separator = filled.empty() ? ',' : infer_separator(filled, file_name);
  }
  tokenizer_ = Tokenizer(*separator);
  if (is_packed() && !is_verbatim) {
    for (Line& line : lines_) line.text = trim_separators(line.text);
  }
  std::erase_if(lines_, [&](const Line& line) {
    if (is_packed()) return line.text.empty();
    return std::ranges::all_of(line.text, is_blank) &&
           (separator != '\t' || !line.text.contains('\t'));
  });
  if (std::ranges::all_of(lines_,
                          [&](const Line& line) { return is_empty_row(line.text, *separator); })) {
    fail_at(file_name, 1, "the file is empty");
  }

  TableHeader header = find_header(lines_, *separator, options.has_header, file_name);
  lines_.erase(lines_.begin(), lines_.begin() + static_cast<std::ptrdiff_t>(header.line_count));
  label_column_ = header.label_column;
  column_names_ = std::move(header.field_names);
  // Empty fields after the last cell are padding, unless all numbers have a decimal point: an array
  // with missing cells is written as floating-point numbers.
  const bool may_have_missing_border = std::ranges::all_of(lines_, [&](const Line& line) {
    return is_empty_row(line.text, *separator) ||
           (line.text.contains('.') && std::ranges::any_of(line.text, is_digit));
  });
  remove_empty_rows(options, may_have_missing_border);
  select_columns(options, may_have_missing_border);
  // Every row is checked later. This keeps a long first row from allocating memory before that.
  for (const Line& row : lines_) {
    if (std::ssize(row.text) + 1 < get_column_count()) split_row(row);
  }
}

std::span<const Token> TextTable::split_line(const Line& line) {
  const auto tokens = tokenizer_.split_line(line.text);
  if (!tokens) fail_at(file_name_, line.number, "a quote is never closed");
  return *tokens;
}

void TextTable::remove_empty_rows(const TextOptions& options, bool may_have_missing_border) {
  const auto is_empty = [&](const Line& line) { return is_empty_row(line.text, get_separator()); };
  if (options.empty_fields == EmptyFields::skip) std::erase_if(lines_, is_empty);
  if (options.empty_fields) return;
  while (!may_have_missing_border && is_empty(lines_.back())) lines_.pop_back();
  if (const auto row = std::ranges::find_if(lines_, is_empty); row != lines_.end()) {
    fail_at(file_name_, row->number, "the empty row {}", empty_hint);
  }
}

void TextTable::select_columns(const TextOptions& options, bool may_have_missing_border) {
  const std::span<const Token> first_row = split_line(lines_[0]);
  std::vector<std::size_t> empty_columns;
  for (std::size_t column = 0; column < first_row.size(); ++column) {
    if (column == label_column_) continue;
    columns_.push_back(column);
    const bool is_named = column < column_names_.size() && !column_names_[column].empty();
    if (first_row[column].text.empty() && !is_named) empty_columns.push_back(column);
  }
  for (const Line& row : lines_) {
    if (empty_columns.empty()) break;
    const std::span<const Token> tokens = split_line(row);
    std::erase_if(empty_columns, [&](std::size_t column) {
      return column < tokens.size() && !tokens[column].text.empty();
    });
  }
  if (options.empty_fields != EmptyFields::nodata || !column_names_.empty()) {
    std::erase_if(columns_, [&](std::size_t column) {
      return std::ranges::binary_search(empty_columns, column);
    });
  }
  if (columns_.empty()) fail_at(file_name_, lines_[0].number, "the row has no cells");
  if (!options.empty_fields && column_names_.empty() && !empty_columns.empty() &&
      (may_have_missing_border || empty_columns[0] < columns_.back())) {
    fail_at(file_name_, lines_[0].number, "the empty column {} {}", empty_columns[0] + 1,
            empty_hint);
  }
  if (column_names_.empty()) return;
  column_names_.resize(std::max(column_names_.size(), columns_.back() + 1));
  column_names_ = columns_ |
                  std::views::transform([&](std::size_t column) { return column_names_[column]; }) |
                  std::ranges::to<std::vector>();
}

std::span<const Token> TextTable::split_row(const Line& row) {
  std::span<const Token> tokens = split_line(row);
  const std::size_t field_count = columns_.back() + 1;
  while (tokens.size() > field_count && tokens.back().text.empty()) {
    tokens = tokens.first(tokens.size() - 1);
  }
  if (tokens.size() != field_count) {
    fail_at(file_name_, row.number, "the row has {}, but line {} has {}{}",
            support::format_count(tokens.size(), "cell"), lines_[0].number, field_count,
            is_packed() ? "; --separator , reads one value per line" : "");
  }
  if (columns_.size() == field_count) return tokens;
  cells_.clear();
  for (const std::size_t column : columns_) cells_.push_back(tokens[column]);
  return cells_;
}

template <class T>
bool TextTable::read_plain_numbers(T* out) const {
  const char separator = get_separator();
  if (is_packed() || columns_.back() + 1 != columns_.size() ||
      (std::is_floating_point_v<T> && separator == ';')) {
    return false;
  }
  for (const Line& row : lines_) {
    const char* cursor = row.text.data();
    const char* const end = cursor + row.text.size();
    for (std::size_t column = 0; column < columns_.size(); ++column, ++out) {
      if (column > 0) {
        if (cursor == end || *cursor != separator) return false;
        ++cursor;
      }
      while (cursor != end && *cursor == ' ') ++cursor;
      const auto [number_end, error] = std::from_chars(cursor, end, *out);
      if (error != std::errc() || std::abs(static_cast<double>(*out)) >= 0x1p31) return false;
      cursor = number_end;
    }
    if (!std::all_of(cursor, end, [&](char c) { return c == separator || c == ' '; })) return false;
  }
  return true;
}

template bool TextTable::read_plain_numbers(std::int32_t*) const;
template bool TextTable::read_plain_numbers(double*) const;

}  // namespace gridreach::cli::formats
