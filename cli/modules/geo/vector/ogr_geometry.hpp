#pragma once

#include <ogr_api.h>

#include <span>
#include <vector>

#include "formats/features.hpp"
#include "modules/geo/gdal_support.hpp"

/// Conversions to and from OGR's geometry, and the overlay operations that GEOS provides through
/// it.
namespace gridreach::cli::geo {

using Geometry = Owned<OGRGeometryH, OGR_G_DestroyGeometry>;
using OwnedFeature = Owned<OGRFeatureH, OGR_F_Destroy>;

/// Takes ownership of an OGR function's result. Throws for null, which means that it failed.
Geometry take_geometry(OGRGeometryH geometry);

/// A point, line or ring. `heights` is empty or has one value per point.
Geometry make_path(OGRwkbGeometryType type, std::span<const formats::MapPoint> points,
                   std::span<const double> heights = {});

Geometry make_multipolygon(std::span<const formats::Polygon> polygons);

/// Appends the polygons in any geometry, with counterclockwise shells and clockwise holes.
void append_polygons(OGRGeometryH geometry, std::vector<formats::Polygon>& polygons);

/// Positive for a counterclockwise ring.
double compute_signed_area(const formats::Ring& ring);

/// The valid area inside a ring, which may touch itself.
Geometry make_valid_area(const formats::Ring& ring);

/// The union of valid polygons.
Geometry dissolve_polygons(std::span<const formats::Polygon> polygons);

}  // namespace gridreach::cli::geo
