#include "commands/band/terrain_command.hpp"

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "commands/band/model_input.hpp"
#include "commands/band/report.hpp"
#include "gridreach/axes.hpp"
#include "modules/api/geo_module.hpp"
#include "modules/api/image_module.hpp"
#include "render/relief/relief_image.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// The canvas, the shaded relief, fonts and the encoder.
constexpr std::int64_t image_bytes = 40 << 20;
/// GDAL's vector drivers and PROJ's database.
constexpr std::int64_t route_file_bytes = 16 << 20;

/// The value in `region` that is farthest from a bottleneck's level.
Value find_open_end(const AnyGridView& cells, const Grid& region, Limit limit) {
  return dispatch(cells.dtype, [&]<class T>(T) {
    const GridView<T> values = cells.as<T>();
    const GridView<std::uint8_t> is_inside = region.as<std::uint8_t>();
    const bool is_volume = cells.shape.size() == 3;
    T min = std::numeric_limits<T>::max();
    T max = std::numeric_limits<T>::lowest();
    for (std::int64_t i = 0; i < cells.shape[0]; ++i) {
      for (std::int64_t j = 0; j < cells.shape[1]; ++j) {
        for (std::int64_t k = 0; k < (is_volume ? cells.shape[2] : 1); ++k) {
          if (is_inside(i, j, k) == 0) continue;
          min = std::min(min, values(i, j, k));
          max = std::max(max, values(i, j, k));
        }
      }
    }
    return Value(limit == Limit::high ? min : max);
  });
}

}  // namespace

app::Exit TerrainCommand::run(app::Context& context) {
  const auto add_output = [&](const std::optional<std::string>& path,
                              const std::vector<std::string>& extensions) {
    return path ? &context.outputs.add(*path, extensions) : nullptr;
  };
  const OutputFiles files{add_output(route_path_, {".geojson", ".gpx", ".gpkg"}),
                          add_output(mask_path_, {".tif", ".tiff", ".npy"}),
                          add_output(image_path_, api::get_image_extensions())};

  const ModelSource source = open_model(path_, read_options_, context);
  formats::ElevationModel model(source.reader->metadata(), vertical_unit_);
  const formats::GridMetadata& metadata = model.metadata();
  const int axis_count = metadata.shape.size();
  is_town_ = !source.town_stops.empty();
  formats::LocatedStops stops;
  formats::TerrainResult result{.model = model,
                                .stops = stops,
                                .neighbor_count = count_neighbors(
                                    connectivity_ == 0 ? axis_count : connectivity_, axis_count),
                                .across = find_face_axis(metadata),
                                .is_route_closed = route_options_.closed = !is_one_way_};
  check_flags(result);
  if (box_) model.domain = locate_box(*box_, stop_input_.get_crs(), model);
  if (!result.across) stops = stop_input_.locate(model, source.town_stops, read_options_.text);

  const bool needs_route = !find_route_flag().empty() || (image_path_ && !result.across);
  std::optional<RouteWriter> route_writer;
  if (needs_route || image_path_) route_writer = resolve_units(model, result, files.route, context);
  std::unique_ptr<formats::GridReader> obstacles;
  if (avoid_path_) {
    obstacles = open_obstacles(*avoid_path_, metadata, context);
  }
  // Loaded now, modules count as memory in use.
  if (image_path_) api::get_image_module();
  if (mask_path_ && files.mask->extension() != ".npy") api::get_geo_module();
  const std::int64_t output_bytes =
      (image_path_ ? image_bytes : 0) + (route_path_ ? route_file_bytes : 0) +
      (mask_path_ ? 4 * formats::tiff_tile_size * model.domain.width() : 0);

  ModelWindow window(model, *source.reader,
                     {connectivity_, stops.cells, obstacles.get(), needs_route, output_bytes},
                     context);
  for (std::size_t index = 0; index < stops.cells.size(); ++index) {
    if (!window.is_obstacle(stops.cells[index])) continue;
    support::fail("{} lies on an obstacle of --avoid", stop_input_.describe(index));
  }
  stop_input_.check_data(model, stops);

  bool has_band = false;
  try {
    search(window, result);
    has_band = true;
    const std::vector<Value> answers = result.pass ? std::vector{result.pass->level}
                                                   : std::vector{result.band.low, result.band.high};
    for (const Value& answer : answers) check_sentinel(model, answer);
    model.choose_decimals(result.pass ? result.pass->cell : stops.cells[0], answers);
    result.wide_band = slack_ ? model.widen_band(result.band, *slack_) : result.band;
    if (needs_route) plan_route(window, result);
    write_region(window, result, files, context.threads);
  } catch (const Unreachable& finding) {
    if (has_band) {
      print_no_route(result, finding, route_options_.max_grade.value_or(0), context.json);
    } else {
      const std::string cause = support::format_text(
          "{}cells without data{}", avoid_path_ ? "obstacles or " : "", box_ ? " in --bbox" : "");
      print_no_connection(result, finding, is_bottleneck_, cause, context.json);
    }
    return app::Exit::finding;
  } catch (const MemoryLimitExceeded& error) {
    window.reject_for_memory(error.required_bytes());
  }
  if (route_writer && result.route) route_writer->write(result, *result.route);
  context.outputs.commit();
  print_result(result, context.json);
  return app::Exit::success;
}

