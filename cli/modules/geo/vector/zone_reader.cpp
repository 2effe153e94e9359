#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "modules/geo/gdal_geo.hpp"
#include "modules/geo/vector/rasterizer.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

OGRLayerH select_layer(GDALDatasetH dataset, const std::optional<std::string>& layer_name,
                       const std::string& path) {
  std::vector<std::string> names;
  for (int index = 0; index < GDALDatasetGetLayerCount(dataset); ++index) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset, index);
    if (OGR_L_GetGeomType(layer) == wkbNone) continue;
    if (names.emplace_back(OGR_L_GetName(layer)) == layer_name) return layer;
  }
  if (names.empty()) support::fail("{}: has no polygons", path);
  if (layer_name || names.size() > 1) {
    support::fail("{}: name the layer {} with --zone-layer", path, support::format_choices(names));
  }
  return GDALDatasetGetLayerByName(dataset, names[0].c_str());
}

int find_field(OGRLayerH layer, const std::string& name, const std::string& path) {
  OGRFeatureDefnH definition = OGR_L_GetLayerDefn(layer);
  const int field = OGR_FD_GetFieldIndex(definition, name.c_str());
  if (field >= 0) return field;
  std::vector<std::string> names;
  names.reserve(OGR_FD_GetFieldCount(definition));
  for (int index = 0; index < OGR_FD_GetFieldCount(definition); ++index) {
    names.emplace_back(OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(definition, index)));
  }
  support::fail("--zone-field: {} has no field {}{}{}", path, support::quote_excerpt(name),
                names.empty() ? "" : "; use ", support::format_choices(names));
}

formats::FieldType get_field_type(OGRLayerH layer, int field) {
  const OGRFieldType type = OGR_Fld_GetType(OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(layer), field));
  if (type == OFTInteger || type == OFTInteger64) return formats::FieldType::integer;
  return type == OFTReal ? formats::FieldType::real : formats::FieldType::text;
}

formats::FieldValue get_field_value(OGRFeatureH feature, int field, formats::FieldType type) {
  if (type == formats::FieldType::text) return OGR_F_GetFieldAsString(feature, field);
  if (type == formats::FieldType::real) return OGR_F_GetFieldAsDouble(feature, field);
  return static_cast<std::int64_t>(OGR_F_GetFieldAsInteger64(feature, field));
}

/// The cells of a grid under the bounding boxes of some geometries, or nothing if there are none.
std::optional<Zone> find_bounding_box(const std::vector<Geometry>& geometries,
                                      const formats::Georeference& georeference,
                                      const Shape& shape) {
  const std::array lengths{static_cast<double>(shape[0]), static_cast<double>(shape[1])};
  std::array<double, 2> low = lengths, high{};
  for (const Geometry& geometry : geometries) {
    OGREnvelope bounds;
    OGR_G_GetEnvelope(geometry.get(), &bounds);
    for (const double shift : get_longitude_shifts(georeference)) {
      const auto to_grid = [&](double x, double y) { return georeference.to_grid({x + shift, y}); };
      const std::array corners{to_grid(bounds.MinX, bounds.MinY), to_grid(bounds.MinX, bounds.MaxY),
                               to_grid(bounds.MaxX, bounds.MinY),
                               to_grid(bounds.MaxX, bounds.MaxY)};
      const auto [top, bottom] = std::ranges::minmax(corners, {}, &formats::Position::row);
      const auto [left, right] = std::ranges::minmax(corners, {}, &formats::Position::column);
      if (!(top.row < lengths[0] && bottom.row > 0 && left.column < lengths[1] &&
            right.column > 0)) {
        continue;
      }
      low = {std::min(low[0], top.row), std::min(low[1], left.column)};
      high = {std::max(high[0], bottom.row), std::max(high[1], right.column)};
    }
  }
  if (low[0] >= high[0] || low[1] >= high[1]) return std::nullopt;
  const auto get_first = [&](int axis) {
    return static_cast<std::int64_t>(std::max(low[axis], 0.0));
  };
  const auto get_length = [&](int axis) {
    return static_cast<std::int64_t>(std::ceil(std::min(high[axis], lengths[axis]))) -
           get_first(axis);
  };
  return Zone{get_first(0), get_first(1), {get_length(0), get_length(1)}};
}

