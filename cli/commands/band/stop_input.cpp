#include "commands/band/stop_input.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "formats/text/tokenizer.hpp"
#include "modules/api/geo_module.hpp"

namespace gridreach::cli::commands {
namespace {

app::Target make_stop_target(std::vector<formats::NamedPoint>& stops,
                             formats::Coordinates coordinates) {
  app::Target target([&stops, coordinates](const std::string& text) {
    stops.push_back(formats::parse_stop(text, coordinates));
  });
  target.repeats = true;
  return target;
}

bool is_table(const support::InputFile& file) {
  const std::string_view text =
      support::trim_whitespace(formats::without_byte_order_mark(file.bytes()));
  if (text.starts_with('{') || text.starts_with('<')) return false;
  const auto tables = {"", ".csv", ".tsv", ".txt", ".dat"};
  return std::ranges::count(tables, support::get_extension(file.name())) > 0;
}

formats::StopList read_table(const support::InputFile& file, const formats::TextOptions& options,
                             formats::Coordinates preferred) {
  std::string storage;
  const std::string_view text =
      formats::decode_text(file.bytes(), file.name(), options.encoding, storage);
  if (auto list = formats::parse_stops(text, file.name(), preferred)) return std::move(*list);
  support::fail(
      "{}: no line names the columns; start with a header that has lon,lat or x,y or row,col",
      file.name());
}

std::optional<Point> find_cell(const formats::Position& at, const Shape& shape) {
  const auto rows = static_cast<double>(shape[shape.size() - 2]);
  const auto columns = static_cast<double>(shape[shape.size() - 1]);
  // A stop on the model's outer edge is inside, however its coordinates were rounded.
  constexpr double tolerance_in_cells = 1e-6;
  if (!(at.row >= -tolerance_in_cells && at.row <= rows + tolerance_in_cells &&
        at.column >= -tolerance_in_cells && at.column <= columns + tolerance_in_cells &&
        rows * columns > 0)) {
    return std::nullopt;
  }
  return Point{static_cast<std::int64_t>(std::clamp(at.row, 0.0, rows - 1)),
               static_cast<std::int64_t>(std::clamp(at.column, 0.0, columns - 1))};
}

/// The cell of each stop that lies on the model.
std::vector<std::optional<Point>> find_cells(const formats::StopList& list,
                                             const formats::ElevationModel& model) {
  const formats::GridMetadata& metadata = model.metadata();
  auto points =
      std::ranges::to<std::vector>(list.stops | std::views::transform(&formats::NamedPoint::point));
  if (!list.crs.empty()) api::get_geo_module().transform(points, list.crs, model.get_crs());

  const formats::Georeference georeference =
      metadata.georeference.value_or(formats::Georeference());
  std::vector<std::optional<Point>> cells;
  for (const auto [x, y] : points) {
    if (list.coordinates == formats::Coordinates::row_column) {
      cells.push_back(find_cell({y + 0.5, x + 0.5}, metadata.shape));
      continue;
    }
    std::optional<Point>& cell =
        cells.emplace_back(find_cell(georeference.to_grid({x, y}), metadata.shape));
    // Longitudes range from -180 to 180, or from 0 to 360.
    if (!cell && georeference.geographic && x >= -180 && x <= 360) {
      cell = find_cell(georeference.to_grid({x < 0 ? x + 360 : x - 360, y}), metadata.shape);
    }
  }
  return cells;
}

/// Whether points of unknown CRS lie on the model as WGS 84 and not as its own coordinates.
bool are_lon_lat(formats::StopList list, const formats::ElevationModel& model) {
  const auto is_in_degrees = [](const formats::NamedPoint& stop) {
    return std::abs(stop.point.x) <= 360 && std::abs(stop.point.y) <= 90;
  };
  if (model.get_crs().empty() || model.metadata().georeference->geographic ||
      !std::ranges::all_of(list.stops, is_in_degrees)) {
    return false;
  }
  const auto fits = [&] {
    return !std::ranges::contains(find_cells(list, model), false, &std::optional<Point>::has_value);
  };
  if (!fits()) return true;
  list.crs = api::wgs84;
  if (fits()) support::fail("--stops: the points fit both as lon,lat and as x,y; name their --crs");
  return false;
}

std::string format_extent(const formats::ElevationModel& model, formats::Coordinates coordinates) {
  const Shape& shape = model.metadata().shape;
  const std::optional<formats::Georeference>& georeference = model.metadata().georeference;
  if (coordinates == formats::Coordinates::row_column || !georeference) {
    return support::format_text("has {} and {}, counted from 0",
                                support::format_count(shape[shape.size() - 2], "row"),
                                support::format_count(shape[shape.size() - 1], "column"));
  }
  const auto rows = static_cast<double>(shape[shape.size() - 2]);
  const auto columns = static_cast<double>(shape[shape.size() - 1]);
  const std::array corners{georeference->to_map({0, 0}), georeference->to_map({0, columns}),
                           georeference->to_map({rows, 0}), georeference->to_map({rows, columns})};
  const auto [west, east] = std::ranges::minmax(corners, {}, &formats::MapPoint::x);
  const auto [south, north] = std::ranges::minmax(corners, {}, &formats::MapPoint::y);
  return support::format_text("spans {} {:.8g} to {:.8g} and {} {:.8g} to {:.8g}",
                              georeference->geographic ? "longitude" : "x", west.x, east.x,
                              georeference->geographic ? "latitude" : "y", south.y, north.y);
}

constexpr const char* swap_hint = "; with its coordinates swapped it would fit";

}  // namespace

std::vector<app::Flag> StopInput::get_flags() {
  return {
      {.name = "--stops",
       .value = "FILE",
       .help = "The stops: a CSV table with the columns lon,lat or x,y or row,col and optionally "
               "name; a spreadsheet with such a table; or any point layer that GDAL reads.",
       .into = &file_,
       .path = app::Path::input},
      {.name = "--stops-layer",
       .value = "NAME",
       .help = "The layer, sheet or KML folder of --stops to read.",
       .into = &layer_name_},
      {.name = "--stop",
       .value = "X,Y",
       .help = "A stop in the model's CRS, easting or longitude first. X,Y,NAME names it.",
       .into = make_stop_target(points_, formats::Coordinates::x_y)},
      {.name = "--cell",
       .value = "ROW,COL",
       .help = "A stop by row and column, counted from 0; in a volume, SLICE,ROW,COL. A "
               "further ,NAME names it.",
       .into = make_stop_target(cells_, formats::Coordinates::row_column)},
      {.name = "--crs",
       .value = "CRS",
       .help = "The CRS of the stops, such as EPSG:4326 for longitude and latitude.",
       .into = &crs_},
  };
}

formats::StopList StopInput::read(const formats::ElevationModel& model,
                                  std::span<const Point> town_stops,
                                  const formats::TextOptions& options) const {
  if (std::ranges::count(std::array{file_.has_value(), !points_.empty(), !cells_.empty()}, true) >
      1) {
    support::fail("give the stops in one way: --stops, --stop or --cell");
  }
  if (layer_name_ && !file_) support::fail("--stops-layer needs --stops");
  if (!points_.empty()) return {formats::Coordinates::x_y, points_};
  if (!cells_.empty()) return {formats::Coordinates::row_column, cells_};
  if (file_) {
    const support::InputFile file(*file_);
    formats::Coordinates preferred =
        crs_ || model.get_crs().empty() ? formats::Coordinates::x_y : formats::Coordinates::lon_lat;
    if (!model.metadata().georeference) preferred = formats::Coordinates::row_column;
    if (!is_table(file)) return api::get_geo_module().read_stops(file, layer_name_, preferred);
    if (layer_name_) support::fail("--stops-layer: {} is a table without layers", file.name());
    return read_table(file, options, preferred);
  }
  if (town_stops.empty()) support::fail("no stops are given; use --stops, --stop or --cell");
  formats::StopList town{formats::Coordinates::row_column};
  for (const Point cell : town_stops) {
    town.stops.push_back(
        {{static_cast<double>(cell.column), static_cast<double>(cell.row)},
         town.stops.empty() ? "P" : support::format_text("K{}", town.stops.size() + 1)});
  }
  return town;
}

formats::LocatedStops StopInput::locate(const formats::ElevationModel& model,
                                        std::span<const Point> town_stops,
                                        const formats::TextOptions& options) {
  list_ = read(model, town_stops, options);
  const std::string& name = model.metadata().name;
  if (list_.coordinates == formats::Coordinates::row_column) {
    if (crs_) support::fail("--crs is for coordinates, but the stops are rows and columns");
  } else if (!model.metadata().georeference) {
    support::fail(
        "{}: has no map coordinates; give the stops with --cell, or as the columns row,col", name);
  }
  if (list_.coordinates == formats::Coordinates::lon_lat ||
      (list_.may_be_lon_lat && !crs_ && are_lon_lat(list_, model))) {
    list_.crs = api::wgs84;
  }
  if (crs_) list_.crs = *crs_;
  if (!list_.crs.empty() && model.get_crs().empty()) {
    support::fail(
        "{}: names no CRS to convert the stops to; give them in its own coordinates, with --stop "
        "or as the columns x,y, and without --crs",
        name);
  }

  formats::LocatedStops stops;
  for (const std::optional<Point>& cell : find_cells(list_, model)) {
    const std::size_t index = stops.cells.size();
    const std::int64_t slice = find_slice(index, model);
    if (!cell) fail_outside(index, model);
    if (!model.domain.contains(*cell)) support::fail("{} lies outside --bbox", describe(index));
    stops.cells.emplace_back(slice, cell->row, cell->column);
    const std::string& given = list_.stops[index].name;
    stops.names.push_back(given.empty() ? formats::LocatedStops::make_default_name(index) : given);
  }
  return stops;
}

std::int64_t StopInput::find_slice(std::size_t index, const formats::ElevationModel& model) const {
  const std::optional<double> slice = list_.stops[index].slice;
  const formats::GridMetadata& metadata = model.metadata();
  if (!model.is_volume()) {
    if (file_ || !slice) return 0;
    support::fail("--cell: {} has 2 axes, so a cell is ROW,COL in whole numbers", metadata.name);
  }
  if (!slice) {
    support::fail(
        "{} has no slice, but {} has 3 axes; give --cell SLICE,ROW,COL or the columns "
        "slice,row,col, or read one slice with --select",
        describe(index), metadata.name);
  }
  if (*slice < 0 || *slice >= static_cast<double>(metadata.shape[0])) {
    support::fail("{} lies outside {}, which has {}, counted from 0", describe(index),
                  metadata.name, support::format_count(metadata.shape[0], "slice"));
  }
  return static_cast<std::int64_t>(*slice);
}

void StopInput::check_data(const formats::ElevationModel& model,
                           const formats::LocatedStops& stops) const {
  for (std::size_t index = 0; index < stops.cells.size(); ++index) {
    if (!std::isnan(model.get_elevation(stops.cells[index]))) continue;
    const std::optional<Point> other = find_swapped_cell(index, model);
    const bool would_fit =
        other &&
        !std::isnan(model.get_elevation({stops.cells[index].slice, other->row, other->column}));
    support::fail("{} lies on a cell without data in {}{}", describe(index), model.metadata().name,
                  would_fit ? swap_hint : "");
  }
}

std::string StopInput::describe(std::size_t index) const {
  const auto& [point, name, slice] = list_.stops[index];
  return support::format_text(
      "{}stop {}{} at {}", file_ ? *file_ + ": " : "", index + 1,
      name.empty() ? "" : " " + support::quote_excerpt(name),
      list_.coordinates == formats::Coordinates::row_column
          ? support::format_text("{}row {}, column {}",
                                 slice ? support::format_text("slice {}, ", *slice) : "", point.y,
                                 point.x)
          : support::format_text("{}, {}", point.x, point.y));
}

std::optional<Point> StopInput::find_swapped_cell(std::size_t index,
                                                  const formats::ElevationModel& model) const {
  const formats::MapPoint point = list_.stops[index].point;
  return find_cells({list_.coordinates, {{{point.y, point.x}}}, list_.crs}, model)[0];
}

void StopInput::fail_outside(std::size_t index, const formats::ElevationModel& model) const {
  std::string hint = find_swapped_cell(index, model) ? swap_hint : "";
  if (hint.empty() && list_.coordinates == formats::Coordinates::x_y && list_.crs.empty() &&
      !model.get_crs().empty()) {
    const formats::MapPoint point = list_.stops[index].point;
    try {
      const auto fits = find_cells(
          {formats::Coordinates::x_y, {{point}, {{point.y, point.x}}}, api::wgs84}, model);
      if (fits[0] || fits[1]) {
        hint = support::format_text("{}; as longitude and latitude, with --crs {}, it would fit",
                                    fits[0] ? "" : "; try its coordinates swapped", api::wgs84);
      }
    } catch (const std::runtime_error&) {
      hint.clear();  // A local CRS has no longitudes.
    }
  }
  support::fail("{} lies outside {}, which {}{}", describe(index), model.metadata().name,
                format_extent(model, list_.coordinates), hint);
}

}  // namespace gridreach::cli::commands
