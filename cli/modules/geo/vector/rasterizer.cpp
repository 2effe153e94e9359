#include "modules/geo/vector/rasterizer.hpp"

#include <gdal_alg.h>
#include <ogr_api.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "modules/geo/crs.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// Every geometry of every layer, in the CRS `target` where both it and the layer's are known.
std::vector<Geometry> read_geometries(const support::InputFile& file, const Crs& target) {
  const GdalInput input(file);
  const ErrorTrap trap(file.name() + ": cannot read its features in the model's CRS");
  const Dataset dataset(GDALOpenEx(input.path().c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR,
                                   nullptr, nullptr, nullptr));
  trap.check(dataset != nullptr);
  std::vector<Geometry> geometries;
  for (int index = 0; index < GDALDatasetGetLayerCount(dataset.get()); ++index) {
    OGRLayerH layer = GDALDatasetGetLayer(dataset.get(), index);
    const FeatureProjector projector(layer, target, trap);
    while (const OwnedFeature feature{OGR_L_GetNextFeature(layer)}) {
      if (Geometry geometry = projector.project(feature.get()))
        geometries.push_back(std::move(geometry));
    }
    trap.check();
  }
  if (geometries.empty()) support::fail("{}: has no geometry", file.name());
  return geometries;
}

class FeatureRasterizer : public formats::GridReader {
 public:
  FeatureRasterizer(const support::InputFile& file, const formats::Georeference& georeference,
                    const Shape& shape)
      : georeference_(georeference),
        geometries_(read_geometries(file, parse_crs(georeference.crs))) {
    metadata_ = {.name = file.name(), .shape = shape, .georeference = georeference};
  }

  Slab read(std::int64_t first, std::int64_t slice_count, formats::SlabBuffer& buffer) override {
    return read_window(first, slice_count, 0, metadata_.shape[1], buffer);
  }

  Slab read_window(std::int64_t first_row, std::int64_t row_count, std::int64_t first_column,
                   std::int64_t column_count, formats::SlabBuffer& buffer) override {
    const AnyGridSpan cells =
        formats::reserve_grid(buffer.cells, DType::uint8, {row_count, column_count});
    burn_geometries(geometries_, georeference_, first_row, first_column, /*all_touched=*/true,
                    metadata_.name, cells.as<std::uint8_t>());
    return {cells};
  }

 private:
  formats::Georeference georeference_;
  std::vector<Geometry> geometries_;
};

}  // namespace

FeatureProjector::FeatureProjector(OGRLayerH layer, const Crs& target, const ErrorTrap& trap)
    : trap_(&trap) {
  if (!target || OGR_L_GetSpatialRef(layer) == nullptr) return;
  transform_.reset(OCTNewCoordinateTransformation(OGR_L_GetSpatialRef(layer), target.get()));
  trap.check(transform_ != nullptr);
}

Geometry FeatureProjector::project(OGRFeatureH feature) const {
  OGRGeometryH source = OGR_F_GetGeometryRef(feature);
  if (source == nullptr || OGR_G_IsEmpty(source) != 0) return nullptr;
  Geometry geometry = take_geometry(OGR_G_GetLinearGeometry(source, 0, nullptr));
  if (!transform_) return geometry;
  // A long straight side is a curve in another CRS.
  constexpr double segments_per_extent = 64;
  OGREnvelope bounds;
  OGR_G_GetEnvelope(geometry.get(), &bounds);
  const double extent = std::max(bounds.MaxX - bounds.MinX, bounds.MaxY - bounds.MinY);
  if (extent > 0) OGR_G_Segmentize(geometry.get(), extent / segments_per_extent);
  trap_->check(OGR_G_Transform(geometry.get(), transform_.get()) == OGRERR_NONE);
  return geometry;
}

std::span<const double> get_longitude_shifts(const formats::Georeference& georeference) {
  static constexpr std::array shifts{0.0, -360.0, 360.0};
  return std::span(shifts).first(georeference.geographic ? shifts.size() : 1);
}

void burn_geometries(std::span<const Geometry> geometries,
                     const formats::Georeference& georeference, std::int64_t first_row,
                     std::int64_t first_column, bool all_touched, const std::string& file_name,
                     const GridSpan<std::uint8_t>& out) {
  const ErrorTrap trap(file_name + ": cannot rasterize its features");
  const auto height = static_cast<int>(out.shape[0]), width = static_cast<int>(out.shape[1]);
  const Dataset raster(
      GDALCreate(GDALGetDriverByName("MEM"), "", width, height, 1, GDT_Byte, nullptr));
  trap.check(raster != nullptr);
  const formats::MapPoint corner =
      georeference.to_map({static_cast<double>(first_row), static_cast<double>(first_column)});
  std::vector<OGRGeometryH> handles(geometries.size());
  std::ranges::transform(geometries, handles.begin(), &Geometry::get);
  const std::vector<double> burn_values(geometries.size(), 1);
  const StringList options{all_touched ? "ALL_TOUCHED=TRUE" : "ALL_TOUCHED=FALSE"};
  const int band = 1;
  for (const double shift : get_longitude_shifts(georeference)) {
    std::array<double, 6> transform = georeference.transform;
    transform[0] = corner.x + shift;
    transform[3] = corner.y;
    GDALSetGeoTransform(raster.get(), transform.data());
    trap.check(GDALRasterizeGeometries(raster.get(), 1, &band, static_cast<int>(handles.size()),
                                       handles.data(), nullptr, nullptr, burn_values.data(),
                                       options.get(), nullptr, nullptr) == CE_None);
  }
  trap.check(GDALRasterIO(GDALGetRasterBand(raster.get(), band), GF_Read, 0, 0, width, height,
                          out.data, width, height, GDT_Byte, 0, 0) == CE_None);
}

std::unique_ptr<formats::GridReader> GdalGeo::rasterize_features(
    const support::InputFile& file, const formats::Georeference& georeference, const Shape& shape) {
  return std::make_unique<FeatureRasterizer>(file, georeference, shape);
}

}  // namespace gridreach::cli::geo
