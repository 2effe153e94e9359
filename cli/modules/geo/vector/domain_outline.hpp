#pragma once

#include <functional>

#include "gridreach/shape.hpp"
#include "modules/geo/vector/ogr_geometry.hpp"

namespace gridreach::cli::geo {

/// The area of a 2D grid, and a margin around it, in which `is_inside` holds. x is the column and y
/// the row. Marching squares on a coarse lattice finds the boundary, and bisection refines it.
Geometry trace_domain(const Shape& shape, const std::function<bool(formats::MapPoint)>& is_inside);

}  // namespace gridreach::cli::geo
