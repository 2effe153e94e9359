#pragma once

#include <vector>

#include "band/route/stop_graph.hpp"

namespace gridreach::band {

/// Every real stop once, from the depot.
using Tour = std::vector<Stop>;

/// The optimal tour, by the Held-Karp algorithm: O(2^n n^2) time for n stops.
Tour find_optimal_tour(StopGraph& graph);

/// A minimum spanning tree in preorder, which is at most twice as long as the shortest tour.
Tour walk_spanning_tree(const StopGraph& graph);

/// Shortens a tour of at least 5 stops by 2-opt and Or-opt moves between neighbors in the graph.
Tour improve_tour(Tour tour, StopGraph& graph);

}  // namespace gridreach::band
