#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

/// Decoding, lines and fields: the one tokenizer of text grids, stop tables and puzzles.
namespace gridreach::cli::formats {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_separator(char c) { return is_blank(c) || c == ',' || c == ';'; }

/// Converts `bytes` from `encoding` (an iconv name; UTF-8 by default) to UTF-8 without a byte order
/// mark. The result is a view of `bytes` or of `storage`.
std::string_view decode_text(std::string_view bytes, std::string_view file_name,
                             const std::optional<std::string>& encoding, std::string& storage);

std::string_view without_byte_order_mark(std::string_view text);

/// Removes blanks, commas and semicolons from both ends.
std::string_view trim_separators(std::string_view text);

/// Removes and returns the first UTF-8 character.
std::string_view take_character(std::string_view& text);

struct Line {
  /// Without the line terminator.
  std::string_view text;
  /// From 1.
  std::int64_t number = 0;
};

/// Splits text at LF, CRLF or CR.
class LineReader {
 public:
  explicit LineReader(std::string_view text);

  std::optional<Line> read_line();

  [[nodiscard]] std::string_view get_remaining_text() const { return remaining_; }
  /// Of the last line read.
  [[nodiscard]] std::int64_t get_line_number() const { return line_number_; }

 private:
  std::string_view remaining_;
  std::int64_t line_number_ = 0;
  char terminator_ = '\n';
};

struct Token {
  /// Without quotes and surrounding blanks.
  std::string_view text;
  bool is_quoted = false;
};

/// Splits records into fields, with the quoting of RFC 4180.
class Tokenizer {
 public:
  /// Each character is a field.
  static constexpr char no_separator = '\0';
  /// Any run of spaces and tabs. A quote may also be escaped by a backslash, as R writes it.
  static constexpr char blanks = ' ';
  /// Any run of blanks, commas and semicolons.
  static constexpr char any_separator = '\n';

  explicit Tokenizer(char separator) : separator_(separator) {}

  [[nodiscard]] char get_separator() const { return separator_; }

  /// Removes one record and its line terminator from `text`. Returns nothing if a quote is not
  /// closed. The tokens are valid until the next call.
  std::optional<std::span<const Token>> take_record(std::string_view& text);

  std::optional<std::span<const Token>> split_line(std::string_view line) {
    return take_record(line);
  }

 private:
  [[nodiscard]] bool is_field_end(char c) const;
  void skip_padding(std::string_view& text) const;
  std::string_view take_unquoted(std::string_view& text) const;
  bool add_quoted(std::string_view& text);

  char separator_;
  std::vector<Token> tokens_;
  /// The fields that are not substrings of the input. A deque keeps their addresses.
  std::deque<std::string> unescaped_;
};

template <class... Args>
[[noreturn]] void fail_at(std::string_view file_name, std::int64_t line_number,
                          std::format_string<const Args&...> pattern, const Args&... arguments) {
  support::fail("{}: line {}: {}", file_name, line_number,
                support::format_text(pattern, arguments...));
}

}  // namespace gridreach::cli::formats
