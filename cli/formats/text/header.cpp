#include "formats/text/header.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "formats/text/numbers.hpp"
#include "formats/text/separator.hpp"

namespace gridreach::cli::formats {
namespace {

using Fields = std::vector<std::string>;
using FieldSpan = std::span<const std::string>;

bool is_word(const std::string& field) { return !field.empty() && !parse_cell(field); }
bool is_number(const std::string& field) { return parse_finite_number(field).has_value(); }

/// Without the empty fields at both ends.
FieldSpan trim_fields(FieldSpan fields) {
  while (!fields.empty() && fields.back().empty()) fields = fields.first(fields.size() - 1);
  while (!fields.empty() && fields.front().empty()) fields = fields.subspan(1);
  return fields;
}

bool are_distinct(FieldSpan fields) {
  const std::set<std::string_view> distinct(fields.begin(), fields.end());
  return distinct.size() == fields.size() && !distinct.contains("");
}

/// Whether the fields are `prefix` followed by `first`, `first + 1` and so on.
bool is_counting(FieldSpan fields, std::size_t first, std::string_view prefix = "") {
  return !fields.empty() && std::ranges::all_of(fields, [&](const std::string& field) {
    return field == support::format_text("{}{}", prefix, first + (&field - fields.data()));
  });
}

/// Generated names such as "V1 V2 V3", "col0 col1" or "0 1 2".
bool are_generated_names(FieldSpan fields) {
  if (fields.empty() || !(fields[0].ends_with('0') || fields[0].ends_with('1'))) return false;
  const std::string_view first = fields[0];
  return is_counting(fields, first.back() - '0', first.substr(0, first.size() - 1));
}

/// The step between evenly spaced numbers, such as coordinates.
std::optional<double> find_step(FieldSpan fields) {
  if (fields.size() < 2 || !std::ranges::all_of(fields, is_number)) return std::nullopt;
  const auto get_number = [&](std::size_t i) { return parse_finite_number(fields[i]).value_or(0); };
  const double step = get_number(1) - get_number(0);
  for (std::size_t i = 1; i < fields.size(); ++i) {
    if (!(std::abs(get_number(i) - get_number(i - 1) - step) < 0.02 * std::abs(step))) return {};
  }
  return step;
}

class HeaderFinder {
 public:
  HeaderFinder(std::span<const Line> lines, char separator, std::optional<bool> has_header,
               std::string_view file_name)
      : lines_(lines), tokenizer_(separator), has_header_(has_header), file_name_(file_name) {}

  TableHeader find() && {
    const std::size_t total_line_count = lines_.size();
    while (lines_.size() > 1 && is_empty(lines_.back())) lines_ = lines_.first(lines_.size() - 1);
    const std::size_t trailing_line_count = total_line_count - lines_.size();
    if (tokenizer_.get_separator() != Tokenizer::no_separator) {
      last_row_ = split(lines_.back());
      const FieldSpan cells = trim_fields(last_row_);
      has_numeric_body_ =
          !cells.empty() && std::ranges::none_of(cells.subspan(cells.size() > 1 ? 1 : 0), is_word);
      while (remove_first_line(&HeaderFinder::is_title)) skip_empty_rows();
    }
    if (!remove_first_line(&HeaderFinder::is_header) &&
        remove_first_line(&HeaderFinder::is_size_line)) {
      skip_empty_rows();
    }
    if (header_.field_names.empty() && !has_header_) check_no_row_numbers(0);
    header_.line_count = total_line_count - trailing_line_count - lines_.size();
    return std::move(header_);
  }

 private:
  [[nodiscard]] bool is_empty(const Line& line) const {
    return is_empty_row(line.text, tokenizer_.get_separator());
  }

  /// A line with an unclosed quote is one field.
  Fields split(const Line& line) {
    const auto tokens = tokenizer_.split_line(line.text);
    if (!tokens) return {std::string(line.text)};
    return *tokens | std::views::transform(&Token::text) | std::ranges::to<Fields>();
  }

