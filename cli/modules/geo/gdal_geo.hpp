#pragma once

#include "modules/api/geo_module.hpp"

namespace gridreach::cli::geo {

/// Each function is defined in the file of its subject.
class GdalGeo : public api::GeoModule {
 public:
  GdalGeo();

  std::unique_ptr<formats::GridReader> open_raster(const std::string& name,
                                                   const support::InputFile* file,
                                                   const formats::ReadOptions& options) override;
  std::unique_ptr<formats::GridWriter> create_tiff(support::OutputFile& file,
                                                   const formats::GridMetadata& metadata,
                                                   int threads) override;
  void assign_crs(const std::string& text, formats::GridMetadata& metadata) override;
  void allow_network() override { support::allow_network(); }
  formats::Georeference read_prj(const std::string& path) override;
  api::RasterSpacing compute_spacing(const formats::Georeference& georeference, const Shape& shape,
                                     bool is_planar) override;
  void transform(std::span<formats::MapPoint> points, const std::string& from,
                 const std::string& to) override;
  formats::StopList read_stops(const support::InputFile& file,
                               const std::optional<std::string>& layer_name,
                               formats::Coordinates preferred) override;
  std::unique_ptr<formats::GridReader> rasterize_features(const support::InputFile& file,
                                                          const formats::Georeference& georeference,
                                                          const Shape& shape) override;
  std::optional<formats::ZoneLayer> read_zones(const std::string& path,
                                               const std::optional<std::string>& layer_name,
                                               const std::optional<std::string>& field_name,
                                               const formats::GridMetadata& grid) override;
  double get_height_unit(const std::string& crs) override;
  std::unique_ptr<formats::FeatureWriter> create_features(
      support::OutputFile& file, const std::string& crs,
      const std::vector<formats::LayerDefinition>& layers) override;
};

}  // namespace gridreach::cli::geo
