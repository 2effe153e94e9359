#include "modules/geo/array/array_axes.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <span>

#include "formats/grid/length_unit.hpp"
#include "modules/geo/crs.hpp"
#include "modules/geo/raster/raster_metadata.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

using formats::AxisKind;
using Json = nlohmann::json;

/// What a dimension's coordinate variable says about it.
struct Coordinates {
  /// 'x', 'y', or 0.
  char direction = 0;
  bool is_geographic = false;
  /// The first cell's center, and the step. The step is 0 unless they are evenly spaced.
  double first = 0, step = 0;
  std::string unit{};
};

/// Coordinates may deviate by this fraction of a step, as in a Gaussian grid or in float32.
constexpr double max_step_deviation = 0.05;

void read_spacing(const ArrayDimension& dimension, Coordinates& coordinates) {
  constexpr std::int64_t max_length = 1 << 24;
  if (dimension.length < 2 || dimension.length > max_length ||
      dimension.coordinates->get_type() == GDT_Unknown) {
    return;
  }
  std::vector<double> values(static_cast<std::size_t>(dimension.length));
  if (!dimension.coordinates->read({0}, {values.size()}, {}, GDT_Float64, values.data())) return;
  GDALMDArrayH handle = dimension.coordinates->get_handle();
  int is_set = 0;
  const double stored_scale = GDALMDArrayGetScale(handle, &is_set);
  const double scale = is_set != 0 ? stored_scale : 1;
  const double step = (values.back() - values[0]) / static_cast<double>(values.size() - 1);
  const double rounding = dimension.coordinates->get_type() == GDT_Float32 ? 0x1p-22 : 0;
  for (double index = 0; const double value : values) {
    const double deviation = std::abs(value - values[0] - step * index++);
    if (!(deviation <= max_step_deviation * std::abs(step) + rounding * std::abs(value))) return;
  }
  coordinates.first = values[0] * scale + GDALMDArrayGetOffset(handle, nullptr);
  coordinates.step = step * scale;
}

Coordinates read_coordinates(const ArrayDimension& dimension) {
  const std::string name = support::to_lower_case(dimension.name);
  const auto read_attribute = [&](const char* key) {
    return dimension.coordinates
               ? support::to_lower_case(dimension.coordinates->read_text_attribute(key))
               : "";
  };
  Coordinates coordinates;
  if (dimension.coordinates) {
    coordinates.unit =
        formats::normalize_length_unit(GDALMDArrayGetUnit(dimension.coordinates->get_handle()));
    read_spacing(dimension, coordinates);
  }
  const std::string& unit = coordinates.unit;
  const bool is_angle = unit.starts_with("degree");
  const auto is_named = [&](std::string_view full_name) {
    return read_attribute("standard_name") == full_name ||
           ((is_angle || unit.empty()) && (name == full_name || name == full_name.substr(0, 3)));
  };
  const bool is_longitude =
      is_named("longitude") ||
      (is_angle && unit.size() > 6 && (unit.ends_with("east") || unit.ends_with('e')));
  const bool is_latitude =
      is_named("latitude") || (is_angle && (unit.ends_with("north") || unit.ends_with('n')));
  coordinates.is_geographic = is_longitude || is_latitude;
  if (is_longitude || dimension.type == "HORIZONTAL_X" || name == "x" ||
      read_attribute("axis") == "x")
    coordinates.direction = 'x';
  if (is_latitude || dimension.type == "HORIZONTAL_Y" || name == "y" ||
      read_attribute("axis") == "y")
    coordinates.direction = 'y';
  return coordinates;
}

std::string get_group_path(const GdalArray& array) {
  const std::string path = array.get_path();
  return path.substr(0, path.contains('/') ? path.rfind('/') : 0);
}

/// The first entry of a group's "multiscales" attribute, or null.
Json read_multiscales(const ArrayFile& file, const std::string& group) {
  const std::vector<std::string> text = file.read_group_attribute(group, "multiscales");
  Json json = Json::parse(text.empty() ? "" : text[0], nullptr, false);
  if (json.is_array() && !json.empty()) json = Json(json[0]);
  return json.is_object() && json["datasets"].is_array() ? json : Json();
}

