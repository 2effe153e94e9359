#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gridreach {

struct Components {
  /// For each node, 1..count, in order of each component's least node.
  std::vector<std::uint64_t> labels;
  std::uint64_t count = 0;
};

/// Components of the graph on nodes 0..nodes-1 with an edge from each `a[i]` to `b[i]`: joins the
/// labels of chunks that were labeled apart, or regions along chosen contacts.
Components join_pairs(std::uint64_t nodes, std::span<const std::uint64_t> a,
                      std::span<const std::uint64_t> b);

}  // namespace gridreach