  void skip_empty_rows() {
    while (lines_.size() > 1 && is_empty(lines_[0])) lines_ = lines_.subspan(1);
  }

  /// Removes the first nonempty line, and the empty rows above it, if `matches` holds for it.
  bool remove_first_line(bool (HeaderFinder::*matches)(const Fields&)) {
    const std::span<const Line> all_lines = lines_;
    skip_empty_rows();
    const bool is_removed = lines_.size() > 1 && (this->*matches)(split(lines_[0]));
    lines_ = is_removed ? lines_.subspan(1) : all_lines;
    return is_removed;
  }

  /// The fields of one column from line `first_line` on, up to the first 64.
  Fields sample_column(std::size_t column, std::size_t first_line = 1) {
    Fields sample;
    for (const Line& line : lines_.subspan(first_line) | std::views::take(64)) {
      if (is_empty(line)) continue;
      const auto tokens = tokenizer_.split_line(line.text);
      sample.emplace_back(tokens && column < tokens->size() ? (*tokens)[column].text : "");
    }
    return sample;
  }

  bool occurs_below(FieldSpan fields) {
    const std::set<std::string_view> words(fields.begin(), fields.end());
    return std::ranges::any_of(lines_.subspan(1), [&](const Line& line) {
      const auto tokens = tokenizer_.split_line(line.text);
      return tokens && std::ranges::any_of(*tokens, [&](const Token& token) {
               return !token.text.empty() && words.contains(token.text);
             });
    });
  }

  /// R's `write.table` writes no field above the row names.
  bool is_r_header(const Fields& fields) {
    if (fields.size() + 1 != last_row_.size() || !are_distinct(fields)) return false;
    if (fields.size() > 1 && lines_[0].text.starts_with('"')) return true;
    const Fields labels = sample_column(0);
    return std::ranges::all_of(fields, is_word) &&
           (are_generated_names(fields) || (labels.size() > 1 && is_counting(labels, 1)));
  }

  bool is_title(const Fields& fields) {
    const FieldSpan filled = trim_fields(fields);
    if (std::ranges::none_of(filled, is_word) || is_r_header(fields)) return false;
    const bool is_narrow = filled.size() + 1 < trim_fields(last_row_).size() ||
                           (filled.size() == 1 && !fields[0].empty() && last_row_.size() > 1);
    const bool has_other_width =
        fields.size() != last_row_.size() && filled.size() != trim_fields(last_row_).size();
    if (!is_narrow && !has_other_width) return false;
    if (has_numeric_body_) {
      // A row of numbers with a typing error is not a title.
      const bool is_row =
          std::ranges::count_if(filled, is_number) > 2 * std::ranges::count_if(filled, is_word);
      return lines_[0].text.starts_with('#') || (has_word(lines_[0].text) && !is_row);
    }
    if (has_header_ == false || !has_word(lines_[0].text) || occurs_below(filled)) return false;
    if (filled.size() == 1 && filled[0].contains(' ')) return true;
    if (!has_header_) fail_ambiguous("a title");
    // With --header yes, this line is the header unless column names follow it.
    return lines_.size() > 2 && are_generated_names(trim_fields(split(lines_[1])));
  }

  bool is_header(const Fields& fields) {
    if (has_header_ == false) return false;
    if (tokenizer_.get_separator() == Tokenizer::no_separator) return has_header_.has_value();
    header_.field_names = fields;
    if (is_r_header(fields) ||
        (has_header_ && are_generated_names(fields) && fields.size() + 1 == last_row_.size())) {
      header_.field_names.emplace(header_.field_names.begin());
      header_.label_column = 0;
      return true;
    }
    const FieldSpan names = trim_fields(fields);
    const auto indent = static_cast<std::size_t>(names.data() - fields.data());
    if (is_header_with_corner(fields, names, indent)) return true;
    if (has_header_ || are_column_names(names)) {
      static const Fields index_names{"index", "id", "row", "unnamed: 0", "x", "...1"};
      const Fields labels = sample_column(indent);
      if (std::ranges::contains(index_names, support::to_lower_case(names[0])) &&
          (is_counting(labels, 0) || is_counting(labels, 1)) && labels.size() > 1) {
        header_.label_column = indent;
      } else if (has_numeric_body_ && std::ranges::all_of(labels, is_word)) {
        header_.label_column = indent;
      } else if (!has_header_) {
        check_no_row_numbers(1);
      }
      return true;
    }
    header_.field_names.clear();
    return false;
  }