void TerrainCommand::check_flags(const formats::TerrainResult& result) const {
  const std::string_view route_flag = find_route_flag();
  if (result.across && stop_input_.is_given()) {
    support::fail("--across replaces the stops; give one or the other");
  }
  if (result.across && !route_flag.empty()) {
    support::fail("{} is for a route, which needs stops instead of --across", route_flag);
  }
  if (!result.model.is_volume()) return;
  for (const auto& [name, is_given] : {std::pair(route_flag, !route_flag.empty()),
                                       {"--picture", image_path_.has_value()},
                                       {"--avoid", avoid_path_.has_value()},
                                       {"--bbox", box_.has_value()}}) {
    if (!is_given) continue;
    support::fail("{} needs a grid with 2 axes, but {} has 3; --select z=INDEX reads one slice",
                  name, result.model.metadata().name);
  }
}

/// Unnamed elevations are meters, except under a CRS in another unit, where they may be in either.
std::optional<RouteWriter> TerrainCommand::resolve_units(formats::ElevationModel& model,
                                                         formats::TerrainResult& result,
                                                         support::OutputFile* route_file,
                                                         const app::Context& context) {
  CellSizes sizes = cell_size_flags_.compute_sizes(model.metadata());
  sizes.is_geodesic = false;
  model.length_unit = sizes.unit == "unknown" ? "units" : sizes.describe_unit();
  route_options_.spacing = model.spacing = sizes.spacing;

  const double crs_unit =
      model.get_crs().empty() ? 1 : api::get_geo_module().get_height_unit(model.get_crs());
  const std::optional<double> unit = model.get_meters_per_unit();
  route_options_.vertical_scale =
      model.metadata().scale * (sizes.unit == "m" ? unit.value_or(1) : 1);
  result.has_grades = unit || crs_unit == 1;

  const std::string extension = route_file != nullptr ? route_file->extension() : "";
  const std::string ambiguity = support::format_text(
      "{}: has a CRS that is not in meters and names no unit for its elevations; pass "
      "--vertical-unit m, ft or us-ft",
      model.metadata().name);
  if (!result.has_grades &&
      (extension == ".gpx" || route_options_.max_grade || route_options_.climb_weight > 0)) {
    support::fail("{}", ambiguity);
  }
  if (route_file == nullptr) return std::nullopt;
  if (extension == ".gpkg") {
    return RouteWriter(*route_file, model, unit.value_or(crs_unit) / crs_unit);
  }
  if (result.has_grades) return RouteWriter(*route_file, model, unit.value_or(1));
  context.print_note(ambiguity + " for heights in the route");
  return RouteWriter(*route_file, model, std::nullopt);
}

void TerrainCommand::plan_route(ModelWindow& window, formats::TerrainResult& result) const {
  const bool is_widened = result.wide_band != result.band;
  std::optional<Route> best;
  try {
    best = window.plan_route(result.band, route_options_);
  } catch (const Unreachable&) {
    if (!is_widened) throw;
  }
  if (slack_) result.slack = {*slack_, best ? std::optional(best->length) : std::nullopt};
  if (is_widened) {
    // With many stops the order is a heuristic's, so a wider band could give a worse route.
    const double weight = route_options_.climb_weight.value_or(0) * route_options_.vertical_scale;
    const auto get_cost = [&](const Route& route) { return route.length + weight * route.climb; };
    Route wider = window.plan_route(result.wide_band, route_options_);
    if (!best || get_cost(wider) < get_cost(*best)) best = std::move(wider);
  }
  if (best) result.route.emplace(result.model, std::move(*best));
}

void TerrainCommand::write_region(ModelWindow& window, const formats::TerrainResult& result,
                                  const OutputFiles& files, int threads) const {
  const formats::GridMetadata& metadata = result.model.metadata();
  // An undeclared void on a bottleneck's open side connects freely, and its level does not show it.
  const bool may_cross_void = result.pass && !metadata.nodata && !metadata.is_nodata_overridden;
  if (files.mask == nullptr && files.image == nullptr && !may_cross_void) return;

  if (files.image != nullptr) window.include_box(render::find_drawn_cells(result));
  const Grid region = result.across ? find_spanning_regions(window.cells(), {*result.across},
                                                            result.wide_band, window.options())
                                    : window.find_region(result.wide_band, files.mask != nullptr);
  if (may_cross_void && result.pass) {
    check_sentinel(result.model, find_open_end(window.cells(), region, result.pass->limit));
  }
  if (files.mask != nullptr) write_mask(*files.mask, result.model, region, threads);
  if (files.image == nullptr) return;
  const AnyGridView& avoid = window.options().avoid;
  const render::Scene scene{result, region.as<bool>(), avoid ? avoid.as<bool>() : GridView<bool>{},
                            !is_town_};
  api::write_image(*files.image, render::draw_relief_image(scene)->pixels());
}

}  // namespace gridreach::cli::commands
