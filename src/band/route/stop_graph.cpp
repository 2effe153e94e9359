#include "band/route/stop_graph.hpp"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>
#include <utility>

namespace gridreach::band {

StopGraph::StopGraph(const CostModel& model, std::span<const Site> sites, std::vector<Link> links,
                     bool is_closed)
    : model_(model),
      links_(std::move(links)),
      neighbors_(sites.size() + 1),
      costs_(sites.size(), infinite_cost) {
  for (const Site site : sites) cells_.push_back(model.lattice().to_point(site));
  if (!is_closed) {
    const auto get_potential = [&](Site site) { return model.make_step_origin(site).potential; };
    const std::int64_t lowest = get_potential(std::ranges::min(sites, {}, get_potential));
    for (const Site site : sites) {
      end_costs_.push_back(static_cast<Cost>(get_potential(site) - lowest));
    }
  }
  std::ranges::sort(links_, {},
                    [](const Link& link) { return std::tie(link.cost, link.a, link.b); });
  for (const Link& link : links_) {
    neighbors_[link.a].push_back({link.b, link.cost});
    neighbors_[link.b].push_back({link.a, link.cost});
  }
}

Cost StopGraph::get_distance(Stop a, Stop b, Cost limit) {
  if (std::max(a, b) == size()) {
    constexpr Cost penalty = Cost{1} << 62;
    return std::min(a, b) == 0 ? 0 : penalty + end_costs_[std::min(a, b)];
  }
  if (model_.get_lower_bound(cells_[a], cells_[b]) >= limit) return limit;
  CachedDistance& cached = cache_[make_pair_key(a, b)];
  if (!cached.is_exact && cached.lower_bound < limit) cached = search(a, b, limit);
  return cached.lower_bound;
}

/// A* search, with the cost model's lower bound as its heuristic.
StopGraph::CachedDistance StopGraph::search(Stop from, Stop to, Cost limit) {
  using Entry = std::pair<Cost, Stop>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<Stop> touched;
  const auto estimate_total = [&](Stop stop) {
    return costs_[stop] + model_.get_lower_bound(cells_[stop], cells_[to]);
  };
  const auto relax = [&](Stop stop, Cost cost) {
    if (cost >= costs_[stop]) return;
    costs_[stop] = cost;
    touched.push_back(stop);
    queue.emplace(estimate_total(stop), stop);
  };

  relax(from, 0);
  while (queue.top().second != to && queue.top().first < limit) {
    const auto [priority, stop] = queue.top();
    queue.pop();
    if (priority != estimate_total(stop)) continue;
    for (const Neighbor& next : neighbors_[stop]) relax(next.stop, costs_[stop] + next.cost);
  }
  for (const Stop stop : touched) costs_[stop] = infinite_cost;
  return {queue.top().first, queue.top().second == to};
}

}  // namespace gridreach::band
