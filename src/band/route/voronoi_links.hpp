#pragma once

#include <span>
#include <vector>

#include "band/route/distance_field.hpp"
#include "band/route/stop_graph.hpp"

namespace gridreach::band {

/// The cheapest link between each two stops whose Voronoi cells are adjacent.
struct VoronoiLinks {
  std::vector<Link> links;
  /// For each stop, its connected component, numbered from 1 in order of first stops.
  base::Buffer<Stop> components;
  Stop component_count = 0;
  /// How many components reached an open edge of the window.
  Stop open_component_count = 0;
};

/// If the stops are connected, the links contain a minimum spanning tree of their true distances
/// (Mehlhorn, 1988). The cells grow from `initial_radius`, which doubles until that holds.
VoronoiLinks find_voronoi_links(DistanceField& field, const CostModel& model,
                                std::span<const Site> stops, Cost initial_radius);

}  // namespace gridreach::band
