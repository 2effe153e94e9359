#pragma once

#include <cstdint>
#include <vector>

#include "band/best_band.hpp"
#include "band/prober.hpp"
#include "core/base/buffer.hpp"

namespace gridreach::band {

/// An edge that is usable in the bands that contain the levels `low` and `high`.
struct BandEdge {
  std::uint32_t from, to;
  std::uint32_t low, high;
};

struct BandGraph {
  std::uint32_t node_count = 0;
  /// The nodes to connect are 0..terminal_count-1.
  std::uint32_t terminal_count = 0;
  /// By increasing `high`.
  base::Buffer<BandEdge> edges;
};

/// The raster contracted for one box: a node for each region of the inner band, and one for each
/// uncertain cell that is adjacent to none. Nodes without edges are omitted, except terminals.
struct BoxGraph {
  BandGraph graph;
  /// The key of each level, increasing.
  std::vector<Key> levels;
  /// The box, counted in levels.
  BandBox box;
};

BoxGraph extract_graph(Prober& prober, const BandBox& box);

/// Offers `best` the best band of the graph's box, in about O(E log E) time.
void search_graph(const BoxGraph& graph, BestBand& best, const Checkpoint& checkpoint);

}  // namespace gridreach::band
