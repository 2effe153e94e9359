#pragma once

#include <vector>

#include "formats/features.hpp"

/// Polygons on the sphere become polygons in the rectangle of longitudes and latitudes, cut at the
/// antimeridian and closed along the poles, as RFC 7946 requires.
namespace gridreach::cli::geo {

/// Coordinates are whole multiples of a small angle, so that shifting by a full turn is exact.
class WorldRectangle {
 public:
  explicit WorldRectangle(double units_per_degree)
      : pole_(90 * units_per_degree), turn_(4 * pole_) {}

  [[nodiscard]] formats::Ring get_outline() const;
  [[nodiscard]] bool is_pole(const formats::MapPoint& point) const;

  /// Makes the longitudes of a ring continuous, with their minimum in the rectangle. The area that
  /// the ring encloses must be on its left, and each edge shorter than a half turn. A ring around a
  /// pole is closed along it. With `has_point_poles`, a vertex at a pole has no longitude.
  [[nodiscard]] formats::Ring unwrap_ring(formats::Ring ring, bool has_point_poles) const;

  /// Whether an unwrapped ring lies in the rectangle and bounds its area there.
  [[nodiscard]] bool contains_ring(const formats::Ring& ring) const;

  /// Appends the valid polygons inside an unwrapped shell and outside its unwrapped holes.
  void append_cut_polygon(const formats::Polygon& rings,
                          std::vector<formats::Polygon>& polygons) const;

 private:
  [[nodiscard]] bool encloses_both_poles(const formats::Ring& ring) const;
  void append_cut_ring(formats::Ring ring, std::vector<formats::Polygon>& polygons) const;

  double pole_, turn_;
};

}  // namespace gridreach::cli::geo