/// Returns false if `array` is not a level of an OME-Zarr image.
bool describe_multiscale_axes(const ArrayFile& file, const GdalArray& array,
                              std::vector<formats::FileAxis>& axes,
                              formats::GridMetadata& metadata) try {
  const std::string group = get_group_path(array);
  Json image = read_multiscales(file, group);
  if (image.is_null()) return false;
  // Before version 0.3, the axes are always these five.
  if (!image["axes"].is_array()) image["axes"] = {"t", "c", "z", "y", "x"};
  if (image["axes"].size() != axes.size()) return false;
  std::vector<Json> transforms = image.value("coordinateTransformations", std::vector<Json>());
  for (const Json& level : image["datasets"]) {
    if ((group.empty() ? "" : group + "/") + level.value("path", "") == array.get_path())
      transforms.append_range(level.value("coordinateTransformations", std::vector<Json>()));
  }
  for (std::size_t i = axes.size(); i-- > 0;) {
    const Json axis =
        image["axes"][i].is_string() ? Json{{"name", image["axes"][i]}} : image["axes"][i];
    axes[i] = formats::make_axis(axis.value("name", ""), axes[i].length);
    const std::string type = axis.value("type", "");
    if (!type.empty()) axes[i].kind = formats::make_axis(type == "space" ? "x" : type, 1).kind;
    if (axes[i].kind != AxisKind::spatial || axes[i].length == 1) continue;
    const std::string unit = formats::normalize_length_unit(axis.value("unit", ""));
    if (i + 1 == axes.size()) metadata.voxel_unit = unit;
    axes[i].cell_size =
        transforms.empty() ? 0 : formats::convert_length(1, unit, metadata.voxel_unit);
    for (const Json& transform : transforms) {
      if (transform.value("type", "") == "scale")
        axes[i].cell_size *= transform.at("scale").at(i).get<double>();
    }
  }
  return true;
} catch (const Json::exception&) {
  support::fail("{}: its OME-Zarr metadata is damaged", metadata.name);
}

/// `x` and `y` belong to the last two axes.
void describe_georeference(const ArrayFile& file, const GdalArray& array, const Coordinates& x,
                           const Coordinates& y, ArrayAxes& result,
                           formats::GridMetadata& metadata) {
  const std::string group = get_group_path(array),
                    mapping_name = array.read_text_attribute("grid_mapping");
  const std::optional<GdalArray> grid_mapping =
      mapping_name.empty()
          ? std::nullopt
          : file.find_array(group.empty() ? mapping_name : group + "/" + mapping_name);
  Crs crs(GDALMDArrayGetSpatialRef(array.get_handle()));
  if (!crs && grid_mapping) {
    const std::string wkt = grid_mapping->read_text_attribute("crs_wkt");
    if (wkt.ends_with(']')) crs = parse_crs(wkt);
  }
  const auto height = static_cast<double>(result.axes[result.axes.size() - 2].length);
  const bool has_coordinates = x.step != 0 && y.step != 0;
  if (!crs && has_coordinates && x.is_geographic && y.is_geographic &&
      std::max(std::abs(y.first), std::abs(y.first + y.step * (height - 1))) < 90.001) {
    crs = parse_crs("EPSG:4326");
  }
  const auto spatial_count = std::ranges::count_if(result.axes, [](const formats::FileAxis& axis) {
    return axis.kind == AxisKind::spatial && axis.length > 1;
  });
  const double unit_meters = formats::get_unit_meters(x.unit);
  // Without a CRS, the coordinates of a volume or a micrograph are voxel sizes.
  if (!crs && has_coordinates && (spatial_count > 2 || (unit_meters > 0 && unit_meters < 1)))
    return;

  const bool is_netcdf = get_driver_name(file.get_dataset()) == "netCDF";
  // GDAL writes netCDF rows from the south, also without coordinates.
  result.is_y_reversed =
      is_netcdf && (y.step != 0 ? y.step > 0 : !file.read_group_attribute("", "GDAL").empty());
  formats::Georeference georeference;
  if (has_coordinates) {
    const double scale = crs && unit_meters > 0 && OSRIsProjected(crs.get()) != 0
                             ? unit_meters / OSRGetLinearUnits(crs.get(), nullptr)
                             : 1;
    const double step = result.is_y_reversed ? -y.step : y.step;
    const double top = result.is_y_reversed ? y.first + y.step * (height - 1) : y.first;
    georeference.transform = {x.first - x.step / 2, x.step, 0, top - step / 2, 0, step};
    for (double& term : georeference.transform) term *= scale;
  } else {
    const std::vector<double> terms =
        grid_mapping ? grid_mapping->read_number_attribute("GeoTransform") : std::vector<double>();
    if (terms.size() != georeference.transform.size()) return;
    std::ranges::copy(terms, georeference.transform.begin());
  }
  if (!std::isnormal(georeference.determinant())) return;
  metadata.georeference = georeference;
  set_crs(crs.get(), metadata);
}

}  // namespace

