#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "core/base/buffer.hpp"

/// Disjoint sets (union-find) with path halving, in any array of parents. No parent exceeds its
/// child, so a root is the minimum of its set, and one forward pass numbers the sets in order.
namespace gridreach::base {

template <class Parents, class Id>
Id find_root(Parents&& parent, Id node) {
  while (parent[node] != node) node = parent[node] = parent[parent[node]];
  return node;
}

/// True if `a` and `b` were in different sets.
template <class Parents, class Id>
bool unite(Parents&& parent, Id a, Id b) {
  a = find_root(parent, a);
  b = find_root(parent, b);
  parent[std::max(a, b)] = std::min(a, b);
  return a != b;
}

/// Replaces the parent of each node in [begin, end) with its set's number, in order of least
/// member. Those before must be numbered already, up to `sets`. Returns the last number.
template <class Id>
Id number_sets(Id* parent, Id begin, Id end, Id sets) {
#pragma GCC unroll 4
  for (std::size_t node = begin; node < end; ++node) {
    // A root inherits its own index, which is then corrected: no branch to mispredict on noise.
    const Id above = parent[node], is_root = above == static_cast<Id>(node);
    sets += is_root;
    parent[node] = parent[above] + ((sets - above) & -is_root);
  }
  return sets;
}

/// Numbers all sets 1..N, and returns N.
template <class Id>
Id number_sets(Id* parent, Id nodes) {
  return number_sets(parent, Id{0}, nodes, Id{0});
}

/// Parents for `nodes` sets of one member each.
template <class Id>
Buffer<Id> make_singletons(std::size_t nodes) {
  Buffer<Id> parent(nodes);
  std::ranges::iota(parent, Id{0});
  return parent;
}

}  // namespace gridreach::base
