#include "formats/text/text_grid.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/text/numbers.hpp"
#include "formats/text/text_table.hpp"
#include "formats/text/xyz_table.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr int ascii_code_count = 128;

bool is_printable_ascii(std::string_view text) {
  std::uint8_t has_other = 0;  // Without an early exit, the loop is vectorized.
  for (const char c : text) has_other |= static_cast<std::uint8_t>(c < ' ' || c >= '\x7F');
  return has_other == 0;
}

/// In a table of words, where a quoted "NA" is a class.
bool is_missing_word(const Token& token) {
  return token.text.empty() || (!token.is_quoted && is_missing_marker(token.text));
}

/// The first cell of some kind, for an error message.
struct CellExample {
  std::int64_t line_number = 0;
  std::string text{};

  void record(const Line& row, std::string_view cell) {
    if (line_number == 0) *this = {row.number, std::string(cell)};
  }
  explicit operator bool() const { return line_number > 0; }
};

/// Evidence on the meaning of a point or a comma: in "1,234" and "1.234" it is a decimal mark in
/// some locales and a thousands separator in others.
struct DecimalMark {
  char mark;
  bool is_decimal = false;
  CellExample ambiguous{};

  void observe(const Line& row, std::string_view cell) {
    const std::string_view digits = cell.substr(cell.starts_with('-') ? 1 : 0);
    const std::size_t index = digits.find(mark);
    if (index == std::string_view::npos) return;
    if (index >= 1 && index <= 3 && digits.size() == index + 4 && digits[0] != '0') {
      ambiguous.record(row, cell);
    } else {
      is_decimal = true;
    }
  }
};

class TextGridReader : public GridReader {
 public:
  TextGridReader(std::string_view bytes, const std::string& name, const TextOptions& options) {
    metadata_.name = name;
    std::string storage;
    TextTable table(decode_text(bytes, name, options.encoding, storage), name, options);
    metadata_.shape = {std::ssize(table.get_rows()), table.get_column_count()};
    const bool is_read = read_characters(table) || read_plain_numbers<std::int32_t>(table) ||
                         read_plain_numbers<double>(table) ||
                         (!table.is_packed() && read_numbers(table));
    if (!is_read) read_words(table);
    if (metadata_.notation == Notation::numbers && !table.is_packed() && !options.separator) {
      if (auto raster = rasterize_xyz_table(cells_, table.get_column_names(), metadata_)) {
        cells_ = std::move(*raster);
      }
    }
    metadata_.shape = cells_.shape();
    metadata_.dtype = cells_.dtype();
    metadata_.reader_bytes = cell_count(metadata_.shape) * metadata_.cell_bytes();
  }

  Slab read(std::int64_t first, std::int64_t count, SlabBuffer& /*buffer*/) override {
    return {.cells = cells_.view().slice(0, first, count),
            .mask = mask_.view().slice(0, first, count)};
  }

 private:
  /// One ASCII character per cell, whose code is its index into the names.
  bool read_characters(TextTable& table) {
    cells_ = Grid(DType::uint8, metadata_.shape);
    char* const start = static_cast<char*>(cells_.span().data);
    char* out = start;
    for (const Line& row : table.get_rows()) {
      if (table.is_packed() && std::ssize(row.text) == table.get_column_count() &&
          is_printable_ascii(row.text)) {
        out = std::ranges::copy(row.text, out).out;
        continue;
      }
      for (const Token& cell : table.split_row(row)) {
        if (cell.text.size() != 1 || !is_printable_ascii(cell.text)) return false;
        *out++ = cell.text[0];
      }
    }
    if (std::all_of(start, out, is_digit)) {
      std::for_each(start, out, [](char& digit) { digit -= '0'; });
      return true;
    }
    metadata_.notation = Notation::names;
    for (int code = 0; code < ascii_code_count; ++code) metadata_.names.emplace_back(1, code);
    return true;
  }

  template <class T>
  bool read_plain_numbers(const TextTable& table) {
    cells_ = Grid(dtype_of<T>(), metadata_.shape);
    return table.read_plain_numbers(cells_.as<T>().data);
  }

  static std::optional<Value> parse_number_or_missing(std::string_view cell) {
    const bool is_missing =
        cell.empty() || cell == "--" || cell == "None" || cell == "null" || cell == "NULL";
    return is_missing ? std::nan("") : parse_cell(cell);
  }