  /// Column labels to the right of an empty or named corner, and row labels below that corner.
  bool is_header_with_corner(const Fields& fields, FieldSpan names, std::size_t indent) {
    const bool has_named_corner = indent == 0 && is_word(fields[0]) && find_step(names.subspan(1));
    if (indent == 0 && !has_named_corner) return false;
    const std::size_t corner = has_named_corner ? 0 : indent - 1;
    if (has_named_corner) names = names.subspan(1);
    const Fields labels = sample_column(corner);
    const bool has_labels = !std::ranges::contains(labels, "");
    bool is_labeled = has_labels && has_header_.has_value();
    if (has_labels && !has_header_ && are_distinct(names)) {
      const Fields second_row = split(lines_[1]);
      const std::optional<double> step = find_step(names);
      if (std::ranges::all_of(names, is_word)) {
        is_labeled = has_numeric_body_ || !occurs_below(names);
      } else if (has_named_corner) {
        is_labeled = has_word(fields[0]) ? are_distinct(labels) : find_step(labels).has_value();
      } else if (is_counting(names, 0) || (is_counting(names, 1) && is_counting(labels, 1))) {
        is_labeled = true;
      } else if (are_distinct(labels) && names.size() + indent >= last_row_.size()) {
        // In a ramp with a missing corner, the second row has the same step as the first.
        is_labeled = step && (find_step(labels) || std::ranges::all_of(labels, is_word)) &&
                     second_row.size() > indent &&
                     find_step(FieldSpan(second_row).subspan(indent)) != step;
        if (!is_labeled && (step || is_monotonic(names))) fail_ambiguous("column labels");
      }
    }
    if (is_labeled) header_.label_column = corner;
    return is_labeled;
  }

  static bool is_monotonic(FieldSpan fields) {
    const auto get_number = [](const std::string& field) { return parse_finite_number(field); };
    return std::ranges::is_sorted(fields, {}, get_number) ||
           std::ranges::is_sorted(fields, std::greater(), get_number);
  }

  bool are_column_names(FieldSpan names) {
    const char separator = tokenizer_.get_separator();
    const auto is_character = [](std::string_view field) {
      take_character(field);
      return field.empty();
    };
    const bool is_character_grid =
        std::ranges::all_of(names, is_character) && std::ranges::all_of(last_row_, is_character);
    if (!are_distinct(names)) return false;
    if (is_counting(names, 0) && separator != Tokenizer::blanks) {  // pandas, with index=False
      if (!has_numeric_body_ && !is_character_grid) return true;
      const bool is_bit_pair = names.size() == 2 && occurs_below(names) && is_character_grid;
      if (names.size() > 1 && !is_bit_pair) fail_ambiguous("column numbers");
    }
    if (!std::ranges::all_of(names, is_word)) return false;
    const bool has_numbers = has_numeric_body_ && std::ranges::any_of(last_row_, is_number);
    if (has_numbers) return !is_character_grid || separator != Tokenizer::blanks;
    if (is_character_grid || occurs_below(names)) return false;
    if (!are_generated_names(names) && names.size() > 1) fail_ambiguous("column names");
    return are_generated_names(names);
  }

