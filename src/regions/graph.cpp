#include "gridreach/graph.hpp"

#include <format>
#include <numeric>
#include <stdexcept>

#include "core/base/disjoint_sets.hpp"

namespace gridreach {

Components join_pairs(std::uint64_t nodes, std::span<const std::uint64_t> a,
                      std::span<const std::uint64_t> b) {
  if (a.size() != b.size()) {
    throw std::invalid_argument(
        std::format("b: must have the length of a, {}; got {}", a.size(), b.size()));
  }
  Components components{std::vector<std::uint64_t>(nodes)};
  std::ranges::iota(components.labels, std::uint64_t{0});
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (a[i] >= nodes || b[i] >= nodes) {
      const bool is_a = a[i] >= nodes;
      throw std::invalid_argument(std::format("{0}: {0}[{1}] = {2} must be less than nodes = {3}",
                                              is_a ? 'a' : 'b', i, is_a ? a[i] : b[i], nodes));
    }
    base::unite(components.labels.data(), a[i], b[i]);
  }
  components.count = base::number_sets(components.labels.data(), nodes);
  return components;
}

}  // namespace gridreach
