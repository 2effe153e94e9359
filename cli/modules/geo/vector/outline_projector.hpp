#pragma once

#include <vector>

#include "modules/geo/crs.hpp"
#include "modules/geo/vector/antimeridian.hpp"
#include "modules/geo/vector/ogr_geometry.hpp"

namespace gridreach::cli::geo {

/// Converts outlines from a grid's coordinates to valid polygons in WGS 84 that cover the same
/// cells. It clips them to the projection's domain, subdivides the edges that are not straight in
/// longitude and latitude, and cuts the result at the antimeridian.
class OutlineProjector {
 public:
  OutlineProjector(const formats::Georeference& georeference, const Shape& shape,
                   OGRSpatialReferenceH crs, OGRSpatialReferenceH wgs84);

  [[nodiscard]] std::vector<formats::Polygon> project_polygons(
      const std::vector<formats::Polygon>& polygons) const;

  /// Whether some outlines may go through GEOS, which takes much more memory.
  [[nodiscard]] bool may_need_overlay() const { return may_need_overlay_; }

 private:
  struct Vertex {
    formats::MapPoint on_grid, degrees;
  };

  void probe_grid(const Shape& shape);
  [[nodiscard]] formats::MapPoint to_degrees(formats::MapPoint on_grid) const;
  [[nodiscard]] formats::MapPoint to_units(formats::MapPoint degrees) const;
  [[nodiscard]] bool is_in_domain(formats::MapPoint on_grid) const;
  [[nodiscard]] bool needs_subdivision(Vertex from, Vertex to) const;
  void append_edge(const Vertex& from, const Vertex& to, formats::Ring& ring) const;
  [[nodiscard]] formats::Ring project_ring(const formats::Ring& ring, bool is_hole) const;
  /// Returns whether an overlay was needed, as it always is with `forces_overlay`.
  bool append_polygon(const formats::Polygon& polygon, bool forces_overlay,
                      std::vector<formats::Polygon>& projected) const;

  formats::Georeference georeference_;
  CrsTransform to_wgs84_, from_wgs84_;
  /// The nominal angle of one map unit, and of a cell's longer side.
  double degrees_per_map_unit_, degrees_per_cell_;
  /// The inverse of the precision of the result.
  double units_per_degree_;
  WorldRectangle world_;
  /// Whether x depends on longitude alone, so that the map repeats and each pole is a line.
  bool is_cylindrical_ = false;
  /// Whether the conversion reverses the orientation of rings.
  bool is_mirrored_ = false;
  /// Whether opposite edges of the grid may meet on the sphere.
  bool is_global_ = false;
  bool may_need_overlay_ = false;
  /// Null if the whole grid lies in the projection's domain.
  Geometry domain_;
  Owned<OGRPreparedGeometryH, OGRDestroyPreparedGeometry> prepared_domain_;
};

}  // namespace gridreach::cli::geo
