// Divide and conquer on a monotone function: the least high that connects the terminals does not
// decrease with the low. One pass of Kruskal's algorithm evaluates it at the middle low; the two
// remaining boxes partition the edges.

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>

#include "band/band_graph.hpp"
#include "core/base/disjoint_sets.hpp"

namespace gridreach::band {
namespace {

using Node = std::uint32_t;

class GraphSearch {
 public:
  GraphSearch(const BoxGraph& box_graph, BestBand& best, const Checkpoint& checkpoint)
      : levels_(box_graph.levels),
        best_(best),
        checkpoint_(checkpoint),
        sets_(box_graph.graph.node_count),
        number_(box_graph.graph.node_count),
        degree_(box_graph.graph.node_count) {}

  void search(const BandGraph& parent, BandBox box, std::size_t depth) {
    if (!best_.clip(box, [&](Key level) { return levels_[level]; })) return;
    constexpr std::size_t min_edges_for_checkpoint = 1 << 14;
    if (checkpoint_ && parent.edges.size() > min_edges_for_checkpoint) checkpoint_();

    BandGraph& graph = graphs_[depth];
    contract(parent, box.inner, graph);
    if (graph.terminal_count == 1) return offer(box.inner);
    if (!copy_useful_edges(parent, box, graph)) return;
    prune_dead_ends(graph);

    Key min_low = box.inner.low;
    for (const BandEdge& edge : graph.edges) min_low = std::min<Key>(min_low, edge.low);
    const Key low = std::midpoint(min_low, box.inner.low);
    const std::optional<Key> min_high = find_min_high(graph, low);
    const Key high = min_high ? std::max(*min_high, box.inner.high) : box.outer.high + 1;
    if (min_high) offer({low, high});
    if (low > min_low && high > box.inner.high) {
      search(graph, {{min_low, high - 1}, {low - 1, box.inner.high}}, depth + 1);
    }
    if (min_high && low < box.inner.low) {
      search(graph, {{low + 1, box.outer.high}, {box.inner.low, high}}, depth + 1);
    }
  }

 private:
  void offer(const KeyRange& band) { best_.offer({levels_[band.low], levels_[band.high]}); }

  static Node* reset_sets(base::Buffer<Node>& sets, Node node_count) {
    std::iota(sets.data(), sets.data() + node_count, Node{0});
    return sets.data();
  }

  /// Unites the ends of the edges that every band of the box can use. `number_` then holds, for
  /// each of the parent's nodes, its new node plus one. The terminals still come first.
  void contract(const BandGraph& parent, const KeyRange& inner, BandGraph& graph) {
    Node* const number = reset_sets(number_, parent.node_count);
    for (const BandEdge& edge : parent.edges) {
      if (edge.high > inner.high) break;
      if (edge.low >= inner.low) base::unite(number, edge.from, edge.to);
    }
    graph.node_count = base::number_sets(number, parent.node_count);
    graph.terminal_count = *std::max_element(number, number + parent.terminal_count);
  }

  /// Returns whether the outer band connects the terminals, and leaves its components in `sets_`.
  bool copy_useful_edges(const BandGraph& parent, const BandBox& box, BandGraph& graph) {
    Node* const sets = reset_sets(sets_, graph.node_count);
    graph.edges.clear();
    graph.edges.resize(parent.edges.size());
    std::size_t kept = 0;
    for (const BandEdge& old : parent.edges) {
      if (old.high > box.outer.high) break;
      const BandEdge edge{number_[old.from] - 1, number_[old.to] - 1, old.low, old.high};
      graph.edges[kept] = edge;
      // Among the edges that every low allows, one that closes a cycle is never needed.
      kept += edge.low >= box.inner.low ? base::unite(sets, edge.from, edge.to)
                                        : edge.low >= box.outer.low && edge.from != edge.to;
    }
    graph.edges.resize(kept);
    for (const BandEdge& edge : graph.edges) {
      if (edge.low < box.inner.low) base::unite(sets, edge.from, edge.to);
    }
    base::number_sets(sets, graph.node_count);
    return std::all_of(sets, sets + graph.terminal_count, [](Node set) { return set == 1; });
  }

  /// Removes the components and the dangling trees that contain no terminal.
  void prune_dead_ends(BandGraph& graph) {
    // The exclusive or of a node's neighbors is, once it is a leaf, its one neighbor.
    Node* const neighbors = number_.data();
    std::fill_n(neighbors, graph.node_count, 0);
    std::fill_n(degree_.data(), graph.node_count, 0);
    for (const BandEdge& edge : graph.edges) {
      ++degree_[edge.from];
      ++degree_[edge.to];
      neighbors[edge.from] ^= edge.to;
      neighbors[edge.to] ^= edge.from;
    }
    for (Node start = graph.terminal_count; start < graph.node_count; ++start) {
      for (Node leaf = start; leaf >= graph.terminal_count && degree_[leaf] == 1;) {
        const Node parent = neighbors[leaf];
        degree_[leaf] = 0;
        --degree_[parent];
        neighbors[parent] ^= leaf;
        leaf = parent;
      }
    }

    Node kept_node_count = 0;
    for (Node node = 0; node < graph.node_count; ++node) {
      const Node is_kept =
          static_cast<Node>(sets_[node] == 1) & static_cast<Node>(degree_[node] > 0);
      kept_node_count += is_kept;
      number_[node] = is_kept * kept_node_count;
    }
    graph.node_count = kept_node_count;
    std::size_t kept = 0;
    for (const BandEdge edge : graph.edges) {
      const Node from = number_[edge.from];
      const Node to = number_[edge.to];
      graph.edges[kept] = {from - 1, to - 1, edge.low, edge.high};
      kept += std::min(from, to) != 0;
    }
    graph.edges.resize(kept);
  }

  std::optional<Key> find_min_high(const BandGraph& graph, Key low) {
    Node* const sets = reset_sets(sets_, graph.node_count);
    Node component_count = graph.terminal_count;
    for (const BandEdge& edge : graph.edges) {
      if (edge.low < low) continue;
      const Node a = base::find_root(sets, edge.from);
      const Node b = base::find_root(sets, edge.to);
      sets[std::max(a, b)] = std::min(a, b);
      // A root is its set's least node, so it is a terminal if the set has one.
      if (std::max(a, b) < graph.terminal_count && a != b && --component_count == 1)
        return edge.high;
    }
    return std::nullopt;
  }

  const std::vector<Key>& levels_;
  BestBand& best_;
  const Checkpoint& checkpoint_;
  base::Buffer<Node> sets_, number_, degree_;
  /// One for each depth; each halves a range of fewer than 2^32 levels.
  std::array<BandGraph, 34> graphs_;
};

}  // namespace

void search_graph(const BoxGraph& graph, BestBand& best, const Checkpoint& checkpoint) {
  GraphSearch(graph, best, checkpoint).search(graph.graph, graph.box, 0);
}

}  // namespace gridreach::band
