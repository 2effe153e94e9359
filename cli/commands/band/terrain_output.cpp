#include "commands/band/terrain_output.hpp"

#include <algorithm>
#include <vector>

#include "modules/api/geo_module.hpp"
#include "modules/api/grid_formats.hpp"

namespace gridreach::cli::commands {
namespace {

constexpr std::size_t stops_layer = 0;
constexpr std::size_t route_layer = 1;

std::vector<formats::LayerDefinition> define_layers() {
  using enum formats::FieldType;
  return {
      {"stops",
       formats::GeometryType::point,
       {{"name", text}, {"visit", integer}, {"altitude", real}, {"distance", real}}},
      {"route",
       formats::GeometryType::line,
       {{"name", text},
        {"length", real},
        {"climb", real},
        {"low", real},
        {"high", real},
        {"steepest_grade", real}}},
  };
}

}  // namespace

RouteWriter::RouteWriter(support::OutputFile& file, const formats::ElevationModel& model,
                         std::optional<double> height_scale)
    : features_(api::get_geo_module().create_features(file, model.get_crs(), define_layers())),
      height_scale_(height_scale) {}

void RouteWriter::write(const formats::TerrainResult& result, const formats::RouteProfile& route) {
  const formats::ElevationModel& model = result.model;
  const auto add_vertex = [&](formats::Feature& feature, std::size_t index) {
    feature.points.push_back(model.get_center(route.cells[index]));
    if (height_scale_) feature.heights.push_back(route.elevations[index] * *height_scale_);
  };
  for (std::size_t visit = 0; visit < route.order.size(); ++visit) {
    const std::size_t index = route.arrivals[visit];
    formats::Feature stop{
        .values = {result.stops.names[route.order[visit]], static_cast<std::int64_t>(visit + 1),
                   model.to_elevation(model.get_stored(Voxel(route.cells[index]))).to_double(),
                   route.distances[index]}};
    add_vertex(stop, index);
    features_->add(stops_layer, stop);
  }

  const Band band = result.close_band(result.wide_band);
  formats::Feature line{
      .values = {"Route", route.length, model.to_height(route.climb).to_double(),
                 model.to_elevation(band.low).to_double(),
                 model.to_elevation(band.high).to_double(),
                 result.has_grades ? formats::FieldValue(route.steepest_grade) : std::monostate()}};
  for (std::size_t index = 0; index < route.cells.size(); ++index) add_vertex(line, index);
  if (route.cells.size() == 1) add_vertex(line, 0);  // A line needs two vertices.
  features_->add(route_layer, line);
  features_->finish();
}

void write_mask(support::OutputFile& file, const formats::ElevationModel& model, const Grid& region,
                int threads) {
  const formats::GridMetadata& source = model.metadata();
  const formats::CellBox &domain = model.domain, &window = model.window();
  formats::GridMetadata metadata{
      .shape = model.is_volume() ? source.shape : Shape{domain.height(), domain.width()},
      .axes = source.axes,
      .voxel_size = source.voxel_size,
      .voxel_unit = source.voxel_unit,
      .georeference = source.georeference};
  if (metadata.shape == source.shape) {
    metadata.orientation = source.orientation;
    metadata.ground_control_points = source.ground_control_points;
    metadata.ground_control_crs = source.ground_control_crs;
  } else if (metadata.georeference) {
    const formats::MapPoint corner = metadata.georeference->to_map(
        {static_cast<double>(domain.top), static_cast<double>(domain.left)});
    metadata.georeference->transform[0] = corner.x;
    metadata.georeference->transform[3] = corner.y;
  }

  const std::unique_ptr<formats::GridWriter> writer = api::create_grid(file, metadata, threads);
  const AnyGridView cells = region.as<std::uint8_t>();
  if (window == domain) writer->write({cells});
  for (std::int64_t top = domain.top; window != domain && top < domain.bottom;
       top += formats::tiff_tile_size) {
    const formats::CellBox strip{top, std::min(top + formats::tiff_tile_size, domain.bottom),
                                 domain.left, domain.right};
    const Shape shape{strip.height(), strip.width()};
    Grid rows = Grid::zeros(DType::uint8, shape, row_major(shape));
    if (const formats::CellBox common = strip.intersect(window); common.height() > 0) {
      copy(cells.slice(0, common.top - window.top, common.height()),
           rows.span()
               .slice(0, common.top - top, common.height())
               .slice(1, window.left - domain.left, window.width()));
    }
    writer->write({rows});
  }
  writer->finish();
}

}  // namespace gridreach::cli::commands
