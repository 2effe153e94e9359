#include "formats/text/puzzles.hpp"

#include <algorithm>
#include <limits>

#include "formats/text/numbers.hpp"
#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr char to_upper_case(char c) {
  return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
}

/// The next line that has more than separators, without those at its ends.
std::optional<Line> read_nonblank_line(LineReader& reader) {
  while (std::optional<Line> line = reader.read_line()) {
    line->text = trim_separators(line->text);
    if (!line->text.empty()) return line;
  }
  return std::nullopt;
}

/// Reads the size N from the first line, then rows of N cells.
class PuzzleReader {
 public:
  PuzzleReader(std::string_view text, std::string_view name) : lines_(text), name_(name) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
      support::fail("{}: the text is UTF-16; save it as UTF-8", name);
    }
    const std::optional<Line> line = read_nonblank_line(lines_);
    if (!line) fail_at(name, 1, "the file is empty; it should start with the size N");
    const std::span<const Token> tokens = split_line(line->text);
    const auto number = tokens.size() == 1 ? support::parse_number(tokens[0].text) : std::nullopt;
    size_ = number ? number->as<std::int64_t>().value_or(0) : 0;
    if (size_ < 1)
      fail_at_current_line("{} is not a size N of 1 or more", support::quote_excerpt(line->text));
    // Rejects a large size before allocating for it. Otherwise the short row is reported later.
    constexpr std::int64_t max_unchecked_size = 1 << 10;
    if (size_ > max_unchecked_size && size_ > 2 * std::ssize(text) / size_) {
      fail_at_current_line("the size is {0}, but the file is too short to hold {0} rows of {0}",
                           size_);
    }
  }

  [[nodiscard]] std::int64_t get_size() const { return size_; }
  [[nodiscard]] std::string_view get_remaining_text() const { return lines_.get_remaining_text(); }
  [[nodiscard]] std::int64_t get_line_number() const { return lines_.get_line_number(); }

  template <class... Args>
  [[noreturn]] void fail_at_current_line(std::format_string<const Args&...> pattern,
                                         const Args&... arguments) const {
    fail_at(name_, lines_.get_line_number(), pattern, arguments...);
  }

  /// The next row, as N upper-case letters out of the three `allowed`.
  void read_letters(std::int64_t row, std::string_view allowed, char* out) {
    std::int64_t read_count = 0;
    for (std::string_view text = read_row(row, "letters"); !text.empty(); text.remove_prefix(1)) {
      const char letter = to_upper_case(text.front());
      if (letter == allowed[0] || letter == allowed[1] || letter == allowed[2]) {
        if (read_count < size_) out[read_count] = letter;
        ++read_count;
      } else if (!is_separator(letter) && letter != '"') {
        fail_at_current_line("{} in column {} is not '{}', '{}' or '{}'",
                             support::quote_excerpt(take_character(text)), read_count + 1,
                             allowed[0], allowed[1], allowed[2]);
      }
    }
    expect_full_row(read_count, "letter");
  }

  void read_altitudes(std::int64_t row, std::int64_t* out) {
    std::int64_t read_count = 0;
    for (const Token& token : split_line(read_row(row, "altitudes"))) {
      const std::int64_t altitude = parse_altitude(token.text);
      if (read_count < size_) out[read_count] = altitude;
      ++read_count;
    }
    expect_full_row(read_count, "altitude");
  }

  void expect_end() {
    if (const std::optional<Line> line = read_nonblank_line(lines_)) {
      fail_at_current_line("{} follows the last row; the size is {}",
                           support::quote_excerpt(line->text), size_);
    }
  }

 private:
  std::span<const Token> split_line(std::string_view line) {
    const auto tokens = tokenizer_.split_line(line);
    if (!tokens) fail_at_current_line("a quote is never closed");
    return *tokens;
  }

  std::string_view read_row(std::int64_t row, std::string_view what) {
    const std::optional<Line> line = read_nonblank_line(lines_);
    if (!line) fail_at_current_line("the file ends after {} of {} rows of {}", row, size_, what);
    return line->text;
  }

  void expect_full_row(std::int64_t read_count, std::string_view noun) const {
    if (read_count != size_)
      fail_at_current_line("the row has {}, but the size is {}",
                           support::format_count(read_count, noun), size_);
  }

  [[nodiscard]] std::int64_t parse_altitude(std::string_view word) const {
    const std::optional<Value> number = support::parse_number(word);
    // "1.000" is a thousand in some locales, so even a whole decimal is rejected.
    const auto* altitude = number ? std::get_if<std::int64_t>(&number->number()) : nullptr;
    if (altitude == nullptr || *altitude < std::numeric_limits<std::int32_t>::min() ||
        *altitude > std::numeric_limits<std::uint32_t>::max()) {
      fail_at_current_line("the altitude {} is not a 32-bit integer", support::quote_excerpt(word));
    }
    return *altitude;
  }

  LineReader lines_;
  Tokenizer tokenizer_{Tokenizer::any_separator};
  std::string_view name_;
  std::int64_t size_ = 0;
};

