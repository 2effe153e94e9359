#include <cpl_conv.h>
#include <ogr_api.h>

#include <cmath>
#include <optional>

#include "modules/geo/crs.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "modules/geo/vector/geojson_writer.hpp"
#include "modules/geo/vector/ogr_geometry.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

OGRwkbGeometryType to_ogr_type(formats::GeometryType type) {
  return type == formats::GeometryType::point  ? wkbPoint
         : type == formats::GeometryType::line ? wkbLineString
                                               : wkbMultiPolygon;
}

void set_field(OGRFeatureH row, int field, const formats::FieldValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) {
    OGR_F_SetFieldInteger64(row, field, *integer);
  } else if (const auto* real = std::get_if<double>(&value)) {
    OGR_F_SetFieldDouble(row, field, *real);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    // XML forbids control codes.
    OGR_F_SetFieldString(row, field, support::escape_control_codes(*text).c_str());
  }
}

/// What the formats that GDAL writes have in common. A dataset starts in memory.
class OgrWriter : public formats::FeatureWriter {
 protected:
  using Row = Owned<OGRFeatureH, OGR_F_Destroy>;

  OgrWriter(support::OutputFile& file, const char* driver, Crs crs,
            std::vector<formats::LayerDefinition> definitions)
      : FeatureWriter(std::move(definitions)),
        file_(file),
        failure_(file.name() + ": cannot write"),
        memory_(file.extension()),
        crs_(std::move(crs)),
        layers_(definitions_.size()) {
    const ErrorTrap trap(failure_);
    dataset_.reset(GDALCreate(GDALGetDriverByName(driver), memory_.path().c_str(), 0, 0, 0,
                              GDT_Unknown, nullptr));
    trap.check(dataset_ != nullptr);
  }

  void create_layer(std::size_t index, bool has_heights, const StringList& options) {
    // GDAL reports a failure for a CRS without WKT 1, such as Equal Earth, and then stores WKT 2.
    const ErrorTrap trap(failure_);
    const formats::LayerDefinition& definition = definitions_[index];
    layers_[index] = GDALDatasetCreateLayer(
        dataset_.get(), definition.name.c_str(), crs_.get(),
        OGR_GT_SetModifier(to_ogr_type(definition.geometry), has_heights ? TRUE : FALSE, FALSE),
        options.get());
    if (layers_[index] == nullptr) trap.check(false);
  }

  [[nodiscard]] Row create_row(std::size_t index) const {
    return Row(OGR_F_Create(OGR_L_GetLayerDefn(layers_[index])));
  }

  void insert_row(std::size_t index, const Row& row, Geometry geometry) const {
    const ErrorTrap trap(failure_);
    OGR_F_SetGeometryDirectly(row.get(), geometry.release());
    trap.check(OGR_L_CreateFeature(layers_[index], row.get()) == OGRERR_NONE);
  }

  /// Closes the dataset, and copies it to the output if it is still in memory.
  void close_dataset(bool is_in_memory) {
    const ErrorTrap trap(failure_);
    dataset_.reset();
    trap.check();
    if (is_in_memory) file_.write(memory_.bytes());
  }

  support::OutputFile& file_;
  std::string failure_;
  MemoryFile memory_;
  Crs crs_;
  Dataset dataset_;
  std::vector<OGRLayerH> layers_;
};

/// The file stays in memory until it is complete, because the driver does not notice a full disk.
class GpxWriter : public OgrWriter {
 public:
  GpxWriter(support::OutputFile& file, OGRSpatialReferenceH crs,
            std::vector<formats::LayerDefinition> layers)
      : OgrWriter(file, "GPX", parse_crs(api::wgs84), std::move(layers)),
        to_wgs84_(crs, crs_.get()) {}

  void add(std::size_t index, const formats::Feature& feature) override {
    const formats::LayerDefinition& definition = definitions_.at(index);
    const bool is_line = definition.geometry == formats::GeometryType::line;
    if (layers_[index] == nullptr) {
      create_layer(index, !feature.heights.empty(),
                   is_line ? StringList{"FORCE_GPX_TRACK=YES"} : StringList());
    }
    const Row row = create_row(index);
    const auto set_named_field = [&](const std::string& name, const formats::FieldValue& value) {
      const int field = OGR_F_GetFieldIndex(row.get(), name.c_str());
      if (field >= 0) set_field(row.get(), field, value);
    };
    for (std::size_t i = 0; i < feature.values.size(); ++i) {
      set_named_field(definition.fields.at(i).name, feature.values[i]);
    }
    if (!is_line && !feature.heights.empty()) set_named_field("ele", feature.heights[0]);
    std::vector<formats::MapPoint> points;
    points.reserve(feature.points.size());
    for (const formats::MapPoint& point : feature.points) {
      points.push_back(to_wrapped_degrees(to_wgs84_, point, file_.name()));
    }
    insert_row(index, row, make_path(to_ogr_type(definition.geometry), points, feature.heights));
  }

