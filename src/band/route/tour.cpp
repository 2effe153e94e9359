#include "band/route/tour.hpp"

#include <algorithm>

#include "core/base/disjoint_sets.hpp"

namespace gridreach::band {

Tour find_optimal_tour(StopGraph& graph) {
  const std::size_t stop_count = graph.size();
  std::vector<Cost> leg_costs(stop_count * stop_count);
  for (Stop a = 0; a < stop_count; ++a) {
    for (Stop b = 0; b < stop_count; ++b) leg_costs[a * stop_count + b] = graph.get_distance(a, b);
  }

  // For each set of stops still to visit (the depot is never in it) and each stop to start from:
  // the least cost of finishing the tour, and where to go next.
  struct Completion {
    Cost cost;
    Stop next;
  };
  const std::size_t subset_count = 1UZ << (stop_count - 1);
  const auto to_bit = [](Stop stop) { return 1UZ << (stop - 1); };
  std::vector<Completion> completions(subset_count * stop_count);
  for (std::size_t unvisited = 0; unvisited < subset_count; ++unvisited) {
    for (Stop from = 0; from < stop_count; ++from) {
      Completion best{unvisited == 0 ? graph.get_end_cost(from) : infinite_cost, 0};
      for (Stop next = 1; next < stop_count; ++next) {
        if ((unvisited & to_bit(next)) == 0) continue;
        const Cost cost = leg_costs[from * stop_count + next] +
                          completions[(unvisited ^ to_bit(next)) * stop_count + next].cost;
        if (cost < best.cost) best = {cost, next};
      }
      completions[unvisited * stop_count + from] = best;
    }
  }

  Tour tour{0};
  for (std::size_t unvisited = subset_count - 1; unvisited != 0; unvisited ^= to_bit(tour.back())) {
    tour.push_back(completions[unvisited * stop_count + tour.back()].next);
  }
  return tour;
}

Tour walk_spanning_tree(const StopGraph& graph) {
  std::vector<std::vector<Stop>> tree(graph.size());
  base::Buffer<Stop> sets = base::make_singletons<Stop>(graph.size());
  for (const Link& link : graph.links()) {
    if (!base::unite(sets.data(), link.a, link.b)) continue;
    tree[link.a].push_back(link.b);
    tree[link.b].push_back(link.a);
  }

  Tour tour;
  for (std::vector<Stop> pending{0}; !pending.empty();) {
    const Stop stop = pending.back();
    pending.pop_back();
    tour.push_back(stop);
    for (const Stop child : tree[stop]) {
      std::erase(tree[child], stop);
      pending.push_back(child);
    }
  }
  return tour;
}

}  // namespace gridreach::band
