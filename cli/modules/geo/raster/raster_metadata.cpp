#include "modules/geo/raster/raster_metadata.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "modules/geo/crs.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

std::vector<std::array<std::uint8_t, 4>> read_color_table(GDALRasterBandH band) {
  std::vector<std::array<std::uint8_t, 4>> colors;
  GDALColorTableH table = GDALGetRasterColorTable(band);
  for (int i = 0; table != nullptr && i < GDALGetColorEntryCount(table); ++i) {
    const GDALColorEntry& color = *GDALGetColorEntry(table, i);
    colors.push_back({static_cast<std::uint8_t>(color.c1), static_cast<std::uint8_t>(color.c2),
                      static_cast<std::uint8_t>(color.c3), static_cast<std::uint8_t>(color.c4)});
  }
  return colors;
}

std::optional<formats::AttributeTable> read_attribute_table(GDALRasterBandH band) {
  GDALRasterAttributeTableH source = GDALGetDefaultRAT(band);
  if (source == nullptr || GDALRATGetColumnCount(source) == 0) return std::nullopt;
  formats::AttributeTable table{.is_thematic = GDALRATGetTableType(source) == GRTT_THEMATIC};
  if (std::array<double, 2> bins{}; GDALRATGetLinearBinning(source, &bins[0], &bins[1]) != 0)
    table.linear_binning = bins;
  for (int index = 0; index < GDALRATGetColumnCount(source); ++index) {
    formats::AttributeTable::Column column{.name = GDALRATGetNameOfCol(source, index),
                                           .type = GDALRATGetTypeOfCol(source, index),
                                           .usage = GDALRATGetUsageOfCol(source, index)};
    for (int row = 0; row < GDALRATGetRowCount(source); ++row) {
      column.values.push_back(
          column.type == GFT_Real
              ? support::format_number(GDALRATGetValueAsDouble(source, row, index))
              : GDALRATGetValueAsString(source, row, index));
    }
    table.columns.push_back(std::move(column));
  }
  return table;
}

/// Reorders a point in the data's axis order to easting or longitude first.
class AxisOrder {
 public:
  explicit AxisOrder(OGRSpatialReferenceH crs) {
    if (crs == nullptr || OSRGetAxisMappingStrategy(crs) == OAMS_TRADITIONAL_GIS_ORDER) return;
    const Crs traditional(OSRClone(crs));
    OSRSetAxisMappingStrategy(traditional.get(), OAMS_TRADITIONAL_GIS_ORDER);
    int count = 0, expected_count = 0;
    const int* actual = OSRGetDataAxisToSRSAxisMapping(crs, &count);
    const int* expected = OSRGetDataAxisToSRSAxisMapping(traditional.get(), &expected_count);
    if (count < 2 || expected_count < 2) return;
    is_swapped_ = std::abs(actual[0]) == expected[1];
    signs_ = {actual[0] < 0 ? -1.0 : 1.0, actual[1] < 0 ? -1.0 : 1.0};
  }

  void reorder(double& first, double& second) const {
    first *= signs_[0];
    second *= signs_[1];
    if (is_swapped_) std::swap(first, second);
  }

 private:
  bool is_swapped_ = false;
  std::array<double, 2> signs_{1, 1};
};

void read_ground_control_points(GDALDatasetH dataset, formats::GridMetadata& metadata) {
  const auto count = static_cast<std::size_t>(GDALGetGCPCount(dataset));
  if (count == 0) return;
  OGRSpatialReferenceH crs = GDALGetGCPSpatialRef(dataset);
  const AxisOrder order(crs);
  metadata.ground_control_crs = to_wkt(crs);
  for (GDAL_GCP point : std::span(GDALGetGCPs(dataset), count)) {
    order.reorder(point.dfGCPX, point.dfGCPY);
    metadata.ground_control_points.push_back(
        {{point.dfGCPLine, point.dfGCPPixel}, {point.dfGCPX, point.dfGCPY}, point.dfGCPZ});
  }
}

}  // namespace

