#include "formats/grid/ascii_grid.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "formats/grid/cell_decoding.hpp"
#include "formats/text/numbers.hpp"
#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr bool is_space(char c) { return is_blank(c) || c == '\r' || c == '\n'; }

/// Empty at the end. Rows may be wrapped or joined in any way, and commas are decimal marks.
std::string_view take_token(std::string_view& text) {
  const auto* start = std::find_if_not(text.begin(), text.end(), is_space);
  const auto* end = std::find_if(start, text.end(), is_space);
  text = {end, text.end()};
  return {start, end};
}

std::optional<Value> parse_token(std::string_view token) {
  return token == "null" ? std::numeric_limits<double>::quiet_NaN() : parse_cell(token);
}

bool is_esri_key(std::string_view token) {
  const auto keys = {"ncols",    "nrows", "xllcorner", "yllcorner",    "xllcenter", "yllcenter",
                     "cellsize", "dx",    "dy",        "nodata_value", "byteorder"};
  return std::ranges::contains(keys, support::to_lower_case(token));
}

/// With its colon, which the value may follow without a space. Empty if `token` has no such key.
std::string_view find_grass_key(std::string_view token) {
  const auto keys = {"north:", "south:", "east:",       "west:", "rows:", "cols:",
                     "null:",  "type:",  "multiplier:", "proj:", "zone:"};
  const std::string_view key = token.substr(0, token.find(':') + 1);
  return std::ranges::contains(keys, support::to_lower_case(key)) ? key : "";
}

/// A number, or an angle as GRASS writes it: 45:30:15S.
std::optional<double> parse_header_number(std::string_view token) {
  if (const std::optional<Value> number = parse_token(token)) return number->to_double();
  if (token.empty() || !std::string_view("NSEW").contains(token.back())) return std::nullopt;
  double angle = 0, scale = token.ends_with('S') || token.ends_with('W') ? -1 : 1;
  for (const std::string_view part : support::split_text(token.substr(0, token.size() - 1), ':')) {
    const std::optional<Value> number = support::parse_number(part);
    if (!number) return std::nullopt;
    angle += scale * number->to_double();
    scale /= 60;
  }
  return angle;
}

class AsciiGridReader : public GridReader {
 public:
  AsciiGridReader(std::string_view text, GridMetadata metadata, std::function<void()> release)
      : text_(text), body_(without_byte_order_mark(text)), release_(std::move(release)) {
    metadata_ = std::move(metadata);
    read_header();
    metadata_.decodes = true;
    metadata_.dtype = check_values();
    metadata_.reader_bytes = 2 * piece_bytes;
  }

  Slab read(std::int64_t first, std::int64_t row_count, SlabBuffer& buffer) override {
    const std::int64_t columns = metadata_.shape[1];
    if (first * columns < taken_) rewind();
    while (taken_ < first * columns) take_cell_token();
    const AnyGridSpan slab = reserve_grid(buffer.cells, metadata_.dtype, {row_count, columns});
    const auto fill = [&]<class T>(T* cells) {
      std::generate_n(cells, row_count * columns, [&] {
        return parse_cell_token(take_cell_token()).value_or(0).template as<T>().value_or(0);
      });
    };
    is_float(metadata_.dtype) ? fill(slab.as<double>().data) : fill(slab.as<std::int32_t>().data);
    snap_to_nodata(slab, metadata_.nodata);
    return {.cells = slab};
  }

 private:
  static constexpr std::int64_t piece_bytes = 1 << 21;
  /// By Esri's specification, for a header without NODATA_value.
  static constexpr double default_nodata = -9999;

  void read_header() {
    for (std::string_view rest = body_;; body_ = rest) {
      std::string_view key = take_token(rest);
      if (const std::string_view grass_key = find_grass_key(key); !grass_key.empty()) {
        key = grass_key;
        rest = {key.end(), rest.end()};
      } else if (!is_esri_key(key)) {
        break;
      }
      header_[support::to_lower_case(key)] = take_token(rest);
    }
    is_grass_ = header_.contains("north:");
    for (const char* key : {is_grass_ ? "rows:" : "nrows", is_grass_ ? "cols:" : "ncols"})
      metadata_.shape.push_back(Value(get_number(key)).as<std::int32_t>().value_or(0));
    const std::array<double, 6> transform = is_grass_ ? read_grass_header() : read_esri_header();
    const auto [left, width, row_shear, top, column_shear, height] = transform;
    if (metadata_.shape[0] < 1 || metadata_.shape[1] < 1 || !(width > 0) ||
        !std::isnormal(width * height) || !std::isfinite(left + top)) {
      fail_near(body_, "the header's size, corner or cell size is invalid");
    }
    if (!metadata_.georeference) metadata_.georeference.emplace();
    metadata_.georeference->transform = transform;
  }