  /// Returns false for a table of words or characters.
  bool read_numbers(TextTable& table) {
    CellExample word, negative, above_int64, inexact;
    bool has_number = false, has_float = false, has_long_cell = false;
    // Semicolons separate fields where the comma is the decimal mark.
    DecimalMark comma{',', table.get_separator() == ';'};
    DecimalMark point{'.'};
    for (const Line& row : table.get_rows()) {
      for (const Token& token : table.split_row(row)) {
        const std::string_view cell = token.text;
        const std::optional<Value> number = parse_number_or_missing(cell);
        has_long_cell = has_long_cell || (cell.size() > 1 && !is_missing_word(token));
        if (!number) {
          word.record(row, cell);
        } else if (std::holds_alternative<double>(number->number())) {
          has_float = true;
          if (std::isnan(number->to_double())) continue;
          has_number = true;
          if (cell.find_first_not_of("+-0123456789") == cell.npos) inexact.record(row, cell);
          comma.observe(row, cell);
          point.observe(row, cell);
        } else {
          has_number = true;
          if (number->to_double() < 0) negative.record(row, cell);
          if (std::holds_alternative<std::uint64_t>(number->number()))
            above_int64.record(row, cell);
          if (std::abs(number->to_double()) >= 0x1p53) inexact.record(row, cell);
        }
      }
    }
    if (word && !(has_number && has_long_cell)) return false;
    const bool could_be_header = word.line_number == table.get_rows()[0].number;
    reject(word, could_be_header
                     ? "is not a number, as other cells are; --header yes skips a header"
                     : "is not a number, as other cells are");
    constexpr std::string_view ambiguity =
        "could be thousands or decimals; write numbers as 1234 or 1.2340";
    if (!comma.is_decimal) reject(comma.ambiguous, ambiguity);
    if (comma.is_decimal && !point.is_decimal) reject(point.ambiguous, ambiguity);
    if (has_float) reject(inexact, "has more digits than float64, which this grid needs, holds");
    if (above_int64) reject(negative, "and a value above 2^63 fit no one type");

    if (has_float) {
      store_numbers<double>(table);
    } else if (above_int64) {
      store_numbers<std::uint64_t>(table);
    } else {
      store_numbers<std::int64_t>(table);
      cells_ = narrow_to_int32(std::move(cells_));
    }
    return true;
  }

  void reject(const CellExample& cell, std::string_view problem) const {
    if (!cell) return;
    fail_at(metadata_.name, cell.line_number, "{} {}", support::quote_excerpt(cell.text), problem);
  }

  template <class T>
  void store_numbers(TextTable& table) {
    cells_ = Grid(dtype_of<T>(), metadata_.shape);
    T* out = cells_.as<T>().data;
    for (const Line& row : table.get_rows()) {
      for (const Token& cell : table.split_row(row)) {
        *out++ = parse_number_or_missing(cell.text).value_or(0).template as<T>().value_or(0);
      }
    }
  }

  /// Words or characters of any script, numbered in sorted order.
  void read_words(TextTable& table) {
    std::map<std::string, std::uint32_t, std::less<>> indices;
    std::map<std::string, std::string> spellings;
    for (const Line& row : table.get_rows()) {
      for (const Token& token : table.split_row(row)) {
        const std::string_view cell = token.text;
        metadata_.masked = metadata_.masked || is_missing_word(token);
        if (is_missing_word(token) || indices.contains(cell)) continue;
        indices.emplace(cell, 0);
        if (support::escape_control_codes(cell) != cell) {
          reject({row.number, std::string(cell)}, "is not printable UTF-8 text");
        }
        constexpr std::size_t max_code_length = 2;  // "Aa" and "aa" are meant to differ.
        const auto [other, is_new] = spellings.try_emplace(support::to_lower_case(cell), cell);
        if (!is_new && cell.size() > max_code_length) {
          fail_at(metadata_.name, row.number,
                  "{} and {} differ only in letter case; spell them alike",
                  support::quote_excerpt(cell), support::quote_excerpt(other->second));
        }
      }
    }
    metadata_.notation = Notation::names;
    for (auto& [word, index] : indices) {
      index = static_cast<std::uint32_t>(metadata_.names.size());
      metadata_.names.push_back(word);
    }
    cells_ = Grid(DType::uint32, metadata_.shape);
    if (metadata_.masked) mask_ = Grid(DType::boolean, metadata_.shape);
    std::uint32_t* out = cells_.as<std::uint32_t>().data;
    auto* mask = static_cast<std::uint8_t*>(mask_.span().data);
    for (const Line& row : table.get_rows()) {
      for (const Token& token : table.split_row(row)) {
        *out++ = is_missing_word(token) ? 0 : indices.find(token.text)->second;
        if (metadata_.masked) *mask++ = is_missing_word(token) ? 1 : 0;
      }
    }
  }

  Grid cells_;
  Grid mask_;
};

}  // namespace

std::unique_ptr<GridReader> read_text_grid(std::string_view bytes, const std::string& name,
                                           const TextOptions& options) {
  return std::make_unique<TextGridReader>(bytes, name, options);
}

}  // namespace gridreach::cli::formats
