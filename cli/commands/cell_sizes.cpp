#include "commands/cell_sizes.hpp"

#include <algorithm>
#include <cmath>

#include "modules/api/geo_module.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// Whether `points`, in the map coordinates of `other`, lie within half a cell of `positions`.
bool are_aligned(const std::vector<formats::Position>& positions,
                 const std::vector<formats::MapPoint>& points, const formats::Georeference& other) {
  return std::ranges::equal(positions, points, [&](const auto& expected, const auto& point) {
    const formats::Position actual = other.to_grid(point);
    return std::hypot(actual.row - expected.row, actual.column - expected.column) < 0.5;
  });
}

}  // namespace

std::string CellSizes::describe_unit() const {
  if (is_geodesic) return unit + " on the ground";
  if (unit == "unknown") return "an unknown unit";
  return unit == "cell" || unit == "map unit" || unit == "degree" ? unit + "s" : unit;
}

std::vector<app::Flag> CellSizeFlags::get_flags() {
  const auto parse_spacing = [this](const std::string& text) {
    const std::size_t unit_start = text.find_last_of("0123456789.,") + 1;
    unit_ = support::trim_whitespace(std::string_view(text).substr(unit_start));
    const std::string numbers = unit_start > 0 ? text.substr(0, unit_start) : text;
    for (const std::string_view size : support::split_text(numbers, ',')) {
      app::Target(&sizes_.emplace_back()).take(std::string(size));
    }
  };
  return {{.name = "--spacing",
           .value = "Z,Y,X",
           .help = "A cell's size on each axis, or one size for all, instead of the file's own. A "
                   "unit may follow, as in 2,0.5,0.5um.",
           .into = app::Target(parse_spacing)},
          {.name = "--planar",
           .help = "Measure on the map, even where its scale is over 2% from the ground's.",
           .into = &is_planar_}};
}

CellSizes CellSizeFlags::compute_sizes(const formats::GridMetadata& metadata) const {
  const int first_axis = metadata.has_batch_axis() ? 1 : 0;
  const int axis_count = metadata.shape.size() - first_axis;
  std::vector<std::vector<double>> sizes = sizes_;
  std::string unit = unit_;
  if (sizes.size() == 1) sizes.resize(static_cast<std::size_t>(axis_count), sizes_[0]);
  if (sizes.empty() && metadata.georeference && axis_count == 2) {
    auto [spacing, map_unit, is_geodesic] = api::get_geo_module().compute_spacing(
        *metadata.georeference, {metadata.shape[first_axis], metadata.shape[first_axis + 1]},
        is_planar_);
    return {std::move(spacing), std::move(map_unit), is_geodesic};
  }
  if (sizes.empty()) {
    if (metadata.voxel_size.empty()) return {};
    for (std::size_t axis = first_axis; axis < metadata.voxel_size.size(); ++axis) {
      sizes.push_back({metadata.voxel_size[axis]});
    }
    unit = metadata.voxel_unit;
  }
  return {.spacing = sizes, .unit = unit.empty() ? "unknown" : unit};
}

void check_same_grid(const formats::GridMetadata& grid, const formats::GridMetadata& other) {
  const auto reject_extent = [&] {
    support::fail("{}: must have the shape and extent of {}", other.name, grid.name);
  };
  if (other.shape != grid.shape) reject_extent();
  if (!grid.georeference || !other.georeference) return;
  const int axis_count = grid.shape.size();
  const auto height = static_cast<double>(grid.shape[axis_count - 2]);
  const auto width = static_cast<double>(grid.shape[axis_count - 1]);
  const auto to_map = [&](const std::vector<formats::Position>& positions) {
    std::vector<formats::MapPoint> points;
    points.reserve(positions.size());
    for (const auto& position : positions) points.push_back(grid.georeference->to_map(position));
    return points;
  };

  // Two CRS texts are equivalent here if they put the cells in the same locations. The corners of a
  // world map may have no location, so these positions are further inside.
  const std::string &crs = grid.georeference->crs, &other_crs = other.georeference->crs;
  if (!crs.empty() && !other_crs.empty() && crs != other_crs) {
    const std::vector<formats::Position> inside{
        {height / 4, width / 2}, {height / 2, width / 4}, {height * 0.75, width * 0.75}};
    std::vector<formats::MapPoint> points = to_map(inside);
    api::get_geo_module().transform(points, crs, other_crs);
    if (!are_aligned(inside, points, *grid.georeference)) {
      support::fail("{}: has another CRS than {}; reproject it onto that grid", other.name,
                    grid.name);
    }
  }
  const std::vector<formats::Position> corners{{0, 0}, {0, width}, {height, width}};
  if (!are_aligned(corners, to_map(corners), *other.georeference)) reject_extent();
}

}  // namespace gridreach::cli::commands
