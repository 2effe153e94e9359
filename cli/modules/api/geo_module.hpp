#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/features.hpp"
#include "formats/grid/grid_file.hpp"
#include "formats/stops/stops.hpp"
#include "formats/zones.hpp"
#include "gridreach/spacing.hpp"
#include "support/module.hpp"
#include "support/network.hpp"

namespace gridreach::cli::api {

inline constexpr const char* wgs84 = "EPSG:4326";

struct RasterSpacing {
  Spacing spacing;
  /// "m", "degree", or "map unit" without a CRS.
  std::string unit;
  /// Whether sizes were measured on the ellipsoid rather than on the map.
  bool is_geodesic = false;
};

/// The operations that need GDAL. A CRS is anything that it reads offline: "EPSG:32618", WKT, PROJ
/// text.
class GeoModule {
 public:
  virtual ~GeoModule() = default;

  /// Use `open_grid`. Null if GDAL does not know the format. `file` is null for a directory or a
  /// name that only GDAL understands, such as /vsizip/a.zip/b.tif.
  virtual std::unique_ptr<formats::GridReader> open_raster(const std::string& name,
                                                           const support::InputFile* file,
                                                           const formats::ReadOptions& options) = 0;
  /// Use `create_grid`.
  virtual std::unique_ptr<formats::GridWriter> create_tiff(support::OutputFile& file,
                                                           const formats::GridMetadata& metadata,
                                                           int threads) = 0;

  /// Replaces the CRS of a grid that has a transform or ground control points.
  virtual void assign_crs(const std::string& crs, formats::GridMetadata& metadata) = 0;

  /// Passes `support::allow_network` on to the module.
  virtual void allow_network() = 0;

  /// The CRS in an Esri .prj file; the transform is left for the caller.
  virtual formats::Georeference read_prj(const std::string& path) = 0;

  /// Ground sizes for a 2D `shape`. Map sizes are kept with `is_planar`, without an ellipsoid, and
  /// where they are within 2% of the ground's over the whole raster.
  virtual RasterSpacing compute_spacing(const formats::Georeference& georeference,
                                        const Shape& shape, bool is_planar) = 0;

  /// A point that has no place in `to` becomes NaN. Throws if either CRS is unknown.
  virtual void transform(std::span<formats::MapPoint> points, const std::string& from,
                         const std::string& to) = 0;

  /// Reads a point layer, every folder of a KML file, or a spreadsheet (see `parse_stops`). Of a
  /// GPX file it reads the waypoints, or else the route or track points. Lines are skipped.
  virtual formats::StopList read_stops(const support::InputFile& file,
                                       const std::optional<std::string>& layer_name,
                                       formats::Coordinates preferred) = 0;

  /// A uint8 grid on `georeference` with 1 for each cell that a feature of the vector file touches.
  virtual std::unique_ptr<formats::GridReader> rasterize_features(
      const support::InputFile& file, const formats::Georeference& georeference,
      const Shape& shape) = 0;

  /// The polygons of a vector file as zones on `grid`. Returns nothing for any other file.
  virtual std::optional<formats::ZoneLayer> read_zones(const std::string& path,
                                                       const std::optional<std::string>& layer_name,
                                                       const std::optional<std::string>& field_name,
                                                       const formats::GridMetadata& grid) = 0;

  /// Meters in the unit of heights: that of the CRS's vertical axis, or else of its linear axes.
  virtual double get_height_unit(const std::string& crs) = 0;

  /// Writes .gpkg, .geojson or .gpx. Features are given in `crs`, which may be empty.
  virtual std::unique_ptr<formats::FeatureWriter> create_features(
      support::OutputFile& file, const std::string& crs,
      const std::vector<formats::LayerDefinition>& layers) = 0;
};

/// Loads the module on first use, which takes tens of milliseconds.
inline GeoModule& get_geo_module() {
  static GeoModule& module = support::load_module<GeoModule>("geo", "gridreach_geo");
  if (support::is_network_allowed()) module.allow_network();
  return module;
}

}  // namespace gridreach::cli::api