  /// Rejects a first column of 0, 1, 2, as pandas writes, or 1, 2, 3 under a header.
  void check_no_row_numbers(std::size_t first_line) {
    const char separator = tokenizer_.get_separator();
    if (separator == Tokenizer::no_separator || last_row_.size() < 2) return;
    if (separator == Tokenizer::blanks && !lines_[0].text.starts_with('"')) return;
    const Fields labels = sample_column(0, first_line);
    const bool is_labeled = first_line > 0 || lines_[0].text.starts_with('"');
    if (labels.size() > 2 && (is_counting(labels, 0) || (is_labeled && is_counting(labels, 1)))) {
      fail_at(file_name_, lines_[first_line].number,
              "column 1 could be row numbers or cells; remove it, or read it as cells with "
              "--header {}",
              first_line > 0 ? "yes" : "no");
    }
  }

  /// "N" or "ROWS COLUMNS", in either order.
  bool is_size_line(const Fields& fields) {
    const Line& line = lines_[0];
    std::vector<std::int64_t> sizes;
    Tokenizer size_tokenizer(Tokenizer::any_separator);
    if (line.text.size() > 64 && trim_separators(line.text).size() > 64) return false;
    for (const Token& token : size_tokenizer.split_line(line.text).value_or({})) {
      const bool is_size =
          std::ranges::all_of(token.text, is_digit) && !token.text.starts_with('0');
      const std::optional<Value> size = is_size ? support::parse_number(token.text) : std::nullopt;
      if (!size || sizes.size() == 2) return false;
      sizes.push_back(size->as<std::int64_t>().value_or(0));
    }
    if (sizes.empty()) return false;

    const auto is_filled = [&](const Line& row) { return !is_empty(row); };
    const std::int64_t height = std::ranges::count_if(lines_.subspan(1), is_filled);
    const Line& first_row = *std::ranges::find_if(lines_.subspan(1), is_filled);
    const Fields cells = split(first_row);
    const std::int64_t width = std::ssize(trim_fields(cells));
    const bool is_packed = tokenizer_.get_separator() == Tokenizer::no_separator;
    const bool has_row_width =
        is_packed ? std::ssize(fields) == width && sizes.size() == 1 : std::ssize(sizes) == width;
    const bool could_be_row = has_row_width && std::ranges::any_of(cells, is_number);
    const bool matches = (sizes.front() == height && sizes.back() == width) ||
                         (sizes.front() == width && sizes.back() == height);
    if (could_be_row && (has_header_ == false || (width > 1 && height == 1))) return false;
    if (could_be_row && matches && width > 1) fail_ambiguous("the size");
    if (matches || (!could_be_row && sizes.size() == 1 && sizes[0] == height)) return true;
    if (has_row_width || (!is_packed && fields.size() >= cells.size())) return false;
    if (sizes.front() == height || sizes.back() == height) {
      fail_at(file_name_, first_row.number, "the row has {}, but line {} gives the size {}",
              support::format_count(width, "cell"), line.number, support::quote_excerpt(line.text));
    }
    fail_at(file_name_, line.number,
            "{} is neither a whole row nor the size of the {} of {} below it{}",
            support::quote_excerpt(line.text), support::format_count(height, "row"),
            support::format_count(width, "cell"),
            is_packed ? "; --separator , reads one value per line" : "");
  }

  [[noreturn]] void fail_ambiguous(std::string_view alternative) const {
    fail_at(file_name_, lines_[0].number,
            "{} could be {} or the first row; use --header yes or --header no",
            support::quote_excerpt(lines_[0].text), alternative);
  }

  std::span<const Line> lines_;
  Tokenizer tokenizer_;
  std::optional<bool> has_header_;
  std::string_view file_name_;
  Fields last_row_;
  bool has_numeric_body_ = false;
  TableHeader header_;
};

}  // namespace

TableHeader find_header(std::span<const Line> lines, char separator, std::optional<bool> has_header,
                        std::string_view file_name) {
  return HeaderFinder(lines, separator, has_header, file_name).find();
}

bool is_empty_row(std::string_view line, char separator) {
  if (separator == Tokenizer::no_separator) return line.empty();
  return std::ranges::all_of(line,
                             [&](char c) { return c == separator || c == '"' || is_blank(c); }) &&
         !line.contains("\"\"\"");
}

}  // namespace gridreach::cli::formats
