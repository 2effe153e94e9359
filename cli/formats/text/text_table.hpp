#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/read_options.hpp"
#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {

/// The rows and columns of a text grid that hold cells: what remains without comments, titles, a
/// size line, column names, row labels and padding. Throws where the layout is ambiguous.
class TextTable {
 public:
  TextTable(std::string_view text, std::string_view file_name, const TextOptions& options);

  [[nodiscard]] std::span<const Line> get_rows() const { return lines_; }
  [[nodiscard]] std::int64_t get_column_count() const { return std::ssize(columns_); }
  /// One per column, or none if the table has no header.
  [[nodiscard]] const std::vector<std::string>& get_column_names() const { return column_names_; }
  [[nodiscard]] char get_separator() const { return tokenizer_.get_separator(); }
  /// Whether each character is a cell.
  [[nodiscard]] bool is_packed() const { return get_separator() == Tokenizer::no_separator; }

  /// Returns one token per column, or throws. They are valid until the next call.
  std::span<const Token> split_row(const Line& row);

  /// The fast path for a table of only unquoted numbers of type T, int32 or double, with decimal
  /// points. Returns false for any other table.
  template <class T>
  bool read_plain_numbers(T* out) const;

 private:
  std::span<const Token> split_line(const Line& line);
  void remove_empty_rows(const TextOptions& options, bool may_have_missing_border);
  void select_columns(const TextOptions& options, bool may_have_missing_border);

  std::string_view file_name_;
  Tokenizer tokenizer_{Tokenizer::no_separator};
  std::vector<Line> lines_;
  /// The index in a line of each column's field, in ascending order.
  std::vector<std::size_t> columns_;
  std::optional<std::size_t> label_column_;
  std::vector<std::string> column_names_;
  std::vector<Token> cells_;
};

}  // namespace gridreach::cli::formats