std::string format_id(const formats::FieldValue& id) {
  if (const auto* text = std::get_if<std::string>(&id)) return support::quote_excerpt(*text);
  if (const auto* real = std::get_if<double>(&id)) return support::format_text("{}", *real);
  return support::format_text("{}", std::get<std::int64_t>(id));
}

}  // namespace

std::optional<formats::ZoneLayer> GdalGeo::read_zones(const std::string& path,
                                                      const std::optional<std::string>& layer_name,
                                                      const std::optional<std::string>& field_name,
                                                      const formats::GridMetadata& grid) {
  const ErrorTrap trap(path + ": cannot read the zones");
  const Dataset dataset(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
  if (dataset == nullptr || GDALDatasetGetLayerCount(dataset.get()) == 0) return std::nullopt;
  OGRLayerH layer = select_layer(dataset.get(), layer_name, path);
  if (!grid.georeference) {
    support::fail("{}: has no map coordinates for the polygons of {}", grid.name, path);
  }
  const formats::Georeference& georeference = *grid.georeference;
  OGRSpatialReferenceH crs = OGR_L_GetSpatialRef(layer);
  // GeoPackage stores a missing CRS as an "Undefined" one.
  const bool has_crs =
      crs != nullptr && !support::to_lower_case(to_wkt(crs)).contains("[\"undefined");
  if (!has_crs && !georeference.crs.empty()) {
    support::fail("{}: has no CRS, but {} has one; assign one with ogr2ogr -a_srs", path,
                  grid.name);
  }
  if (has_crs && georeference.crs.empty() && get_driver_name(dataset.get()) != "GeoJSON") {
    support::fail("{}: has no CRS to convert the zones to; use --assign-crs", grid.name);
  }

  formats::ZoneLayer result;
  const int field = field_name ? find_field(layer, *field_name, path) : -1;
  if (field_name) result.id_type = get_field_type(layer, field);
  const FeatureProjector projector(layer, parse_crs(georeference.crs), trap);
  std::map<formats::FieldValue, std::size_t> indices;
  std::vector<std::vector<Geometry>> zone_geometries;
  for (std::int64_t number = 1; const OwnedFeature feature{OGR_L_GetNextFeature(layer)}; ++number) {
    Geometry geometry = projector.project(feature.get());
    if (!geometry || OGR_G_GetDimension(geometry.get()) != 2) {
      support::fail("{}: feature {} is not a polygon", path, number);
    }
    if (field_name && OGR_F_IsFieldSetAndNotNull(feature.get(), field) == 0) {
      support::fail("{}: feature {} has no {}", path, number, support::quote_excerpt(*field_name));
    }
    const formats::FieldValue id =
        field_name ? get_field_value(feature.get(), field, result.id_type) : number;
    const auto [entry, is_new] = indices.try_emplace(id, indices.size());
    if (is_new) {
      result.ids.push_back(id);
      zone_geometries.emplace_back();
    }
    zone_geometries[entry->second].push_back(std::move(geometry));
  }
  trap.check();
  if (result.ids.empty()) support::fail("{}: has no polygons", path);

  for (std::size_t index = 0; index < result.ids.size(); ++index) {
    const auto geometries =
        std::make_shared<std::vector<Geometry>>(std::move(zone_geometries[index]));
    std::optional<Zone> zone = find_bounding_box(*geometries, georeference, grid.shape);
    if (!zone)
      support::fail("{}: zone {} lies outside {}", path, format_id(result.ids[index]), grid.name);
    zone->write_mask = [geometries, path, transform = georeference.transform,
                        is_geographic = georeference.geographic, first_column = zone->first_column](
                           std::int64_t first_row, const GridSpan<std::uint8_t>& is_outside) {
      burn_geometries(*geometries, {transform, "", is_geographic}, first_row, first_column,
                      /*all_touched=*/false, path, is_outside);
      for (std::uint8_t& cell : std::span(is_outside.data, cell_count(is_outside.shape))) cell ^= 1;
    };
    result.zones.push_back(std::move(*zone));
  }
  return result;
}

}  // namespace gridreach::cli::geo