  void finish() override { close_dataset(true); }

 private:
  CrsTransform to_wgs84_;
};

/// SQLite cannot create a file that has no name, but it can update one through GDAL's file layer.
/// So the empty database is made in memory and copied, and features are then written in place.
class GeoPackageWriter : public OgrWriter {
 public:
  GeoPackageWriter(support::OutputFile& file, Crs crs, std::vector<formats::LayerDefinition> layers)
      : OgrWriter(file, "GPKG", std::move(crs), std::move(layers)) {
    close_dataset(true);
    const ErrorTrap trap(failure_);
    CPLSetConfigOption("SQLITE_USE_OGR_VFS", "YES");
    // An unfinished output is discarded anyway, and has no directory for a journal or an index.
    CPLSetConfigOption("OGR_SQLITE_JOURNAL", "OFF");
    CPLSetConfigOption("OGR_SQLITE_SYNCHRONOUS", "OFF");
    CPLSetConfigOption("OGR_GPKG_ALLOW_THREADED_RTREE", "NO");
    CPLSetConfigOption("OGR_SQLITE_CACHE", std::to_string(cache_bytes >> 20).c_str());
    CPLSetConfigOption("OGR_GPKG_MAX_RAM_USAGE_RTREE", std::to_string(cache_bytes).c_str());
    dataset_.reset(GDALOpenEx(file.working_path().c_str(), GDAL_OF_VECTOR | GDAL_OF_UPDATE,
                              StringList{"GPKG"}.get(), nullptr, nullptr));
    trap.check(dataset_ && GDALDatasetStartTransaction(dataset_.get(), FALSE) == OGRERR_NONE);
  }

  [[nodiscard]] double estimate_memory(double corner_count) const override {
    return 3 * cache_bytes + 200 * corner_count;
  }

  void add(std::size_t index, const formats::Feature& feature) override {
    const formats::LayerDefinition& definition = definitions_.at(index);
    if (layers_[index] == nullptr) create_table(index, !feature.heights.empty());
    const Row row = create_row(index);
    for (int field = 0; const formats::FieldValue& value : feature.values) {
      set_field(row.get(), field++, value);
    }
    Geometry geometry =
        definition.geometry == formats::GeometryType::polygons
            ? make_multipolygon(formats::to_map_polygons(feature.polygons, definition.georeference))
            : make_path(to_ogr_type(definition.geometry), feature.points, feature.heights);
    insert_row(index, row, std::move(geometry));
  }

  void finish() override {
    for (std::size_t index = 0; index < layers_.size(); ++index) {
      if (layers_[index] == nullptr) create_table(index, false);
    }
    const ErrorTrap trap(failure_);
    trap.check(GDALDatasetCommitTransaction(dataset_.get()) == OGRERR_NONE);
    close_dataset(false);
  }

 private:
  static constexpr int cache_bytes = 8 << 20;

  void create_table(std::size_t index, bool has_heights) {
    create_layer(index, has_heights, {});
    const ErrorTrap trap(failure_);
    for (const formats::Field& field : definitions_[index].fields) {
      const OGRFieldType type = field.type == formats::FieldType::integer ? OFTInteger64
                                : field.type == formats::FieldType::real  ? OFTReal
                                                                          : OFTString;
      const Owned<OGRFieldDefnH, OGR_Fld_Destroy> column(OGR_Fld_Create(field.name.c_str(), type));
      trap.check(OGR_L_CreateField(layers_[index], column.get(), FALSE) == OGRERR_NONE);
    }
  }
};

}  // namespace

std::unique_ptr<formats::FeatureWriter> GdalGeo::create_features(
    support::OutputFile& file, const std::string& crs_text,
    const std::vector<formats::LayerDefinition>& layers) {
  Crs crs = parse_crs(crs_text);
  if (file.extension() == ".gpkg") {
    for (const char* suffix : {"-wal", "-shm", "-journal"}) file.set_sidecar(file.name() + suffix);
    return std::make_unique<GeoPackageWriter>(file, std::move(crs), layers);
  }
  if (crs && OSRIsLocal(crs.get()) != 0) crs.reset();  // It has no relation to the Earth.
  if (file.extension() != ".gpx") return create_geojson(file, crs.get(), layers);
  if (!crs) {
    support::fail("{}: GPX needs longitude and latitude, but the grid has no CRS", file.name());
  }
  return std::make_unique<GpxWriter>(file, crs.get(), layers);
}

}  // namespace gridreach::cli::geo
