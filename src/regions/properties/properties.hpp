#pragma once

#include <span>

#include "regions/schema/property.hpp"

/// Each file of this directory declares one family of properties.
namespace gridreach::regions {

std::span<const Property> get_basic_properties();
std::span<const Property> get_face_properties();
std::span<const Property> get_intensity_properties();
std::span<const Property> get_inertia_properties();
std::span<const Property> get_moment_properties();
std::span<const Property> get_crofton_properties();
std::span<const Property> get_topology_properties();
std::span<const Property> get_smooth_perimeter_properties();
std::span<const Property> get_convex_hull_properties();

}  // namespace gridreach::regions
