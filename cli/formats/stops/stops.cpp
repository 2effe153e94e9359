#include "formats/stops/stops.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "formats/stops/coordinate.hpp"
#include "formats/text/numbers.hpp"
#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {
namespace {

using Record = std::vector<std::string>;

Record to_record(std::span<const Token> tokens) {
  return tokens | std::views::transform(&Token::text) | std::ranges::to<Record>();
}

struct StopHeader {
  char separator = ',';
  Record names;
  /// With `is_wkt`, x and y are the same column.
  CoordinateColumns columns{};
  bool is_wkt = false;
  std::optional<std::size_t> name_column{}, slice_column{};
};

class StopTableParser {
 public:
  StopTableParser(std::string_view text, std::string_view file_name)
      : remaining_(text), file_name_(file_name) {}

  std::optional<StopList> parse(Coordinates preferred) && {
    if (!find_header(preferred)) return std::nullopt;
    list_.coordinates = header_.columns.coordinates;
    Tokenizer tokenizer(header_.separator);
    while (!remaining_.empty()) {
      if (remaining_.starts_with("# ")) {
        take_line();
        continue;
      }
      const std::string_view before = remaining_;
      const auto tokens = tokenizer.take_record(remaining_);
      ++line_number_;
      if (!tokens) fail_at(file_name_, line_number_, "a quote is never closed");
      add_stop(*tokens);
      const std::string_view record = before.substr(0, before.size() - remaining_.size());
      line_number_ += std::ranges::count(support::trim_whitespace(record), '\n');
    }
    if (list_.stops.empty()) support::fail("{}: has a header, but no stops", file_name_);
    list_.may_be_lon_lat = header_.is_wkt && list_.crs.empty();
    return std::move(list_);
  }

 private:
  std::string_view take_line() {
    const std::string_view line = remaining_.substr(0, remaining_.find_first_of("\r\n"));
    remaining_.remove_prefix(line.size());
    if (!remaining_.empty()) remaining_.remove_prefix(remaining_.starts_with("\r\n") ? 2 : 1);
    ++line_number_;
    return line;
  }

  bool find_header(Coordinates preferred) {
    while (!remaining_.empty()) {
      std::string_view line = take_line();
      if (line.starts_with("# ")) line.remove_prefix(2);  // As NumPy writes a header.
      for (const char separator : {',', ';', '\t', '|', Tokenizer::blanks}) {
        // A title such as "Stops by lat and lon" is no header, as the line below it shows.
        if (separator == Tokenizer::blanks && !has_numbers_below()) continue;
        if (parse_header(line, separator, preferred)) return true;
      }
    }
    return false;
  }

