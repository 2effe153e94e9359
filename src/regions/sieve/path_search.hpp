#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/base/paged_vector.hpp"
#include "core/base/radix_sort.hpp"

namespace gridreach::regions {

/// An undirected edge. `Label` must hold the number of nodes times 4.
template <class Label>
struct WeightedEdge {
  Label a;
  /// The other node, shifted left by 2, and the step rank.
  Label b_and_rank;
};

/// Multi-source shortest paths by Dial's bucket algorithm, on a graph in compressed sparse rows.
///
/// In paged memory a search of the whole graph would fault on almost every access. So it searches
/// one block of consecutive nodes at a time, and marks the nodes that it improves in other blocks.
/// It sweeps the blocks down and up until none has a marked node. Labels follow the grid's rows, so
/// most edges lie within a block and few sweeps are needed.
///
/// `Metric` defines a totally ordered `Path`, and `extend`, `get_distance` and `is_reached`.
template <class Metric>
class PathSearch {
 public:
  using Path = Metric::Path;
  using Label = Metric::Label;
  using Edges = base::PagedVector<WeightedEdge<Label>>;

  /// `paths` has the best known path to each node. This releases the memory of `edges`.
  PathSearch(const Metric& metric, base::PagedVector<Path>& paths, Edges edges, base::Pager& pager)
      : metric_(metric),
        paths_(paths),
        offsets_(pager, paths.size() + 1, 0),
        targets_(pager),
        marks_(pager, paths.size() / 64 + 1, 0) {
    if (pager.has_scratch()) {
      constexpr std::uint64_t block_bytes = 2 << 20;
      const std::uint64_t node_bytes =
          sizeof(Path) + sizeof(std::uint64_t) + 2 * sizeof(Label) * edges.size() / paths.size();
      block_bits_ = std::max(static_cast<int>(std::bit_width(block_bytes / node_bytes)) - 1, 6);
    }
    is_block_marked_.resize((paths.size() >> block_bits_) + 1);
    build_rows(edges);
  }

  void run() {
    const std::uint64_t block_count = is_block_marked_.size();
    for (bool is_downward = true; std::ranges::contains(is_block_marked_, 1);
         is_downward = !is_downward) {
      for (std::uint64_t i = 0; i < block_count; ++i) {
        const std::uint64_t block = is_downward ? i : block_count - 1 - i;
        if (is_block_marked_[block] != 0) search_block(block);
      }
    }
  }

 private:
  struct Source {
    std::uint64_t distance;
    Label node;
  };

  /// A counting sort of both directions of each edge. It marks the reached nodes that have edges.
  void build_rows(Edges& edges) {
    edges.for_each(0, edges.size(), [&](const WeightedEdge<Label>& edge) {
      ++offsets_[edge.a];
      ++offsets_[edge.b_and_rank >> 2];
    });
    std::uint64_t total = 0, node = 0;
    offsets_.for_each(0, offsets_.size(), [&](std::uint64_t& offset) {
      if (offset != 0 && metric_.is_reached(paths_[node])) mark_node(static_cast<Label>(node));
      offset = total += offset;
      ++node;
    });
    targets_.grow(total);
    edges.for_each(0, edges.size(), [&](const WeightedEdge<Label>& edge) {
      targets_[--offsets_[edge.a]] = edge.b_and_rank;
      targets_[--offsets_[edge.b_and_rank >> 2]] = edge.a << 2 | (edge.b_and_rank & 3);
    });
  }

  /// A marked node has a path that its neighbors were not offered yet. Returns the previous mark.
  bool mark_node(Label node) {
    is_block_marked_[std::uint64_t{node} >> block_bits_] = 1;
    std::uint64_t& word = marks_[node / 64];
    const std::uint64_t bit = std::uint64_t{1} << node % 64;
    return (std::exchange(word, word | bit) & bit) != 0;
  }

  bool unmark_node(Label node) {
    std::uint64_t& word = marks_[node / 64];
    const std::uint64_t bit = std::uint64_t{1} << node % 64;
    return (std::exchange(word, word & ~bit) & bit) != 0;
  }

  /// The marked nodes of a block, by increasing distance.
  base::Buffer<Source> list_sources(std::uint64_t block) {
    base::Buffer<Source> sources;
    std::uint64_t index = block << (block_bits_ - 6), max_distance = 0;
    const std::uint64_t end = std::min((block + 1) << (block_bits_ - 6), marks_.size());
    marks_.for_each(index, end, [&](std::uint64_t word) {
      for (; word != 0; word &= word - 1) {
        const auto node = static_cast<Label>(index * 64 + std::countr_zero(word));
        sources.push_back({metric_.get_distance(paths_[node]), node});
        max_distance = std::max(max_distance, sources.back().distance);
      }
      ++index;
    });
    base::radix_sort(sources, max_distance, [](const Source& source) { return source.distance; });
    return sources;
  }

  void search_block(std::uint64_t block) {
    const base::Buffer<Source> sources = list_sources(block);
    auto source = sources.begin();
    for (std::uint64_t distance = 0; source != sources.end() || queued_count_ > 0; ++distance) {
      if (queued_count_ == 0) distance = source->distance;
      for (; source != sources.end() && source->distance == distance; ++source) {
        visit_node(source->node, block);
      }
      std::vector<Label>& bucket = buckets_[distance % buckets_.size()];
      for (const Label node : bucket) visit_node(node, block);
      queued_count_ -= bucket.size();
      bucket.clear();
    }
    is_block_marked_[block] = 0;
  }

  void visit_node(Label node, std::uint64_t block) {
    if (!unmark_node(node)) return;
    const Path path = paths_[node];
    const std::uint64_t end = offsets_[node + 1];
    for (std::uint64_t index = offsets_[node]; index < end; ++index) {
      const Label entry = targets_[index], target = entry >> 2;
      const Path offer = metric_.extend(path, entry & 3);
      Path& best = paths_[target];
      if (!(offer < best)) continue;
      const std::uint64_t distance = metric_.get_distance(offer);
      const bool is_closer = distance < metric_.get_distance(best);
      best = offer;
      const bool is_queued = mark_node(target) && !is_closer;
      if (is_queued || std::uint64_t{target} >> block_bits_ != block) continue;
      buckets_[distance % buckets_.size()].push_back(target);
      ++queued_count_;
    }
    base::check_cancellation_after(++visit_count_, 1);
  }

  Metric metric_;
  base::PagedVector<Path>& paths_;
  base::PagedVector<std::uint64_t> offsets_;
  /// Each is a node, shifted left by 2, and the step rank.
  base::PagedVector<Label> targets_;
  /// One bit per node.
  base::PagedVector<std::uint64_t> marks_;
  /// Without a scratch, all nodes are one block.
  int block_bits_ = 62;
  std::vector<std::uint8_t> is_block_marked_;
  /// A ring by distance, longer than the greatest weight.
  std::array<std::vector<Label>, 8> buckets_;
  std::uint64_t queued_count_ = 0, visit_count_ = 0;
};

}  // namespace gridreach::regions
