#include "modules/geo/vector/outline_projector.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "modules/geo/vector/domain_outline.hpp"

namespace gridreach::cli::geo {
namespace {

using formats::MapPoint;

constexpr double degrees_per_radian = 180 / std::numbers::pi;
/// In cells: how far an edge may lie from the border of its cells, and the shortest to subdivide.
constexpr double max_edge_error = 0.002, min_edge_length = 1e-4;
/// In degrees. Shorter edges have an unambiguous direction around the globe.
constexpr double max_edge_angle = 30;
/// In degrees: far above the error of inverse projections, and far below that of a wrapped point.
constexpr double round_trip_tolerance = 0.05;

/// The shorter way from `from` to `to`, both in degrees.
MapPoint subtract_degrees(const MapPoint& to, const MapPoint& from) {
  return {std::remainder(to.x - from.x, 360), to.y - from.y};
}

double compute_cross_product(const MapPoint& a, const MapPoint& b) { return a.x * b.y - a.y * b.x; }

double compute_degrees_per_map_unit(OGRSpatialReferenceH crs) {
  return degrees_per_radian * (OSRIsGeographic(crs) != 0 ? OSRGetAngularUnits(crs, nullptr)
                                                         : OSRGetLinearUnits(crs, nullptr) /
                                                               OSRGetSemiMajor(crs, nullptr));
}

std::pair<double, double> compute_side_range(const formats::Georeference& georeference) {
  const std::array<double, 6>& t = georeference.transform;
  return std::minmax({std::hypot(t[1], t[4]), std::hypot(t[2], t[5])});
}

/// Rounds to a thousandth of a cell or finer, with 7 to 12 decimals.
double choose_units_per_degree(double degrees_per_cell) {
  return std::pow(10, std::clamp(std::ceil(-std::log10(degrees_per_cell / 1000)), 7.0, 12.0));
}

}  // namespace

OutlineProjector::OutlineProjector(const formats::Georeference& georeference, const Shape& shape,
                                   OGRSpatialReferenceH crs, OGRSpatialReferenceH wgs84)
    : georeference_(georeference),
      to_wgs84_(crs, wgs84),
      from_wgs84_(wgs84, crs),
      degrees_per_map_unit_(compute_degrees_per_map_unit(crs)),
      degrees_per_cell_(degrees_per_map_unit_ * compute_side_range(georeference).second),
      units_per_degree_(
          choose_units_per_degree(degrees_per_map_unit_ * compute_side_range(georeference).first)),
      world_(units_per_degree_) {
  is_cylindrical_ = std::ranges::all_of(std::array{-100.0, 10.0, 130.0}, [&](double longitude) {
    const double difference =
        from_wgs84_.transform({longitude, 50}).x - from_wgs84_.transform({longitude, 0}).x;
    return std::abs(difference) * degrees_per_map_unit_ < round_trip_tolerance;
  });
  is_global_ = degrees_per_cell_ * static_cast<double>(std::max(shape[0], shape[1])) > 180;
  probe_grid(shape);
}

void OutlineProjector::probe_grid(const Shape& shape) {
  constexpr int interval_count = 16;
  constexpr double delta = 0.01;
  bool is_all_in_domain = true;
  int orientation_votes = 0;
  may_need_overlay_ = is_global_;
  for (int i = 0; i <= interval_count; ++i) {
    for (int j = 0; j <= interval_count; ++j) {
      const MapPoint point{static_cast<double>(shape[1] * j) / interval_count,
                           static_cast<double>(shape[0] * i) / interval_count};
      if (!is_in_domain(point)) {
        is_all_in_domain = false;
        continue;
      }
      const MapPoint origin = to_degrees(point);
      const double determinant =
          compute_cross_product(subtract_degrees(to_degrees({point.x + delta, point.y}), origin),
                                subtract_degrees(to_degrees({point.x, point.y + delta}), origin));
      orientation_votes += (determinant > 0 ? 1 : 0) - (determinant < 0 ? 1 : 0);
      may_need_overlay_ |= std::abs(origin.x) > 170 || std::abs(origin.y) > 80;
    }
  }
  is_mirrored_ = orientation_votes < 0;
  if (is_all_in_domain) return;
  may_need_overlay_ = true;
  domain_ = trace_domain(shape, [&](MapPoint point) { return is_in_domain(point); });
  prepared_domain_.reset(OGRCreatePreparedGeometry(domain_.get()));
}

MapPoint OutlineProjector::to_degrees(MapPoint on_grid) const {
  MapPoint point = georeference_.to_map({on_grid.y, on_grid.x});
  if (georeference_.geographic) {
    // A row that is centered on a pole reaches beyond it.
    point.y = std::clamp(point.y, -90 / degrees_per_map_unit_, 90 / degrees_per_map_unit_);
  }
  return to_wgs84_.transform(point);
}

MapPoint OutlineProjector::to_units(MapPoint degrees) const {
  return {std::round(std::remainder(degrees.x, 360) * units_per_degree_),
          std::round(std::clamp(degrees.y, -90.0, 90.0) * units_per_degree_)};
}

/// Beyond the edge of a world map, many inverse projections return a point from its other side.
bool OutlineProjector::is_in_domain(MapPoint on_grid) const {
  const MapPoint degrees = to_degrees(on_grid);
  if (!(std::abs(degrees.y) < 90 + 1e-9)) return false;
  if (is_cylindrical_ || georeference_.geographic) return true;
  const MapPoint expected = georeference_.to_map({on_grid.y, on_grid.x});
  const MapPoint actual = from_wgs84_.transform(degrees);
  return std::hypot(actual.x - expected.x, actual.y - expected.y) * degrees_per_map_unit_ <
         round_trip_tolerance;
}

bool OutlineProjector::needs_subdivision(Vertex from, Vertex to) const {
  // Two regions traverse their shared border in opposite directions, and must get the same points.
  if (std::pair(to.on_grid.x, to.on_grid.y) < std::pair(from.on_grid.x, from.on_grid.y)) {
    std::swap(from, to);
  }
  const MapPoint direction{to.on_grid.x - from.on_grid.x, to.on_grid.y - from.on_grid.y};
  const double length = std::sqrt(direction.x * direction.x + direction.y * direction.y);
  if (length * degrees_per_cell_ > max_edge_angle) return true;
  if (length < min_edge_length) return false;
  // A clipped edge may end just outside a concave domain.
  if (std::isnan(from.degrees.x) != std::isnan(to.degrees.x)) return true;
  if (!is_cylindrical_) {
    if (world_.is_pole(to_units(from.degrees))) from.degrees.x = to.degrees.x;
    if (world_.is_pole(to_units(to.degrees))) to.degrees.x = from.degrees.x;
  }
  const MapPoint chord = subtract_degrees(to.degrees, from.degrees);
  if (std::abs(chord.x) > max_edge_angle) return true;
  // An arc that turns by `angle` deviates from its chord by an eighth of `length * angle`.
  const double angle = std::max({std::abs(chord.x), std::abs(chord.y), length * degrees_per_cell_});
  const bool touches_pole = std::max(std::abs(from.degrees.y), std::abs(to.degrees.y)) > 89.999;
  if (!touches_pole && std::max(length, 1.0) * angle / degrees_per_radian < 2 * max_edge_error) {
    return false;
  }

  // The chord's distance from a point of the edge, in cells: relative to a perpendicular step.
  const double step = 0.01 * std::min(length, 1.0);
  return std::ranges::any_of(std::array{0.5, 0.2, 0.8}, [&](double fraction) {
    const MapPoint point{from.on_grid.x + fraction * direction.x,
                         from.on_grid.y + fraction * direction.y};
    const MapPoint degrees = to_degrees(point);
    const MapPoint normal = subtract_degrees(
        to_degrees({point.x - direction.y * step / length, point.y + direction.x * step / length}),
        degrees);
    return step * std::abs(compute_cross_product(chord, subtract_degrees(degrees, from.degrees))) >
           max_edge_error * std::abs(compute_cross_product(chord, normal));
  });
}

/// Appends `from` and the points after it, without `to`. Points outside the domain are left out.
// NOLINTNEXTLINE(misc-no-recursion): bounded by `min_edge_length`.
void OutlineProjector::append_edge(const Vertex& from, const Vertex& to,
                                   formats::Ring& ring) const {
  if (needs_subdivision(from, to)) {
    const MapPoint on_grid = formats::compute_midpoint(from.on_grid, to.on_grid);
    const Vertex middle{on_grid, to_degrees(on_grid)};
    append_edge(from, middle, ring);
    append_edge(middle, to, ring);
  } else if (!std::isnan(from.degrees.x)) {
    ring.push_back(to_units(from.degrees));
  }
}

/// Unwrapped, with the area that it encloses on its left.
formats::Ring OutlineProjector::project_ring(const formats::Ring& ring, bool is_hole) const {
  formats::Ring projected;
  projected.reserve(ring.size() + 1);
  Vertex from{ring.back(), to_degrees(ring.back())};
  for (const MapPoint& point : ring) {
    const Vertex to{point, to_degrees(point)};
    append_edge(from, to, projected);
    from = to;
  }
  if (is_hole != is_mirrored_) std::ranges::reverse(projected);
  projected = world_.unwrap_ring(std::move(projected), !is_cylindrical_);
  if (!is_global_) return projected;
  // The edge of a world map may collapse to a point or a line. In square degrees:
  const double nominal_area = std::abs(compute_signed_area(ring)) * std::pow(degrees_per_cell_, 2);
  const double area = std::abs(compute_signed_area(projected)) / std::pow(units_per_degree_, 2);
  return nominal_area > 180 * 180 && area < 1 ? world_.get_outline() : projected;
}

bool OutlineProjector::append_polygon(const formats::Polygon& polygon, bool forces_overlay,
                                      std::vector<formats::Polygon>& projected) const {
  formats::Polygon rings;
  rings.reserve(polygon.size());
  bool needs_overlay = forces_overlay;
  for (const formats::Ring& ring : polygon) {
    const formats::Ring& added = rings.emplace_back(project_ring(ring, !rings.empty()));
    needs_overlay |= !world_.contains_ring(added) ||
                     std::ranges::any_of(added, [&](auto point) { return world_.is_pole(point); });
  }
  if (needs_overlay) {
    world_.append_cut_polygon(rings, projected);
  } else {
    std::for_each(rings.begin() + 1, rings.end(), std::ranges::reverse);
    projected.push_back(std::move(rings));
  }
  return needs_overlay;
}

std::vector<formats::Polygon> OutlineProjector::project_polygons(
    const std::vector<formats::Polygon>& polygons) const {
  // Parts on opposite edges of a global grid may share a border on the sphere.
  double extent = 0;
  for (std::size_t part = 0; is_global_ && part < polygons.size(); ++part) {
    for (const MapPoint& point : polygons[part][0]) {
      extent = std::max({extent, std::abs(point.x - polygons[0][0][0].x),
                         std::abs(point.y - polygons[0][0][0].y)});
    }
  }
  const bool may_meet_itself = extent * degrees_per_cell_ > 90;

  std::vector<formats::Polygon> projected;
  bool has_overlay = false;
  for (const formats::Polygon& polygon : polygons) {
    const Geometry area = domain_ ? make_multipolygon({&polygon, 1}) : nullptr;
    if (!area || OGRPreparedGeometryContains(prepared_domain_.get(), area.get()) != 0) {
      has_overlay |= append_polygon(polygon, may_meet_itself, projected);
    } else if (OGRPreparedGeometryIntersects(prepared_domain_.get(), area.get()) != 0) {
      std::vector<formats::Polygon> pieces;
      append_polygons(take_geometry(OGR_G_Intersection(area.get(), domain_.get())).get(), pieces);
      for (const formats::Polygon& piece : pieces) {
        has_overlay |= append_polygon(piece, true, projected);
      }
    }
  }
  if (has_overlay) {
    const Geometry dissolved = dissolve_polygons(std::exchange(projected, {}));
    append_polygons(dissolved.get(), projected);
  }
  formats::transform_points(projected, [&](MapPoint point) {
    return MapPoint{point.x / units_per_degree_, point.y / units_per_degree_};
  });
  return projected;
}

}  // namespace gridreach::cli::geo