  /// The next nonblank record.
  [[nodiscard]] Record peek_record(char separator) const {
    std::string_view text = remaining_.substr(0, 4096);
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("\r\n")));
    return to_record(Tokenizer(separator).take_record(text).value_or({}));
  }

  [[nodiscard]] bool has_numbers_below() const {
    return std::ranges::count_if(peek_record(Tokenizer::blanks), [](const std::string& field) {
             return parse_coordinate(field, "").has_value();
           }) >= 2;
  }

  bool parse_header(std::string_view line, char separator, Coordinates preferred) {
    header_ = {separator, to_record(Tokenizer(separator).split_line(line).value_or({}))};
    // R's write.table has no name for its first column, the row names.
    const Record below = peek_record(separator);
    if (line.starts_with('"') && below.size() == header_.names.size() + 1 && below[0] == "1") {
      header_.names.emplace(header_.names.begin());
    }
    const std::string location = support::format_text("{}: line {}", file_name_, line_number_);
    if (const auto columns = find_coordinate_columns(header_.names, preferred, location)) {
      header_.columns = *columns;
    } else if (const auto wkt = find_columns(header_.names, "wkt wktgeom geometry geom thegeom");
               !wkt.empty()) {
      header_.columns = {Coordinates::x_y, wkt[0], wkt[0]};
      header_.is_wkt = true;
    } else {
      return false;
    }
    const auto names = find_columns(header_.names, "name stop place label title site id");
    if (!names.empty()) header_.name_column = names[0];
    const auto slices = find_columns(header_.names, "slice z");
    if (!slices.empty()) header_.slice_column = slices[0];
    return true;
  }

  /// "POINT (x y)", optionally with a height and with PostGIS's "SRID=4326;" prefix.
  std::optional<MapPoint> parse_wkt_point(std::string_view field) {
    const std::string lower_case = support::to_lower_case(field);
    std::string_view text = lower_case;
    std::string crs;
    if (text.starts_with("srid=") && text.contains(';')) {
      crs = support::format_text("EPSG:{}", text.substr(5, text.find(';') - 5));
      text.remove_prefix(text.find(';') + 1);
    }
    if (!text.starts_with("point") || !text.contains('(') || !text.ends_with(')')) return {};
    if (!list_.stops.empty() && crs != list_.crs) {
      fail_at(file_name_, line_number_, "the SRID differs from that of the first stop");
    }
    list_.crs = crs;
    text = text.substr(0, text.size() - 1).substr(text.find('(') + 1);
    const Record numbers = to_record(Tokenizer(Tokenizer::blanks).split_line(text).value_or({}));
    if (numbers.size() < 2 || numbers.size() > 4 || text.contains(',')) return std::nullopt;
    const std::optional<double> x = parse_finite_number(numbers[0]);
    const std::optional<double> y = parse_finite_number(numbers[1]);
    return x && y ? std::optional(MapPoint{*x, *y}) : std::nullopt;
  }

  /// Skips an empty row, a comment, or a repetition of the header.
  void add_stop(std::span<const Token> tokens) {
    Record record = to_record(tokens);
    if (record == header_.names) return;
    while (!record.empty() && record.back().empty()) record.pop_back();
    if (record.empty()) return;
    const std::size_t field_count = record.size();
    record.resize(std::max(field_count, header_.names.size()));

    const auto [coordinates, x_column, y_column] = header_.columns;
    const bool is_index = coordinates == Coordinates::row_column;
    auto x = is_index ? parse_index(record[x_column]) : parse_coordinate(record[x_column], "EW");
    auto y = is_index ? parse_index(record[y_column]) : parse_coordinate(record[y_column], "NS");
    if (header_.is_wkt) {
      const std::optional<MapPoint> point = parse_wkt_point(record[x_column]);
      x = point.transform([](MapPoint p) { return p.x; });
      y = point.transform([](MapPoint p) { return p.y; });
    }
    if (record[0].starts_with('#') && record[0] != "#N/A") {
      if ((!x && !y) || x_column == 0 || y_column == 0) return;
      const bool is_name = tokens[0].is_quoted || record[0].size() == 1 || is_digit(record[0][1]);
      if (!is_name) {
        fail_at(file_name_, line_number_,
                "{} could be a comment or a name; put a space after '#', or quote the name",
                support::quote_excerpt(record[0]));
      }
    }
    if (field_count > header_.names.size()) {
      fail_at(file_name_, line_number_,
              "has {} fields, but the header has {}; put quotes around any that holds {}",
              field_count, header_.names.size(), support::quote_excerpt({&header_.separator, 1}));
    }
    if (!x || !y) fail_coordinate(record, x ? y_column : x_column);
    list_.stops.push_back({{*x, *y}, header_.name_column ? record[*header_.name_column] : ""});
    if (is_index && header_.slice_column) {
      list_.stops.back().slice = parse_index(record[*header_.slice_column]);
    }
  }

  [[noreturn]] void fail_coordinate(const Record& record, std::size_t column) const {
    const std::string name = support::quote_excerpt(header_.names[column]);
    if (record[column].empty()) fail_at(file_name_, line_number_, "has no {}", name);
    const bool is_index = header_.columns.coordinates == Coordinates::row_column;
    fail_at(file_name_, line_number_, "{} under {} is not {}",
            support::quote_excerpt(record[column]), name,
            header_.is_wkt ? "a WKT point"
            : is_index     ? "a whole number in plain digits"
                           : "a number");
  }

  std::string_view remaining_;
  std::string_view file_name_;
  std::int64_t line_number_ = 0;
  StopHeader header_;
  StopList list_;
};

}  // namespace

std::optional<StopList> parse_stops(std::string_view text, std::string_view file_name,
                                    Coordinates preferred) {
  return StopTableParser(text, file_name).parse(preferred);
}

NamedPoint parse_stop(std::string_view text, Coordinates coordinates) {
  const bool is_index = coordinates == Coordinates::row_column;
  const std::vector<std::string_view> parts = support::split_text(text, ',');
  if (parts.size() >= 2) {
    const auto x = is_index ? parse_index(parts[1]) : parse_coordinate(parts[0], "EW");
    const auto y = is_index ? parse_index(parts[0]) : parse_coordinate(parts[1], "NS");
    const std::string_view name = support::trim_whitespace(
        text.substr(std::min(text.size(), parts[0].size() + parts[1].size() + 2)));
    // More numbers come from decimal commas or an altitude, not from a name.
    const bool has_third_number = parts.size() > 2 && parse_coordinate(parts[2], "");
    if (x && y && !has_third_number) return {{*x, *y}, std::string(name)};
    const bool has_fourth_number = parts.size() > 3 && parse_coordinate(parts[3], "");
    if (is_index && x && y && !has_fourth_number && parse_index(parts[2])) {
      NamedPoint stop = parse_stop(text.substr(parts[0].size() + 1), coordinates);
      stop.slice = y;
      return stop;
    }
  }
  support::fail(
      "{} is not {}", support::quote_excerpt(text),
      is_index ? "[SLICE,]ROW,COL[,NAME] in whole numbers" : "X,Y or X,Y,NAME with decimal points");
}

}  // namespace gridreach::cli::formats