bool has_only_rgb(std::string_view row) {
  std::uint8_t has_other = 0;  // Without an early exit, the loop is vectorized.
  for (const char c : row) has_other |= static_cast<std::uint8_t>(c != 'R' && c != 'G' && c != 'B');
  return has_other == 0;
}

/// The row stride, if `text` has only full rows of R, G and B with one kind of line terminator.
std::optional<std::int64_t> find_row_stride(std::string_view text, std::size_t size) {
  text = text.substr(0, text.find_last_not_of("\r\n") + 1);
  const std::string_view line_end = text.size() > size && text[size] == '\r' ? "\r\n" : "\n";
  const std::size_t stride = size + line_end.size();
  if (text.size() + line_end.size() != size * stride) return std::nullopt;
  for (std::size_t start = 0; start < text.size(); start += stride) {
    if (!has_only_rgb(text.substr(start, size))) return std::nullopt;
    if (!line_end.starts_with(text.substr(start + size, line_end.size()))) return std::nullopt;
  }
  return static_cast<std::int64_t>(stride);
}

std::vector<Point> read_stops(PuzzleReader& puzzle) {
  std::vector<Point> stops(1);
  std::int64_t office_line = 0;
  std::string letters(static_cast<std::size_t>(puzzle.get_size()), '.');
  for (std::int64_t row = 0; row < puzzle.get_size(); ++row) {
    puzzle.read_letters(row, "PK.", letters.data());
    for (std::int64_t column = 0; const char letter : letters) {
      if (letter == 'K') stops.push_back({row, column});
      if (letter == 'P') {
        if (office_line > 0) {
          puzzle.fail_at_current_line("a second post office 'P'; the first is on line {}",
                                      office_line);
        }
        office_line = puzzle.get_line_number();
        stops[0] = {row, column};
      }
      ++column;
    }
  }
  if (office_line == 0) puzzle.fail_at_current_line("the town ends here with no post office 'P'");
  if (stops.size() == 1) puzzle.fail_at_current_line("the town ends here with no house 'K'");
  return stops;
}

}  // namespace

AnyGridView parse_painting(std::string_view text, std::string_view name, Grid& storage) {
  PuzzleReader puzzle(text, name);
  const std::int64_t size = puzzle.get_size();
  if (const auto stride =
          find_row_stride(puzzle.get_remaining_text(), static_cast<std::size_t>(size))) {
    return {puzzle.get_remaining_text().data(), DType::uint8, {size, size}, {*stride, 1}};
  }
  storage = Grid(DType::uint8, {size, size});
  for (std::int64_t row = 0; row < size; ++row) {
    puzzle.read_letters(row, "RGB", static_cast<char*>(storage.span().data) + row * size);
  }
  puzzle.expect_end();
  return storage;
}

Town parse_town(std::string_view text, std::string_view name) {
  PuzzleReader puzzle(text, name);
  const std::int64_t size = puzzle.get_size();
  Town town{.stops = read_stops(puzzle)};
  Grid wide(DType::int64, {size, size});
  std::int64_t* altitudes = wide.as<std::int64_t>().data;
  for (std::int64_t row = 0; row < size; ++row) puzzle.read_altitudes(row, altitudes + row * size);
  puzzle.expect_end();
  town.altitude = narrow_to_int32(std::move(wide));
  return town;
}

bool looks_like_town(std::string_view text) {
  if (text.substr(0, 64).contains('\0')) return false;
  const std::size_t start = without_byte_order_mark(text).find_first_not_of(" \t\r\n,;\"");
  if (start == std::string_view::npos || !is_digit(without_byte_order_mark(text)[start])) {
    return false;
  }
  LineReader lines(text);
  const std::optional<Line> size = read_nonblank_line(lines);
  const std::optional<Line> row = read_nonblank_line(lines);
  return size && row && size->text.find_first_not_of("0123456789\"") == std::string_view::npos &&
         row->text.find_first_not_of("PKpk. \t,;\"") == std::string_view::npos;
}

}  // namespace gridreach::cli::formats
