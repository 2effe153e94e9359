#include "band/route/voronoi_links.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/base/disjoint_sets.hpp"
#include "core/base/parallel.hpp"

namespace gridreach::band {
namespace {

VoronoiLinks link_within_radius(DistanceField& field, const CostModel& model,
                                std::span<const Site> stops, Cost radius) {
  const Lattice& lattice = model.lattice();
  const base::Buffer<Stop> nearest = field.find_nearest_sources(stops, radius);
  // A link that costs more might have a cheaper rival through sites outside the radius.
  const Cost max_cost = field.was_pruned() ? radius : infinite_cost;

  VoronoiLinks result;
  std::unordered_map<std::uint64_t, Cost> min_costs;
  // Consecutive rows cross the same few boundaries, so a direct-mapped cache saves most look-ups.
  std::vector<std::pair<std::uint64_t, Cost*>> cache(1024);
  std::set<Stop> open_stops;
  for (Site site = 0; site < lattice.size(); ++site) {
    base::check_cancellation_after(site, 1);
    if (!lattice.is_usable(site) || field.get_cost(site) > radius) continue;
    if (lattice.is_on_open_edge(site)) open_stops.insert(nearest[site]);
    for (std::size_t step = 0; step < lattice.step_count(); step += 2) {
      const Site next = lattice.get_neighbor(site, step);
      if (field.get_cost(next) > radius || nearest[next] == nearest[site]) continue;
      const Cost step_cost = model.get_step_cost(site, step);
      if (step_cost == infinite_cost) continue;
      const std::uint64_t key = make_pair_key(nearest[site], nearest[next]);
      auto& [cached_key, cost] = cache[key * 0x9e37'79b9'7f4a'7c15 >> 54];
      if (cached_key != key) cost = &min_costs.try_emplace(key, infinite_cost).first->second;
      cached_key = key;
      *cost = std::min(*cost, field.get_cost(site) + step_cost + field.get_cost(next));
    }
  }

  result.components = base::make_singletons<Stop>(stops.size());
  for (const auto [key, cost] : min_costs) {
    const Link& link =
        result.links.emplace_back(cost, static_cast<Stop>(key >> 32), static_cast<Stop>(key));
    if (cost <= max_cost) base::unite(result.components.data(), link.a, link.b);
  }
  result.component_count =
      base::number_sets(result.components.data(), static_cast<Stop>(stops.size()));
  std::set<Stop> open_components;
  for (const Stop stop : open_stops) open_components.insert(result.components[stop]);
  result.open_component_count = static_cast<Stop>(open_components.size());
  return result;
}

}  // namespace

VoronoiLinks find_voronoi_links(DistanceField& field, const CostModel& model,
                                std::span<const Site> stops, Cost initial_radius) {
  for (Cost radius = initial_radius;; radius *= 2) {
    VoronoiLinks result = link_within_radius(field, model, stops, radius);
    if (result.component_count == 1 || !field.was_pruned()) return result;
  }
}

}  // namespace gridreach::band
