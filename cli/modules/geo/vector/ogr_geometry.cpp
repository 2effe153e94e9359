#include "modules/geo/vector/ogr_geometry.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gridreach::cli::geo {

Geometry take_geometry(OGRGeometryH geometry) {
  if (geometry == nullptr) support::fail("cannot compute an outline: {}", CPLGetLastErrorMsg());
  return Geometry(geometry);
}

Geometry make_path(OGRwkbGeometryType type, std::span<const formats::MapPoint> points,
                   std::span<const double> heights) {
  Geometry path = take_geometry(OGR_G_CreateGeometry(type));
  constexpr int stride = sizeof(formats::MapPoint);
  OGR_G_SetPoints(path.get(), static_cast<int>(points.size()), &points[0].x, stride, &points[0].y,
                  stride, heights.empty() ? nullptr : heights.data(), sizeof(double));
  return path;
}

Geometry make_multipolygon(std::span<const formats::Polygon> polygons) {
  Geometry multipolygon = take_geometry(OGR_G_CreateGeometry(wkbMultiPolygon));
  formats::Ring closed;
  for (const formats::Polygon& rings : polygons) {
    Geometry polygon = take_geometry(OGR_G_CreateGeometry(wkbPolygon));
    for (const formats::Ring& ring : rings) {
      closed = ring;
      closed.push_back(ring[0]);
      OGR_G_AddGeometryDirectly(polygon.get(), make_path(wkbLinearRing, closed).release());
    }
    OGR_G_AddGeometryDirectly(multipolygon.get(), polygon.release());
  }
  return multipolygon;
}

// NOLINTNEXTLINE(misc-no-recursion): collections nest.
void append_polygons(OGRGeometryH geometry, std::vector<formats::Polygon>& polygons) {
  const int part_count = OGR_G_GetGeometryCount(geometry);
  if (OGR_G_IsEmpty(geometry) != 0) return;
  if (OGR_G_GetGeometryType(geometry) != wkbPolygon) {
    for (int part = 0; part < part_count; ++part) {
      append_polygons(OGR_G_GetGeometryRef(geometry, part), polygons);
    }
    return;
  }
  formats::Polygon& polygon = polygons.emplace_back();
  for (int part = 0; part < part_count; ++part) {
    OGRGeometryH source = OGR_G_GetGeometryRef(geometry, part);
    formats::Ring& ring = polygon.emplace_back(OGR_G_GetPointCount(source));
    constexpr int stride = sizeof(formats::MapPoint);
    OGR_G_GetPoints(source, &ring[0].x, stride, &ring[0].y, stride, nullptr, 0);
    ring.pop_back();
    if ((compute_signed_area(ring) > 0) != (part == 0)) std::ranges::reverse(ring);
  }
}

double compute_signed_area(const formats::Ring& ring) {
  double sum = 0;
  for (std::size_t i = 2; i < ring.size(); ++i) {
    sum += (ring[i - 1].x - ring[0].x) * (ring[i].y - ring[0].y) -
           (ring[i].x - ring[0].x) * (ring[i - 1].y - ring[0].y);
  }
  return sum / 2;
}

Geometry make_valid_area(const formats::Ring& ring) {
  std::vector<formats::Polygon> polygons{{ring}};
  const Geometry repaired = take_geometry(OGR_G_MakeValid(make_multipolygon(polygons).get()));
  polygons.clear();
  append_polygons(repaired.get(), polygons);  // Without any parts that collapsed to lines.
  return make_multipolygon(polygons);
}

Geometry dissolve_polygons(std::span<const formats::Polygon> polygons) {
  Geometry all = make_multipolygon(polygons);
  if (polygons.size() < 2 || OGR_G_IsValid(all.get()) != 0) return all;
  return take_geometry(OGR_G_UnionCascaded(all.get()));
}

}  // namespace gridreach::cli::geo
