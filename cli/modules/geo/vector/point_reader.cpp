#include <cpl_conv.h>
#include <ogr_api.h>

#include <algorithm>
#include <ranges>

#include "modules/geo/crs.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "modules/geo/vector/ogr_geometry.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// Returns false for a missing geometry or a polygon. Lines, such as a route, are skipped.
bool add_points(OGRGeometryH geometry, const std::string& name,
                std::vector<formats::NamedPoint>& points) {
  if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) return false;
  const OGRwkbGeometryType type = OGR_GT_Flatten(OGR_G_GetGeometryType(geometry));
  if (type == wkbPoint) {
    points.push_back({{OGR_G_GetX(geometry, 0), OGR_G_GetY(geometry, 0)}, name});
  } else if (type == wkbMultiPoint || type == wkbGeometryCollection) {
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); ++i) {
      add_points(OGR_G_GetGeometryRef(geometry, i), name, points);
    }
    return true;
  }
  return OGR_G_GetDimension(geometry) < 2;
}

std::optional<formats::StopList> read_point_layer(OGRLayerH layer, const std::string& file_name) {
  formats::StopList list{.crs = to_wkt(OGR_L_GetSpatialRef(layer))};
  const int name_field = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), "name");  // In any case.
  std::int64_t first_invalid = 0;
  for (std::int64_t number = 1; const OwnedFeature feature{OGR_L_GetNextFeature(layer)}; ++number) {
    const char* name = name_field >= 0 ? OGR_F_GetFieldAsString(feature.get(), name_field) : "";
    if (!add_points(OGR_F_GetGeometryRef(feature.get()), name, list.stops) && first_invalid == 0) {
      first_invalid = number;
    }
  }
  if (list.stops.empty()) return std::nullopt;
  if (first_invalid > 0) support::fail("{}: feature {} is not a point", file_name, first_invalid);
  return list;
}

/// Converts a spreadsheet's sheet to CSV, so that it follows the rules of any stop table.
std::optional<formats::StopList> read_sheet(OGRLayerH layer, const std::string& file_name,
                                            formats::Coordinates preferred) {
  std::string text;
  while (const OwnedFeature row{OGR_L_GetNextFeature(layer)}) {
    for (int column = 0; column < OGR_F_GetFieldCount(row.get()); ++column) {
      const std::string_view cell = OGR_F_GetFieldAsString(row.get(), column);
      if (column > 0) text += ',';
      if (cell.find_first_of("\",\r\n") == std::string_view::npos) {
        text += cell;
        continue;
      }
      text += '"';
      for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
      text += '"';
    }
    text += '\n';
  }
  return formats::parse_stops(text, file_name, preferred);
}

}  // namespace

formats::StopList GdalGeo::read_stops(const support::InputFile& file,
                                      const std::optional<std::string>& layer_name,
                                      formats::Coordinates preferred) {
  for (const char* option : {"OGR_XLSX_HEADERS", "OGR_XLS_HEADERS", "OGR_ODS_HEADERS"}) {
    CPLSetConfigOption(option, "DISABLE");
  }
  const GdalInput input(file);
  const ErrorTrap trap(file.name() + ": cannot read points");
  const Dataset dataset(GDALOpenEx(input.path().c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR,
                                   nullptr, nullptr, nullptr));
  trap.check(dataset != nullptr);
  const std::string_view driver = get_driver_name(dataset.get());
  const bool is_spreadsheet = driver == "XLSX" || driver == "XLS" || driver == "ODS";

  std::vector<std::string> all_names;
  std::vector<std::string> stop_layer_names;
  formats::StopList list;
  for (int index = 0; index < GDALDatasetGetLayerCount(dataset.get()); ++index) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), index);
    const std::string& name = all_names.emplace_back(OGR_L_GetName(layer));
    if (layer_name && name != *layer_name) continue;
    OGR_L_ResetReading(layer);
    std::optional<formats::StopList> part = is_spreadsheet
                                                ? read_sheet(layer, file.name(), preferred)
                                                : read_point_layer(layer, file.name());
    trap.check_intact();
    if (!part) continue;
    stop_layer_names.push_back(name);
    part->stops.insert_range(part->stops.begin(), list.stops);
    list = std::move(*part);
    if (driver == "GPX") break;  // Its layers are waypoints, route points, then track points.
  }
  if (layer_name && !std::ranges::contains(all_names, *layer_name)) {
    support::fail("--stops-layer: {} has no layer {}; use {}", file.name(),
                  support::quote_excerpt(*layer_name), support::format_choices(all_names));
  }
  if (stop_layer_names.size() > 1 && !driver.ends_with("KML")) {  // A KML layer is a folder.
    support::fail("{}: has stops in several layers; name {} with --stops-layer", file.name(),
                  support::format_choices(stop_layer_names));
  }
  if (list.stops.empty()) {
    support::fail("{}: holds no {}", file.name(),
                  is_spreadsheet ? "header that has lon,lat or x,y or row,col" : "points");
  }
  return list;
}

}  // namespace gridreach::cli::geo