ArrayAxes describe_array_axes(const ArrayFile& file, const GdalArray& array,
                              formats::GridMetadata& metadata) {
  const std::vector<ArrayDimension> dimensions = array.list_dimensions();
  std::vector<formats::FileAxis> axes;
  std::vector<Coordinates> coordinates;
  for (const ArrayDimension& dimension : dimensions) {
    formats::FileAxis& axis =
        axes.emplace_back(formats::make_axis(dimension.name, dimension.length));
    const Coordinates& own = coordinates.emplace_back(read_coordinates(dimension));
    if (own.direction != 0 || dimension.type == "VERTICAL") axis.kind = AxisKind::spatial;
    if (dimension.type == "TEMPORAL" || own.unit.contains(" since ")) axis.kind = AxisKind::time;
  }
  ArrayAxes result{.dimensions = std::vector<std::size_t>(axes.size())};
  std::ranges::iota(result.dimensions, 0);
  if (describe_multiscale_axes(file, array, axes, metadata)) {
    result.axes = std::move(axes);
    return result;
  }
  result.has_dimension_names = !axes.back().name.empty();
  if (std::ranges::count(coordinates, 'x', &Coordinates::direction) == 1 &&
      std::ranges::count(coordinates, 'y', &Coordinates::direction) == 1 &&
      std::ranges::all_of(coordinates, [](const Coordinates& own) {
        return own.direction == 0 || own.step != 0;
      })) {
    std::ranges::stable_sort(result.dimensions, {}, [&](std::size_t index) {
      return std::string_view("yx").find(coordinates[index].direction) + 1;
    });
  }
  // A raster's last two dimensions are spatial, whatever their names.
  if (std::ranges::count(axes, AxisKind::spatial, &formats::FileAxis::kind) < 2) {
    for (formats::FileAxis& axis : std::span(axes).last(2))
      if (axis.kind == AxisKind::series) axis.kind = AxisKind::spatial;
  }
  const Coordinates& x = coordinates[result.dimensions.back()];
  metadata.voxel_unit = x.unit;
  // ImageJ's and ilastik's HDF5 convention, for the last axes.
  std::vector<double> element_sizes = array.read_number_attribute("element_size_um");
  if (!element_sizes.empty()) metadata.voxel_unit = "um";
  for (const std::size_t index : result.dimensions) {
    formats::FileAxis& axis = result.axes.emplace_back(axes[index]);
    const std::size_t from_end = axes.size() - index;
    axis.cell_size = from_end <= element_sizes.size()
                         ? element_sizes[element_sizes.size() - from_end]
                         : formats::convert_length(std::abs(coordinates[index].step),
                                                   coordinates[index].unit, metadata.voxel_unit);
  }
  describe_georeference(file, array, x, coordinates[result.dimensions[axes.size() - 2]], result,
                        metadata);
  return result;
}

std::optional<std::string> find_multiscale_array(const ArrayFile& file) {
  Json image = read_multiscales(file, "");
  if (image.is_null() || !image["datasets"][0].is_object()) return std::nullopt;
  const Json path = image["datasets"][0]["path"];
  return path.is_string() ? std::optional(path.get<std::string>()) : std::nullopt;
}

}  // namespace gridreach::cli::geo
