#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/base/key_index.hpp"
#include "core/base/paged_vector.hpp"
#include "core/strips/strips.hpp"

namespace gridreach::strips {

/// Disjoint sets over the boundary regions of consecutive strips, which it calls nodes. They are
/// numbered in the order of their first cells, so a set's root holds the whole region's first cell.
class BoundaryMerger {
 public:
  using Node = std::uint64_t;
  static constexpr Node finished = std::numeric_limits<Node>::max();

  explicit BoundaryMerger(base::Pager& pager) : parent_(pager) {}

  /// Adds the next strip's boundary regions, and returns the node of the first.
  Node append(const StripCut& cut, const Boundary& boundary);

  [[nodiscard]] Node nodes() const { return parent_.size(); }
  Node root(Node node);
  /// The root of each node, in one pass.
  base::Buffer<Node> all_roots();

  /// The number of unions so far that merged two regions.
  [[nodiscard]] std::uint64_t joins() const { return joins_; }

  /// With `Grouping::value`, the distinct class keys so far, in order of their first cells.
  [[nodiscard]] std::span<const std::uint64_t> value_keys() const { return key_index_.keys(); }

  /// Keeps one node for each region that a later strip may still join. Returns the new number of
  /// each such root, and `finished` for every other node.
  std::vector<Node> forget_finished();

 private:
  void join_values(const Boundary& boundary, Node first_node);
  void join_slice(const std::vector<Node>& earlier, const base::Buffer<scan::RunId>& indices,
                  Node first_node);

  base::PagedVector<Node> parent_;
  /// The node of each run in the latest slice, and in the grid's first if the slices wrap.
  std::vector<Node> last_slice_, first_slice_;
  base::KeyIndex key_index_;
  /// The node of each of `value_keys`, until the last strip.
  std::vector<Node> key_nodes_;
  std::uint64_t joins_ = 0;
};

}  // namespace gridreach::strips
