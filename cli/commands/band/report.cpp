#include "commands/band/report.hpp"

#include <algorithm>
#include <span>

#include "app/json.hpp"
#include "app/terminal.hpp"

namespace gridreach::cli::commands {
namespace {

using formats::ElevationModel;
using formats::TerrainResult;

constexpr std::size_t max_listed = 30;

app::Json make_band_json(const TerrainResult& result, const Band& band) {
  const ElevationModel& model = result.model;
  if (result.pass) {
    const Value& level = result.pass->limit == Limit::high ? band.high : band.low;
    return {{"level", app::to_json_number(model.to_elevation(level))}};
  }
  return {{"low", app::to_json_number(model.to_elevation(band.low))},
          {"high", app::to_json_number(model.to_elevation(band.high))},
          {"width", app::to_json_number(model.to_height(band.width()))}};
}

app::Json make_cell_json(const ElevationModel& model, Voxel cell) {
  app::Json json = {{"altitude", app::to_json_number(model.to_elevation(model.get_stored(cell)))}};
  if (model.is_volume()) json["slice"] = cell.slice;
  json["row"] = cell.row;
  json["col"] = cell.column;
  if (model.metadata().georeference) {
    const formats::MapPoint center = model.get_center({cell.row, cell.column});
    json["x"] = center.x;
    json["y"] = center.y;
  }
  return json;
}

app::Json make_route_json(const TerrainResult& result, const formats::RouteProfile& route) {
  const auto make_extreme_json = [&](std::size_t index) {
    app::Json json = make_cell_json(result.model, Voxel(route.cells[index]));
    json["distance"] = route.distances[index];
    return json;
  };
  return {{"length", route.length},
          {"unit", result.model.length_unit},
          {"shortest", route.shortest},
          {"closed", result.is_route_closed},
          {"order", route.order},
          {"climb", app::to_json_number(result.model.to_height(route.climb))},
          {"climb_weight", result.has_grades ? app::Json(route.climb_weight) : app::Json()},
          {"steepest_grade", result.has_grades ? app::Json(route.steepest_grade) : app::Json()},
          {"lowest", make_extreme_json(route.lowest)},
          {"highest", make_extreme_json(route.highest)}};
}

app::Json make_result_json(const TerrainResult& result) {
  const ElevationModel& model = result.model;
  app::Json json = make_band_json(result, result.band);
  if (result.pass) {
    json["limit"] = result.pass->limit == Limit::high ? "high" : "low";
    json["cell"] = make_cell_json(model, result.pass->cell);
  }
  if (result.across) json["across"] = *result.across;
  json["unit"] = model.metadata().unit.empty() ? app::Json() : app::Json(model.metadata().unit);
  json["connectivity"] = result.neighbor_count;
  if (result.route) json["route"] = make_route_json(result, *result.route);
  if (result.slack && result.route) {
    const auto& [height, length_without] = *result.slack;
    app::Json& slack = json["slack"] = make_band_json(result, result.wide_band);
    slack["height"] = app::to_json_number(height);
    slack["length_without"] = length_without ? app::Json(*length_without) : app::Json();
    slack["saved"] =
        length_without ? app::Json(*length_without - result.route->length) : app::Json();
  }
  app::Json& stops = json["stops"] = app::Json::array();
  for (std::size_t index = 0; index < result.stops.cells.size(); ++index) {
    stops.push_back(make_cell_json(model, result.stops.cells[index]));
    stops.back()["name"] = result.stops.names[index];
  }
  return json;
}

app::Json make_groups_json(const formats::LocatedStops& stops, const Unreachable& finding) {
  app::Json groups = app::Json::array();
  for (const std::vector<std::size_t>& group : finding.groups()) {
    app::Json& list = groups.emplace_back();
    for (const std::size_t index : group) {
      list.push_back({{"index", index}, {"name", stops.names[index]}});
    }
  }
  return groups;
}

std::string format_names(const formats::LocatedStops& stops, std::span<const std::size_t> indices) {
  std::vector<std::string> names;
  for (const std::size_t index : indices.first(std::min(indices.size(), max_listed))) {
    names.push_back(stops.names[index]);
  }
  if (indices.size() > max_listed) {
    names.push_back(support::format_text("{} more", indices.size() - max_listed));
  }
  return support::join_strings(names, ", ");
}

std::string format_cell(const ElevationModel& model, Voxel cell) {
  std::string indices = support::format_text("row {}, column {}", cell.row, cell.column);
  if (model.is_volume()) indices = support::format_text("slice {}, {}", cell.slice, indices);
  if (!model.metadata().georeference) return indices;
  const formats::MapPoint center = model.get_center({cell.row, cell.column});
  return support::format_text("{:.8g}, {:.8g} ({})", center.x, center.y, indices);
}

void print_route(const TerrainResult& result, const formats::RouteProfile& route) {
  const ElevationModel& model = result.model;
  if (result.slack) {
    const std::string band = result.format_band(result.wide_band);
    if (const std::optional<double> without = result.slack->length_without) {
      const double saved = *without - route.length;
      app::print_line("slack    {} saves {} of {} ({:.0f}%)", band, model.format_length(saved),
                      model.format_length(*without), saved != 0 ? 100 * saved / *without : 0);
    } else {
      app::print_line("slack    {}; there is no route without it", band);
    }
  }
  app::print_line("route    {}, climbing {}{}{}", model.format_length(route.length),
                  model.format_elevation(model.to_height(route.climb)),
                  result.has_grades
                      ? support::format_text(", steepest grade {:.1f}%", 100 * route.steepest_grade)
                      : "",
                  route.shortest ? "" : " (the order may not be optimal)");
  app::print_line("order    {}{}", format_names(result.stops, route.order),
                  result.is_route_closed ? ", " + result.stops.names[0] : "");
  for (const auto& [label, index] :
       {std::pair("lowest", route.lowest), {"highest", route.highest}}) {
    const Voxel cell(route.cells[index]);
    app::print_line("{:<8} {} after {}, at {}", label,
                    model.format_elevation(model.to_elevation(model.get_stored(cell))),
                    model.format_length(route.distances[index]), format_cell(model, cell));
  }
}

void print_groups(const formats::LocatedStops& stops, const Unreachable& finding) {
  const auto& groups = finding.groups();
  for (std::size_t group = 0; group < std::min(groups.size(), max_listed); ++group) {
    app::print_line("group {}: {}", group + 1, format_names(stops, groups[group]));
  }
  const auto is_long = [](const auto& list) { return list.size() > max_listed; };
  if (is_long(groups) || std::ranges::any_of(groups, is_long)) {
    app::print_line("--json lists them all.");
  }
}

}  // namespace

void print_result(const TerrainResult& result, bool as_json) {
  if (as_json) return app::print_json(make_result_json(result));
  const ElevationModel& model = result.model;
  if (result.pass) {
    app::print_line("level    {}: cells at or {} it connect the {}, with {} neighbors",
                    model.format_elevation(model.to_elevation(result.pass->level)),
                    result.pass->limit == Limit::high ? "below" : "above",
                    result.across ? "two faces" : "stops", result.neighbor_count);
    app::print_line("pass     {}", format_cell(model, result.pass->cell));
  } else {
    app::print_line("band     {}, width {}", model.format_range(result.band),
                    model.format_elevation(model.to_height(result.band.width())));
  }
  if (result.route) print_route(result, *result.route);
}

void print_no_connection(const TerrainResult& result, const Unreachable& finding,
                         bool is_bottleneck, std::string_view cause, bool as_json) {
  if (as_json) {
    app::Json json = is_bottleneck
                         ? app::Json{{"level", nullptr}, {"cell", nullptr}}
                         : app::Json{{"low", nullptr}, {"high", nullptr}, {"width", nullptr}};
    json["groups"] = make_groups_json(result.stops, finding);
    return app::print_json(json);
  }
  if (result.across)
    return app::print_line("No level connects the faces: {} separate them.", cause);
  app::print_line("No {} connects the stops: {} separate them into {} groups.",
                  is_bottleneck ? "level" : "band", cause, finding.groups().size());
  print_groups(result.stops, finding);
}

void print_no_route(const TerrainResult& result, const Unreachable& finding, double max_grade,
                    bool as_json) {
  if (as_json) {
    app::Json json = make_result_json(result);
    json["route"] = nullptr;
    json["groups"] = make_groups_json(result.stops, finding);
    return app::print_json(json);
  }
  print_result(result, false);
  const auto& groups = finding.groups();
  app::print_line(
      "No route from {} to {} has grades of at most {:g}% and stays {}{}; --slack widens that.",
      result.stops.names[groups[0][0]], result.stops.names[groups[1][0]], 100 * max_grade,
      result.pass ? "at elevations " : "within ", result.format_band(result.wide_band));
  print_groups(result.stops, finding);
}

}  // namespace gridreach::cli::commands
