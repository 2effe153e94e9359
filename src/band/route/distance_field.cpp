#include "band/route/distance_field.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <queue>

#include "core/base/parallel.hpp"

namespace gridreach::band {

DistanceField::DistanceField(const CostModel& model)
    : model_(model), lattice_(model.lattice()), costs_(lattice_.size()) {}

void DistanceField::reset() {
  const auto clear = [&](std::size_t site) {
    costs_[site] = lattice_.is_usable(site) ? unreached : blocked;
  };
  if (is_expanded_complete_) {
    for (const Site site : expanded_) {
      clear(site);
      for (std::size_t step = 0; step < lattice_.step_count(); ++step) {
        clear(lattice_.get_neighbor(site, step));
      }
    }
  } else {
    for (std::size_t site = 0; site < costs_.size(); ++site) clear(site);
  }
  expanded_.clear();
  is_expanded_complete_ = true;
  was_pruned_ = false;
  for (auto& bucket : buckets_) bucket.clear();
}

void DistanceField::check_window(Site site) const {
  if (lattice_.has_open_edge() && lattice_.is_on_open_edge(site)) throw WindowTooSmall();
}

/// `should_expand(entry)` may prune any site but a source. `is_done(bound)` may end the search once
/// all stored costs below `bound` are final.
template <class ShouldExpand, class IsDone>
void DistanceField::search(std::span<const Site> sources, ShouldExpand should_expand,
                           IsDone is_done) {
  reset();
  if (model_.depends_on_terrain()) {
    run_dijkstra<true>(sources, should_expand, is_done);
  } else {
    run_dijkstra<false>(sources, should_expand, is_done);
  }
}

template <bool DependsOnTerrain, class ShouldExpand, class IsDone>
void DistanceField::run_dijkstra(std::span<const Site> sources, ShouldExpand should_expand,
                                 IsDone is_done) {
  // In a bucket no wider than the least step, no site can improve another. With very oblong cells
  // buckets are wider, to keep them few, and a site that improves is expanded again.
  const Cost max_width = std::max(model_.min_length_cost(), model_.max_length_cost() / 128);
  const int shift = std::bit_width(max_width) - 1;
  constexpr Cost extra_buckets = DependsOnTerrain ? 32 : 2;
  const Cost ring_mask = std::bit_ceil((model_.max_length_cost() >> shift) + extra_buckets) - 1;
  if (buckets_.size() <= ring_mask) buckets_.resize(ring_mask + 1);

  // Steep steps may cost more than the ring spans. They wait in a binary heap.
  const auto is_later = [](const QueueEntry& a, const QueueEntry& b) { return a.cost > b.cost; };
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, decltype(is_later)> overflow;
  std::size_t ring_count = 0;
  const auto push_to_ring = [&](const QueueEntry& entry) {
    buckets_[(entry.cost >> shift) & ring_mask].push_back(entry);
    ++ring_count;
  };
  Cost* const costs = costs_.data();
  for (std::uint32_t source = 0; source < sources.size(); ++source) {
    costs[sources[source]] = source_cost;
    push_to_ring({source_cost, sources[source], source});
  }

  const std::size_t max_expanded = costs_.size() / 32;
  const bool has_diagonals = lattice_.step_count() > 4;
  std::uint64_t popped_count = 0;
  for (Cost current = 0; ring_count > 0 || !overflow.empty(); ++current) {
    if (ring_count == 0) current = overflow.top().cost >> shift;
    for (; !overflow.empty() && overflow.top().cost >> shift == current; overflow.pop()) {
      push_to_ring(overflow.top());
    }
    std::vector<QueueEntry>& bucket = buckets_[current & ring_mask];
    if (bucket.empty()) continue;
    // NOLINTNEXTLINE(modernize-loop-convert): the bucket may grow during the loop.
    for (std::size_t i = 0; i < bucket.size(); ++i) {
      const QueueEntry entry = bucket[i];
      if (entry.cost != costs[entry.site]) continue;
      if (!should_expand(entry)) {
        was_pruned_ = true;
        continue;
      }
      is_expanded_complete_ = expanded_.size() < max_expanded;
      if (is_expanded_complete_) expanded_.push_back(entry.site);
      const CostModel::LengthCosts& lengths = model_.get_length_costs(entry.site);
      CostModel::StepOrigin origin{};
      if constexpr (DependsOnTerrain) origin = model_.make_step_origin(entry.site);
      // Unrolled, each direction has its own branch history, which follows the wavefront.
#pragma GCC unroll 8
      for (std::size_t step = 0; step < step_directions.size(); ++step) {
        if (step == 4 && !has_diagonals) break;
        QueueEntry next{entry.cost + lengths[step], lattice_.get_neighbor(entry.site, step),
                        entry.source};
        if (next.cost >= costs[next.site]) continue;
        if constexpr (DependsOnTerrain) {
          const Cost terrain_cost = model_.get_terrain_cost(origin, step);
          if (terrain_cost >= costs[next.site] - next.cost) continue;
          next.cost += terrain_cost;
        }
        costs[next.site] = next.cost;
        if (DependsOnTerrain && (next.cost >> shift) - current > ring_mask) {
          overflow.push(next);
        } else {
          push_to_ring(next);
        }
      }
    }
    ring_count -= bucket.size();
    base::check_cancellation_after(popped_count, bucket.size());
    popped_count += bucket.size();
    bucket.clear();
    if (is_done((current + 1) << shift)) return;
  }
}

void DistanceField::search_targets(Site source, std::span<const Site> targets) {
  const auto should_expand = [&](const QueueEntry& entry) {
    check_window(entry.site);
    return true;
  };
  search({&source, 1}, should_expand, [&](Cost bound) {
    return std::ranges::all_of(targets, [&](Site target) { return costs_[target] < bound; });
  });
}

base::Buffer<std::uint32_t> DistanceField::find_nearest_sources(std::span<const Site> sources,
                                                                Cost radius) {
  base::Buffer<std::uint32_t> nearest(costs_.size());
  const auto should_expand = [&](const QueueEntry& entry) {
    nearest[entry.site] = entry.source;
    return entry.cost - source_cost <= radius;
  };
  search(sources, should_expand, [](Cost /*bound*/) { return false; });
  return nearest;
}

/// Iterative deepening: each round expands the sites that a path within `max_cost` could use.
Path DistanceField::find_path(Site source, Site target, std::optional<Cost> estimate) {
  const Point target_cell = lattice_.to_point(target);
  const Cost min_cost = model_.get_lower_bound(lattice_.to_point(source), target_cell);
  Cost max_cost = estimate.value_or(min_cost + min_cost / 16);
  const auto should_expand = [&](const QueueEntry& entry) {
    const Cost remainder = model_.get_lower_bound(lattice_.to_point(entry.site), target_cell);
    if (entry.cost - source_cost + remainder > max_cost) return false;
    check_window(entry.site);
    return true;
  };
  while (true) {
    search({&source, 1}, should_expand, [&](Cost bound) { return costs_[target] < bound; });
    if (get_cost(target) <= max_cost) return trace_path(source, target);
    if (!was_pruned_) return {};
    max_cost =
        std::min(get_cost(target), max_cost + 3 * (max_cost - min_cost) + model_.max_length_cost());
  }
}

Path DistanceField::trace_path(Site source, Site target) const {
  // Many paths tie on open ground. This takes the one nearest to the straight line.
  const Point start = lattice_.to_point(source);
  const Point end = lattice_.to_point(target);
  const auto get_deviation = [&](Site site) {
    const Point cell = lattice_.to_point(site);
    return std::abs((cell.row - start.row) * (end.column - start.column) -
                    (cell.column - start.column) * (end.row - start.row));
  };
  Path path{target};
  for (Site site = target; site != source; path.push_back(site)) {
    Site best = site;
    for (std::size_t step = 0; step < lattice_.step_count(); ++step) {
      const Site previous = lattice_.get_neighbor(site, step);
      if (get_cost(previous) >= get_cost(site) ||
          model_.get_step_cost(previous, step ^ 1) != costs_[site] - costs_[previous]) {
        continue;
      }
      if (best == site || get_deviation(previous) < get_deviation(best)) best = previous;
    }
    site = best;
  }
  std::ranges::reverse(path);
  return path;
}

}  // namespace gridreach::band
