#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "band/route/cost_model.hpp"
#include "core/base/buffer.hpp"

namespace gridreach::band {

/// Least-cost paths on a lattice: Dijkstra's algorithm with a circular bucket queue (Dial, 1969). A
/// search takes time for the sites that it reaches, not for the whole lattice.
class DistanceField {
 public:
  /// `model` must outlive this. It may be assigned another model of its lattice between searches.
  explicit DistanceField(const CostModel& model);

  /// Searches until the cost of every target is final. This and `find_path` throw `WindowTooSmall`
  /// on reaching an open edge.
  void search_targets(Site source, std::span<const Site> targets);

  /// A least-cost path from `source` to `target`, or an empty one if there is none. The closer
  /// `estimate` is above its cost, the fewer sites are searched.
  Path find_path(Site source, Site target, std::optional<Cost> estimate);

  /// For each site whose cost is at most `radius`, the index of its nearest source.
  base::Buffer<std::uint32_t> find_nearest_sources(std::span<const Site> sources, Cost radius);

  /// Of the latest search: `infinite_cost` for a blocked site, and nearly that for an unreached
  /// one.
  [[nodiscard]] Cost get_cost(Site site) const { return costs_[site] - source_cost; }
  [[nodiscard]] bool is_reached(Site site) const {
    return get_cost(site) < unreached - source_cost;
  }
  /// Whether the latest search left a reached site unexpanded because of its bound or radius.
  [[nodiscard]] bool was_pruned() const { return was_pruned_; }

  /// The path of the latest search from its only source to a site whose cost is final.
  [[nodiscard]] Path trace_path(Site source, Site target) const;

 private:
  // Costs are stored from 1, so that one comparison also rejects a step to a blocked site.
  static constexpr Cost blocked = 0;
  static constexpr Cost source_cost = 1;
  static constexpr Cost unreached = infinite_cost;

  struct QueueEntry {
    Cost cost;
    Site site;
    std::uint32_t source;
  };

  void reset();
  void check_window(Site site) const;
  template <class ShouldExpand, class IsDone>
  void search(std::span<const Site> sources, ShouldExpand should_expand, IsDone is_done);
  template <bool DependsOnTerrain, class ShouldExpand, class IsDone>
  void run_dijkstra(std::span<const Site> sources, ShouldExpand should_expand, IsDone is_done);

  const CostModel& model_;
  const Lattice& lattice_;
  base::Buffer<Cost> costs_;
  std::vector<std::vector<QueueEntry>> buckets_;
  /// The sites that the latest search expanded, if `is_expanded_complete_`.
  std::vector<Site> expanded_;
  bool is_expanded_complete_ = false;
  bool was_pruned_ = false;
};

}  // namespace gridreach::band
