#include "regions/properties/properties.hpp"

#include <vector>

namespace gridreach {

std::span<const regions::Property> regions::get_all_properties() {
  static const std::vector<Property> properties = [] {
    std::vector<Property> all;
    for (const auto get_family : {
             get_basic_properties,
             get_face_properties,
             get_intensity_properties,
             get_inertia_properties,
             get_moment_properties,
             get_crofton_properties,
             get_topology_properties,
             get_smooth_perimeter_properties,
             get_convex_hull_properties,
         }) {
      all.append_range(get_family());
    }
    return all;
  }();
  return properties;
}

std::span<const PropertyInfo> list_properties() {
  static const std::vector<PropertyInfo> infos = [] {
    std::vector<PropertyInfo> all;
    for (const regions::Property& property : regions::get_all_properties()) {
      all.push_back({property.name, property.get_mergeability(), property.is_per_channel(),
                     property.components == regions::Components::scalar});
    }
    return all;
  }();
  return infos;
}

const PropertyInfo& find_property(std::string_view name) {
  const auto index = &regions::find_definition(name) - regions::get_all_properties().data();
  return list_properties()[static_cast<std::size_t>(index)];
}

std::vector<std::string> get_default_properties(bool has_spacing, bool has_intensity) {
  std::vector<std::string> names{"label", "value", "size", "perimeter", "bbox", "centroid"};
  if (has_spacing) names.insert(names.end(), {"area", "edge_length"});
  if (has_intensity) names.insert(names.end(), {"min", "mean", "max"});
  return names;
}

}  // namespace gridreach