DType get_band_dtype(GDALRasterBandH band, const std::string& name) {
  // Before 3.7, GDAL has no type for int8.
  const DType dtype = to_dtype(GDALGetRasterDataType(band), name);
  const bool is_signed_byte =
      dtype == DType::uint8 && GDALGetDataTypeByName("Int8") == GDT_Unknown &&
      get_metadata_item(band, "PIXELTYPE", "IMAGE_STRUCTURE") == "SIGNEDBYTE";
  return is_signed_byte ? DType::int8 : dtype;
}

std::optional<Value> get_nodata(GDALRasterBandH band, DType dtype) {
  int is_set = 0;
  // A double cannot hold every 64-bit integer.
  const Value value = dtype == DType::int64 ? Value(GDALGetRasterNoDataValueAsInt64(band, &is_set))
                      : dtype == DType::uint64
                          ? Value(GDALGetRasterNoDataValueAsUInt64(band, &is_set))
                          : Value(GDALGetRasterNoDataValue(band, &is_set));
  return is_set != 0 ? std::optional(value) : std::nullopt;
}

void describe_band(GDALRasterBandH band, formats::GridMetadata& metadata) {
  metadata.nodata = get_nodata(band, metadata.dtype);
  metadata.scale = GDALGetRasterScale(band, nullptr);
  metadata.offset = GDALGetRasterOffset(band, nullptr);
  metadata.unit = GDALGetRasterUnitType(band);
  metadata.color_table = read_color_table(band);
  metadata.class_names = to_strings(GDALGetRasterCategoryNames(band));
  metadata.attribute_table = read_attribute_table(band);
}

void describe_packed_color(int channel_count, formats::GridMetadata& metadata) {
  metadata.notation = channel_count == 4 ? formats::Notation::rgba : formats::Notation::rgb;
  const auto level = metadata.nodata ? metadata.nodata->as<std::uint16_t>() : std::nullopt;
  std::uint64_t gray = 0;
  for (int i = 0; i < channel_count; ++i)
    gray = gray << 8 * size_of(metadata.dtype) | level.value_or(0);
  metadata.nodata = level ? std::optional<Value>(gray) : std::nullopt;
  metadata.dtype = metadata.dtype == DType::uint16 ? DType::uint64 : DType::uint32;
}

void describe_dataset(GDALDatasetH dataset, formats::GridMetadata& metadata) {
  metadata.is_label_grid = get_metadata_item(dataset, "GRIDREACH_LABELS") == "1";
  formats::Georeference georeference;
  if (GDALGetGeoTransform(dataset, georeference.transform.data()) != CE_None ||
      !std::isnormal(georeference.determinant())) {
    read_ground_control_points(dataset, metadata);
    return;
  }
  OGRSpatialReferenceH crs = GDALGetSpatialRef(dataset);
  if (crs == nullptr && georeference.transform == formats::Georeference().transform) {
    read_ground_control_points(dataset, metadata);
    return;
  }
  const AxisOrder order(crs);
  for (std::size_t i = 0; i < 3; ++i)
    order.reorder(georeference.transform[i], georeference.transform[i + 3]);
  metadata.georeference = georeference;
  set_crs(crs, metadata);
}

void set_crs(OGRSpatialReferenceH crs, formats::GridMetadata& metadata) {
  if (crs == nullptr || !metadata.georeference) return;
  metadata.georeference->crs = to_wkt(crs);
  metadata.georeference->geographic = OSRIsGeographic(crs) != 0;
  char* unit = nullptr;
  if (metadata.unit.empty() && OSRIsVertical(crs) != 0)
    OSRGetTargetLinearUnits(crs, "VERT_CS", &unit);
  if (unit != nullptr) metadata.unit = unit;
}

void GdalGeo::assign_crs(const std::string& text, formats::GridMetadata& metadata) {
  const Crs crs = parse_crs(text);
  if (!crs) support::fail("the CRS is empty");
  if (!metadata.georeference && metadata.ground_control_points.empty())
    support::fail("{} has no map coordinates that a CRS could apply to", metadata.name);
  if (!metadata.georeference) metadata.ground_control_crs = to_wkt(crs.get());
  set_crs(crs.get(), metadata);
}

}  // namespace gridreach::cli::geo
