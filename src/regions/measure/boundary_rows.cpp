#include "regions/measure/boundary_rows.hpp"

#include <algorithm>
#include <utility>

namespace gridreach::regions {

BoundaryRows::BoundaryRows(const Schema& schema, const MeasureContext& context, base::Pager& pager)
    : schema_(&schema),
      context_(&context),
      pager_(&pager),
      width_(schema.get_row_width()),
      rows_(pager, width_),
      shared_boundaries_(pager) {}

void BoundaryRows::append(const BoundaryParts& parts) {
  const Node first = rows_.size();
  rows_.append(parts.rows);
  for (const SharedBoundary& shared : parts.shared_boundaries) {
    shared_boundaries_.push_back({first + shared.a, first + shared.b, shared.faces});
  }
}

void BoundaryRows::merge_into_root(Node root, std::span<const Node> nodes) {
  row_buffer_.resize((nodes.size() + 1) * width_);
  part_pointers_.clear();
  Slot* const row = row_buffer_.data();
  for (const Node node : nodes) {
    Slot* const part = row + (part_pointers_.size() + 1) * width_;
    rows_.read(node, 1, part);
    part_pointers_.push_back(part);
    const double size = std::exchange(get_state<CoreSums>(part).size, 0);
    rows_.write(node, part);
    get_state<CoreSums>(part).size = size;
  }
  rows_.read(root, 1, row);
  schema_->merge_rows(row, part_pointers_, *context_);
  rows_.write(root, row);
}

/// Links each root's nodes into a list, and merges each list at once.
void BoundaryRows::merge_whole_regions(strips::BoundaryMerger& merger) {
  // No node precedes its root, so node 0 can stand for the end of a list.
  base::PagedVector<Node> next(*pager_, merger.nodes(), 0);
  std::vector<Node> nodes;
  for (Node node = merger.nodes(); node-- > 0;) {
    const Node root = merger.root(node);
    if (root != node) {
      const Node successor = std::exchange(next[root], node);
      next[node] = successor;
      continue;
    }
    nodes.clear();
    for (Node part = next[root]; part != 0; part = next[part]) nodes.push_back(part);
    if (!nodes.empty()) merge_into_root(root, nodes);
  }
}

void BoundaryRows::reduce_to_roots(strips::BoundaryMerger& merger) {
  if (schema_->merges_all_at_once()) {
    merge_whole_regions(merger);
  } else {
    for (Node node = 0; node < merger.nodes(); ++node) {
      if (const Node root = merger.root(node); root != node) merge_into_root(root, {&node, 1});
    }
  }
  std::uint64_t undecided_count = 0;
  for (std::uint64_t i = 0; i < shared_boundaries_.size(); ++i) {
    const SharedBoundary shared = shared_boundaries_[i];
    const Node a = merger.root(shared.a), b = merger.root(shared.b);
    if (a != b) {
      shared_boundaries_[undecided_count++] = {std::min(a, b), std::max(a, b), shared.faces};
      continue;
    }
    row_buffer_.resize(width_);
    rows_.read(a, 1, row_buffer_.data());
    schema_->remove_row_faces(row_buffer_.data(), shared.faces);
    rows_.write(a, row_buffer_.data());
  }
  shared_boundaries_.shrink(undecided_count);
}

base::Buffer<Slot> BoundaryRows::take_finished(const std::vector<Node>& new_nodes) {
  constexpr Node finished = strips::BoundaryMerger::finished;
  base::Buffer<Slot> finished_rows, row(width_);
  std::uint64_t open_count = 0;
  for (Node node = 0; node < new_nodes.size(); ++node) {
    rows_.read(node, 1, row.data());
    if (new_nodes[node] != finished) {
      rows_.write(open_count++, row.data());
    } else if (get_state<CoreSums>(row.data()).size > 0) {
      finished_rows.append_range(row);
    }
  }
  rows_.shrink(open_count);

  std::vector<SharedBoundary> undecided;
  shared_boundaries_.for_each(0, shared_boundaries_.size(), [&](const SharedBoundary& shared) {
    const Node a = new_nodes[shared.a], b = new_nodes[shared.b];
    if (a != finished && b != finished) undecided.push_back({a, b, shared.faces});
  });
  merge_shared_boundaries(undecided);
  shared_boundaries_.shrink(0);
  shared_boundaries_.append(undecided);
  return finished_rows;
}

}  // namespace gridreach::regions
