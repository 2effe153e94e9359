#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/paged_vector.hpp"
#include "core/strips/boundary_merge.hpp"
#include "regions/measure/strip_sums.hpp"

namespace gridreach::regions {

/// Rows of accumulator states that may outgrow memory.
class PagedRows {
 public:
  PagedRows(base::Pager& pager, std::size_t width) : slots_(pager), width_(width) {}

  [[nodiscard]] std::uint64_t size() const { return slots_.size() / width_; }
  void append(std::span<const Slot> rows) { slots_.append(rows); }
  void shrink(std::uint64_t row_count) { slots_.shrink(row_count * width_); }

  void read(std::uint64_t first, std::size_t count, Slot* rows) {
    slots_.for_each(first * width_, (first + count) * width_, [&](Slot slot) { *rows++ = slot; });
  }
  void write(std::uint64_t index, const Slot* row) {
    slots_.for_each(index * width_, (index + 1) * width_, [&](Slot& slot) { slot = *row++; });
  }

 private:
  base::PagedVector<Slot> slots_;
  std::size_t width_;
};

/// A row for each node of a `BoundaryMerger`: the parts of the regions that span strips.
class BoundaryRows {
 public:
  using Node = strips::BoundaryMerger::Node;

  BoundaryRows(const Schema& schema, const MeasureContext& context, base::Pager& pager);

  /// Takes the parts of the next strip.
  void append(const BoundaryParts& parts);

  /// Merges each region's parts into its root. The others get size 0.
  void reduce_to_roots(strips::BoundaryMerger& merger);

  void read_rows(Node first, std::size_t count, Slot* rows) { rows_.read(first, count, rows); }

  /// After `reduce_to_roots`, follows `BoundaryMerger::forget_finished`. Returns the rows of the
  /// finished regions.
  base::Buffer<Slot> take_finished(const std::vector<Node>& new_nodes);

 private:
  void merge_into_root(Node root, std::span<const Node> nodes);
  void merge_whole_regions(strips::BoundaryMerger& merger);

  const Schema* schema_;
  const MeasureContext* context_;
  base::Pager* pager_;
  std::size_t width_;
  PagedRows rows_;
  base::PagedVector<SharedBoundary> shared_boundaries_;
  /// For `merge_into_root`.
  base::Buffer<Slot> row_buffer_;
  std::vector<const Slot*> part_pointers_;
};

}  // namespace gridreach::regions