  [[nodiscard]] double get_number(const char* key, const char* alternative = "") const {
    const auto found = header_.find(header_.contains(key) ? key : alternative);
    if (found == header_.end()) fail_near(body_, support::format_text("the header has no {}", key));
    const std::optional<double> number = parse_header_number(found->second);
    if (!number) reject_token(found->second);
    return *number;
  }

  std::array<double, 6> read_esri_header() {
    const double width = get_number("cellsize", "dx");
    const double height = get_number("cellsize", "dy");
    const double left =
        get_number("xllcorner", "xllcenter") - (header_.contains("xllcorner") ? 0 : width / 2);
    const double bottom =
        get_number("yllcorner", "yllcenter") - (header_.contains("yllcorner") ? 0 : height / 2);
    if (header_.contains("nodata_value")) metadata_.nodata = get_number("nodata_value");
    return {left, width, 0, bottom + height * get_number("nrows"), 0, -height};
  }

  std::array<double, 6> read_grass_header() {
    null_token_ = header_.contains("null:") ? header_["null:"] : "*";
    if (const std::optional<Value> number = support::parse_number(null_token_)) {
      metadata_.nodata = number;
      null_token_ = "*";
    }
    if (header_.contains("multiplier:")) metadata_.scale = get_number("multiplier:");
    const double left = get_number("west:"), top = get_number("north:");
    return {left, (get_number("east:") - left) / get_number("cols:"), 0, top,
            0,    (get_number("south:") - top) / get_number("rows:")};
  }

  [[nodiscard]] std::optional<Value> parse_cell_token(std::string_view token) const {
    return token == null_token_ ? std::numeric_limits<double>::quiet_NaN() : parse_token(token);
  }

  void rewind() {
    rest_ = body_;
    released_ = body_.data();
    taken_ = 0;
  }

  std::string_view take_cell_token() {
    if (rest_.data() - released_ > piece_bytes) {
      release_();
      released_ = rest_.data();
    }
    ++taken_;
    return take_token(rest_);
  }

  DType check_values() {
    const std::int64_t cells = cell_count(metadata_.shape);
    bool are_integers = !metadata_.nodata || metadata_.nodata->as<std::int32_t>();
    std::string_view last = body_.substr(0, 0);
    rewind();
    for (std::string_view token; !(token = take_cell_token()).empty(); last = token) {
      const std::optional<Value> number = parse_cell_token(token);
      if (!number) reject_token(token);
      if (taken_ > cells)
        fail_near(token, support::format_text("more than the header's {} values", cells));
      are_integers = are_integers && std::holds_alternative<std::int64_t>(number->number()) &&
                     number->as<std::int32_t>();
      if (!metadata_.nodata && !is_grass_ && number->to_double() == default_nodata)
        metadata_.nodata = default_nodata;
    }
    if (taken_ <= cells)
      fail_near(last,
                support::format_text("the file ends after {} of {} values", taken_ - 1, cells));
    return are_integers ? DType::int32 : DType::float64;
  }

  [[noreturn]] void reject_token(std::string_view token) const {
    fail_near(token, support::format_text("{} is not a number", support::quote_excerpt(token)));
  }

  [[noreturn]] void fail_near(std::string_view token, std::string_view cause) const {
    fail_at(metadata_.name, 1 + std::count(text_.data(), token.data(), '\n'), "{}", cause);
  }

  std::string_view text_;
  std::string_view body_;
  std::function<void()> release_;
  std::map<std::string, std::string_view> header_;
  bool is_grass_ = false;
  /// GRASS's marker of a missing cell, if it is not a number.
  std::string_view null_token_;
  std::string_view rest_;
  const char* released_ = nullptr;
  std::int64_t taken_ = 0;
};

}  // namespace

bool looks_like_ascii_grid(std::string_view text) {
  text = without_byte_order_mark(text.substr(0, 256));
  const std::string_view key = take_token(text);
  if (find_grass_key(key).empty()) return is_esri_key(key) && parse_token(take_token(text));
  return support::to_lower_case(text).contains("south:");
}

std::unique_ptr<GridReader> read_ascii_grid(std::string_view text, GridMetadata metadata,
                                            std::function<void()> release) {
  return std::make_unique<AsciiGridReader>(text, std::move(metadata), std::move(release));
}

}  // namespace gridreach::cli::formats
