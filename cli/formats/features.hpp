#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/georeference.hpp"
#include "gridreach/shape.hpp"

namespace gridreach::cli::formats {

struct NamedPoint {
  MapPoint point;
  /// From a field called "name", in any letter case; may be empty.
  std::string name;
  /// Of a stop that is given by its indices in a volume.
  std::optional<double> slice{};
};

enum class GeometryType : std::uint8_t { point, line, polygons };
enum class FieldType : std::uint8_t { integer, real, text };

struct Field {
  std::string name;
  FieldType type;
};

struct LayerDefinition {
  std::string name;
  GeometryType geometry;
  std::vector<Field> fields{};
  /// For polygons: the 2D grid in whose coordinates they are given.
  Shape shape{};
  Georeference georeference{};
};

/// `std::monostate` leaves a field empty.
using FieldValue = std::variant<std::monostate, std::int64_t, double, std::string>;

/// The first point is not repeated at the end.
using Ring = std::vector<MapPoint>;

/// A counterclockwise shell, then its clockwise holes.
using Polygon = std::vector<Ring>;

inline MapPoint compute_midpoint(const MapPoint& a, const MapPoint& b) {
  return {(a.x + b.x) / 2, (a.y + b.y) / 2};
}

void transform_points(std::vector<Polygon>& polygons, const auto& transform) {
  for (Polygon& polygon : polygons) {
    for (Ring& ring : polygon) std::ranges::transform(ring, ring.begin(), transform);
  }
}

/// From grid to map coordinates, keeping shells counterclockwise.
inline std::vector<Polygon> to_map_polygons(std::vector<Polygon> polygons,
                                            const Georeference& georeference) {
  transform_points(polygons,
                   [&](MapPoint point) { return georeference.to_map({point.y, point.x}); });
  if (georeference.determinant() < 0) {
    for (Polygon& polygon : polygons) std::ranges::for_each(polygon, std::ranges::reverse);
  }
  return polygons;
}

struct Feature {
  /// One point, or those of a line.
  std::vector<MapPoint> points{};
  /// Empty, or a height for each of `points`: in meters, or for GeoPackage in the CRS's unit.
  std::vector<double> heights{};
  /// On the layer's grid: x is the column and y the row.
  std::vector<Polygon> polygons{};
  /// In the order of the layer's fields.
  std::vector<FieldValue> values{};
};

/// GeoPackage keeps the layers and their CRS. GeoJSON puts all features in one collection. GPX
/// makes points waypoints and lines tracks, needs the points first, and keeps only the fields
/// "name" and "desc". Both are reprojected to WGS 84; with no CRS, GeoJSON keeps the coordinates
/// as they are, and GPX is rejected.
class FeatureWriter {
 public:
  explicit FeatureWriter(std::vector<LayerDefinition> layers) : definitions_(std::move(layers)) {}
  virtual ~FeatureWriter() = default;
  /// Replaces a layer's fields, before its first feature.
  void set_fields(std::size_t layer, std::vector<Field> fields) {
    definitions_.at(layer).fields = std::move(fields);
  }
  /// The most memory that writing takes, if no feature's polygons have more corners than this.
  [[nodiscard]] virtual double estimate_memory(double /*corner_count*/) const { return 0; }
  virtual void add(std::size_t layer, const Feature& feature) = 0;
  /// Call it after the last feature. Throws if anything could not be written.
  virtual void finish() = 0;

 protected:
  std::vector<LayerDefinition> definitions_;
};

}  // namespace gridreach::cli::formats
