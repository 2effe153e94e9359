#include "modules/geo/vector/antimeridian.hpp"

#include <algorithm>
#include <cmath>

#include "modules/geo/vector/ogr_geometry.hpp"

namespace gridreach::cli::geo {
namespace {

using formats::MapPoint;
using formats::Ring;

void shift_ring(Ring& ring, double offset) {
  for (MapPoint& point : ring) point.x += offset;
}

double get_max_longitude(const Ring& ring) { return std::ranges::max(ring, {}, &MapPoint::x).x; }

}  // namespace

Ring WorldRectangle::get_outline() const {
  const double east = turn_ / 2;
  return {{-east, -pole_}, {east, -pole_}, {east, pole_}, {-east, pole_}};
}

bool WorldRectangle::is_pole(const MapPoint& point) const { return std::abs(point.y) >= pole_; }

Ring WorldRectangle::unwrap_ring(Ring ring, bool has_point_poles) const {
  const auto has_longitude = [&](const MapPoint& point) {
    return !has_point_poles || !is_pole(point);
  };
  const auto first = std::ranges::find_if(ring, has_longitude);
  if (first == ring.end()) return {};
  std::ranges::rotate(ring, first);
  ring.push_back(ring[0]);

  Ring unwrapped;
  unwrapped.reserve(ring.size());
  unwrapped.push_back(ring[0]);
  for (std::size_t i = 1; i < ring.size(); ++i) {
    if (!has_longitude(ring[i])) continue;
    const double longitude = unwrapped.back().x;
    double step = std::remainder(ring[i].x - longitude, turn_);
    if (!has_longitude(ring[i - 1])) {
      // With the area on the left, a ring runs west along the north pole and east along the south.
      const double latitude = std::copysign(pole_, ring[i - 1].y);
      if (step * latitude >= 0) step -= std::copysign(turn_, latitude);
      unwrapped.append_range(Ring{{longitude, latitude}, {longitude + step, latitude}});
    }
    unwrapped.push_back({longitude + step, ring[i].y});
  }
  const double winding = unwrapped.back().x - unwrapped[0].x;
  unwrapped.pop_back();

  if (winding != 0) {
    // The meridian from the vertex nearest to the pole crosses no edge.
    const double latitude = std::copysign(pole_, winding);
    const auto nearest = std::ranges::max_element(
        unwrapped, {}, [&](const MapPoint& point) { return point.y * latitude; });
    std::for_each(unwrapped.begin(), nearest, [&](MapPoint& point) { point.x += winding; });
    std::ranges::rotate(unwrapped, nearest);
    const auto [x, y] = unwrapped[0];
    unwrapped.append_range(Ring{{x + winding, y}, {x + winding, latitude}, {x, latitude}});
  }
  const double min_longitude = std::ranges::min(unwrapped, {}, &MapPoint::x).x;
  shift_ring(unwrapped, -turn_ * std::floor(min_longitude / turn_ + 0.5));
  return unwrapped;
}

/// Such a ring is clockwise, around the rest of the sphere. The threshold excludes slivers whose
/// orientation changed by rounding.
bool WorldRectangle::encloses_both_poles(const Ring& ring) const {
  return compute_signed_area(ring) < -1e-6 * pole_ * pole_;
}

bool WorldRectangle::contains_ring(const Ring& ring) const {
  return ring.size() >= 3 && get_max_longitude(ring) <= turn_ / 2 && compute_signed_area(ring) > 0;
}

void WorldRectangle::append_cut_ring(Ring ring, std::vector<formats::Polygon>& polygons) const {
  if (ring.size() < 3) return;
  if (contains_ring(ring)) return append_polygons(make_valid_area(ring).get(), polygons);
  const Geometry world = make_valid_area(get_outline());
  std::vector<formats::Polygon> pieces;
  for (; get_max_longitude(ring) > -turn_ / 2; shift_ring(ring, -turn_)) {
    const Geometry piece =
        take_geometry(OGR_G_Intersection(make_valid_area(ring).get(), world.get()));
    append_polygons(piece.get(), pieces);
  }
  Geometry area = dissolve_polygons(pieces);
  if (encloses_both_poles(ring)) area = take_geometry(OGR_G_Difference(world.get(), area.get()));
  append_polygons(area.get(), polygons);
}

void WorldRectangle::append_cut_polygon(const formats::Polygon& rings,
                                        std::vector<formats::Polygon>& polygons) const {
  std::vector<formats::Polygon> shell, holes;
  for (const Ring& ring : rings) append_cut_ring(ring, &ring == rings.data() ? shell : holes);
  const Geometry area = take_geometry(
      OGR_G_Difference(make_multipolygon(shell).get(), dissolve_polygons(holes).get()));
  append_polygons(area.get(), polygons);
}

}  // namespace gridreach::cli::geo
