#include "commands/band/model_input.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string_view>
#include <utility>

#include "commands/cell_sizes.hpp"
#include "commands/grid_input.hpp"
#include "formats/text/puzzles.hpp"
#include "modules/api/geo_module.hpp"
#include "modules/api/grid_formats.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

class TownReader : public formats::GridReader {
 public:
  TownReader(Grid cells, const std::string& name, const std::optional<std::string>& nodata)
      : cells_(std::move(cells)) {
    metadata_ = {.name = name, .shape = cells_.shape(), .dtype = cells_.dtype()};
    metadata_.nodata = nodata.and_then(support::parse_number);
    metadata_.is_nodata_overridden = true;
  }

  Slab read(std::int64_t first, std::int64_t slice_count,
            formats::SlabBuffer& /*buffer*/) override {
    return {cells_.view().slice(0, first, slice_count)};
  }

 private:
  Grid cells_;
};

std::array<double, 4> parse_box(const std::string& text) {
  const std::vector<std::string_view> parts = support::split_text(text, ',');
  std::array<double, 4> box{};
  bool is_valid = parts.size() == box.size();
  for (std::size_t index = 0; is_valid && index < box.size(); ++index) {
    const std::optional<Value> number =
        support::parse_number(support::trim_whitespace(parts[index]));
    box[index] = number.value_or(0).to_double();
    is_valid = number && std::isfinite(box[index]);
  }
  if (!is_valid || box[0] >= box[2] || box[1] >= box[3]) {
    support::fail(
        "--bbox: expected XMIN,YMIN,XMAX,YMAX with each minimum below its maximum; got {}",
        support::quote_excerpt(text));
  }
  return box;
}

}  // namespace

ModelSource open_model(const std::string& path, const formats::ReadOptions& options,
                       app::Context& context) {
  std::error_code error;
  if (path != "-" &&
      (std::filesystem::is_directory(path, error) || !std::filesystem::exists(path, error))) {
    return {open_input(path, options, context)};
  }
  const support::InputFile file(path);
  if (!formats::looks_like_town(file.bytes())) return {open_input(file, options, context)};
  auto [cells, stops] = formats::parse_town(file.bytes(), file.name());
  return {std::make_unique<TownReader>(std::move(cells), file.name(), options.nodata),
          std::move(stops)};
}

std::unique_ptr<formats::GridReader> open_obstacles(const std::string& path,
                                                    const formats::GridMetadata& model,
                                                    app::Context& context) {
  constexpr std::array<std::string_view, 10> vector_extensions{
      ".geojson", ".json", ".gpkg", ".shp", ".kml", ".kmz", ".fgb", ".gml", ".gpx", ".zip"};
  if (!std::ranges::contains(vector_extensions, support::get_extension(path))) {
    auto reader = open_input(path, {}, context);
    check_same_grid(model, reader->metadata());
    if (reader->metadata().notation != formats::Notation::numbers) {
      support::fail("{}: --avoid needs numbers, with 0 for a free cell", path);
    }
    return reader;
  }
  if (!model.georeference) {
    support::fail("{}: has no map coordinates, so --avoid needs a raster", model.name);
  }
  return api::get_geo_module().rasterize_features(support::InputFile(path), *model.georeference,
                                                  model.shape);
}

formats::CellBox locate_box(const std::string& text, const std::optional<std::string>& crs,
                            const formats::ElevationModel& model) {
  const auto [x_min, y_min, x_max, y_max] = parse_box(text);
  // Sides may bend in another CRS, so each is sampled.
  constexpr int segment_count = 32;
  std::vector<formats::MapPoint> outline;
  for (int index = 0; index <= segment_count; ++index) {
    const double x = std::lerp(x_min, x_max, 1.0 * index / segment_count);
    const double y = std::lerp(y_min, y_max, 1.0 * index / segment_count);
    outline.insert(outline.end(), {{x, y_min}, {x, y_max}, {x_min, y}, {x_max, y}});
  }
  if (crs && !model.get_crs().empty()) {
    api::get_geo_module().transform(outline, *crs, model.get_crs());
  }
  std::erase_if(outline, [](formats::MapPoint point) { return !std::isfinite(point.x + point.y); });

  const auto georeference = model.metadata().georeference.value_or(formats::Georeference());
  // Longitudes run from -180 to 180 in some models, and from 0 to 360 in others.
  for (const double shift : {0.0, 360.0, -360.0}) {
    if (outline.empty() || (shift != 0 && !georeference.geographic)) break;
    std::vector<formats::Position> positions;
    positions.reserve(outline.size());
    for (const auto [x, y] : outline) positions.push_back(georeference.to_grid({x + shift, y}));
    const auto [top, bottom] = std::ranges::minmax(positions, {}, &formats::Position::row);
    const auto [left, right] = std::ranges::minmax(positions, {}, &formats::Position::column);
    constexpr double tolerance = 1e-6;
    const auto round_down = [](double position) {
      return static_cast<std::int64_t>(
          std::floor(std::clamp(position + tolerance, -0x1p40, 0x1p40)));
    };
    const formats::CellBox box =
        model.domain.intersect({round_down(top.row), -round_down(-bottom.row),
                                round_down(left.column), -round_down(-right.column)});
    if (box.height() > 0 && box.width() > 0) return box;
  }
  support::fail("--bbox: {} lies outside {}; it is in the model's CRS, or in that of --crs",
                support::quote_excerpt(text), model.metadata().name);
}

void check_sentinel(const formats::ElevationModel& model, const Value& stored) {
  const formats::GridMetadata& metadata = model.metadata();
  if (metadata.nodata || metadata.is_nodata_overridden) return;
  constexpr std::array<double, 5> sentinels{-32768, -32767, -9999, 32767, 65535};
  const Value value = model.to_file_value(stored);
  if (!std::ranges::contains(sentinels, value.to_double()) && std::abs(value.to_double()) <= 1e30) {
    return;
  }
  const std::string text = support::format_number(value, metadata.dtype);
  support::fail(
      "{}: the answer includes cells of {}, a usual marker of missing cells, but the file declares "
      "no nodata value; pass --nodata {} to exclude them, or --nodata none if they are real",
      metadata.name, text, text);
}

}  // namespace gridreach::cli::commands
