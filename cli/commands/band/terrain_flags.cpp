#include <utility>

#include "commands/band/terrain_command.hpp"
#include "commands/grid_input.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// With `allows_percent`, "12%" is 0.12.
app::Target make_non_negative_target(std::optional<double>& value, bool allows_percent = false) {
  return app::Target([&value, allows_percent](const std::string& text) {
    const bool is_percent = allows_percent && text.ends_with('%');
    double number = 0;
    app::Target(&number).take(text.substr(0, text.size() - (is_percent ? 1 : 0)));
    if (number < 0) support::fail("must not be negative; got {}", text);
    value = is_percent ? number / 100 : number;
  });
}

}  // namespace

std::vector<app::Flag> TerrainCommand::make_route_flags() {
  return {
      {.name = "--plan",
       .help = "Plan the route and print its figures. Each flag below implies it.",
       .into = &has_plan_flag_},
      {.name = "--slack",
       .value = "HEIGHT",
       .help = "Let the route go this much lower and higher, and show what that saves.",
       .into = make_non_negative_target(slack_)},
      {.name = "--climb-weight",
       .value = "WEIGHT",
       .help = "Minimize the length plus WEIGHT times the climb; 0 gives the shortest route. The "
               "default avoids climbs that cost at most 0.1% of the length.",
       .into = make_non_negative_target(route_options_.climb_weight)},
      {.name = "--max-grade",
       .value = "GRADE",
       .help = "Limit each step's rise or fall over its length, such as 0.12 or 12%.",
       .into = make_non_negative_target(route_options_.max_grade, true)},
      {.name = "--one-way", .help = "End the route at its last stop.", .into = &is_one_way_},
      {.name = "--keep-order",
       .help = "Visit the stops in the given order.",
       .into = &route_options_.keep_order},
      {.name = "--route",
       .value = "OUT",
       .help = "Write the route and the stops: .geojson, .gpx or .gpkg.",
       .into = &route_path_,
       .path = app::Path::output},
  };
}

std::string_view TerrainCommand::find_route_flag() const {
  for (const auto& [name, is_given] : {std::pair("--plan", has_plan_flag_),
                                       {"--slack", slack_.has_value()},
                                       {"--climb-weight", route_options_.climb_weight.has_value()},
                                       {"--max-grade", route_options_.max_grade.has_value()},
                                       {"--one-way", is_one_way_},
                                       {"--keep-order", route_options_.keep_order},
                                       {"--route", route_path_.has_value()}}) {
    if (is_given) return name;
  }
  return {};
}

std::vector<app::Flag> TerrainCommand::make_flags(std::string_view grid_name,
                                                  std::vector<app::Flag> own_flags) {
  std::vector<app::Flag> flags{
      {.name = grid_name,
       .help = "An elevation model or a volume: any raster that GDAL reads, a TIFF stack, NIfTI, "
               "NRRD, a .npy file, a text grid, or a town of the postman puzzle.",
       .into = &path_,
       .path = app::Path::input,
       .required = true}};
  flags.append_range(stop_input_.get_flags());
  flags.append_range(std::move(own_flags));
  flags.append_range(std::vector<app::Flag>{
      {.name = "--connectivity",
       .value = "N",
       .help = "4 or 8 neighbors in 2D; 6, 18 or 26 in 3D. By default, all.",
       .into = &connectivity_,
       .choices = {"4", "8", "6", "18", "26", "1", "2", "3"}},
      {.name = "--avoid",
       .value = "FILE",
       .help = "Obstacles: the nonzero cells of a raster on the same grid, or the cells that the "
               "polygons and lines of a vector file touch.",
       .into = &avoid_path_,
       .path = app::Path::input},
      {.name = "--bbox",
       .value = "XMIN,YMIN,XMAX,YMAX",
       .help = "Use only the cells in this box, given in the model's CRS or in that of --crs.",
       .into = &box_},
      {.name = "--mask",
       .value = "OUT",
       .help = "Write 1 for the connected cells and 0 elsewhere: .tif or .npy.",
       .into = &mask_path_,
       .path = app::Path::output},
      {.name = "--picture",
       .value = "OUT",
       .help =
           "Draw the answer on a relief map, with the route and its profile: .png, .jpg or .webp.",
       .into = &image_path_,
       .path = app::Path::output}});
  flags.append_range(make_route_flags());
  flags.push_back({.name = "--vertical-unit",
                   .value = "UNIT",
                   .help = "The unit of the elevations, instead of the file's own.",
                   .into = &vertical_unit_,
                   .choices = {"m", "ft", "us-ft", "dm", "cm", "mm", "km"}});
  flags.append_range(cell_size_flags_.get_flags());
  flags.append_range(make_read_flags(read_options_));
  return flags;
}

}  // namespace gridreach::cli::commands
