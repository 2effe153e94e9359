#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "band/route/cost_model.hpp"

namespace gridreach::band {

/// The index of one of a route's distinct points. The depot is 0.
using Stop = std::uint32_t;

/// A known path between two stops.
struct Link {
  Cost cost;
  Stop a, b;
};

/// Distances between stops along links, computed on demand. They obey the triangle inequality.
///
/// A one-way route is a tour with one more, virtual, stop. That is free to reach from the depot,
/// and so costly from any other stop that the tour keeps it next to the depot.
class StopGraph {
 public:
  struct Neighbor {
    Stop stop;
    Cost cost;
  };

  /// The links must connect all the stops.
  StopGraph(const CostModel& model, std::span<const Site> sites, std::vector<Link> links,
            bool is_closed);

  [[nodiscard]] bool is_closed() const { return end_costs_.empty(); }
  /// The number of real stops, which is also the index of the virtual one.
  [[nodiscard]] Stop size() const { return static_cast<Stop>(cells_.size()); }
  /// By increasing cost.
  [[nodiscard]] const std::vector<Link>& links() const { return links_; }
  /// By increasing cost.
  [[nodiscard]] const std::vector<Neighbor>& get_neighbors(Stop stop) const {
    return neighbors_[stop];
  }

  /// The distance if it is below `limit`, and otherwise any number from `limit` up.
  Cost get_distance(Stop a, Stop b, Cost limit = infinite_cost);

  /// The cost of finishing the route after its last visit, to `stop`.
  Cost get_end_cost(Stop stop) { return is_closed() ? get_distance(stop, 0) : end_costs_[stop]; }

 private:
  struct CachedDistance {
    Cost lower_bound = 0;
    bool is_exact = false;
  };

  CachedDistance search(Stop from, Stop to, Cost limit);

  const CostModel& model_;
  std::vector<Point> cells_;
  std::vector<Link> links_;
  std::vector<std::vector<Neighbor>> neighbors_;
  std::unordered_map<std::uint64_t, CachedDistance> cache_;
  /// For `search`: the cost of each stop, which is `infinite_cost` between searches.
  std::vector<Cost> costs_;
  /// For a one-way route: each stop's potential above the lowest.
  std::vector<Cost> end_costs_;
};

/// A hash key for an unordered pair of stops.
inline std::uint64_t make_pair_key(Stop a, Stop b) {
  return a < b ? std::uint64_t{a} << 32 | b : std::uint64_t{b} << 32 | a;
}

}  // namespace gridreach::band
