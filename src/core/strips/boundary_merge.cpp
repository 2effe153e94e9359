#include "core/strips/boundary_merge.hpp"

#include <algorithm>

#include "core/base/disjoint_sets.hpp"

namespace gridreach::strips {
namespace {

void set_nodes(std::vector<BoundaryMerger::Node>& nodes, const base::Buffer<scan::RunId>& indices,
               BoundaryMerger::Node first) {
  nodes.resize(indices.size());
  std::ranges::transform(indices, nodes.begin(), [&](scan::RunId index) { return first + index; });
}

}  // namespace

BoundaryMerger::Node BoundaryMerger::append(const StripCut& cut, const Boundary& boundary) {
  const Node first = nodes();
  for (Node node = first; node < first + boundary.regions.size(); ++node) parent_.push_back(node);
  join_values(boundary, first);
  if (!cut.open_after || cut.role == StripCut::Role::wrap) key_nodes_.clear();
  if (cut.has_halo) {
    join_slice(last_slice_, boundary.first, first);
  } else {
    set_nodes(first_slice_, boundary.first, first);
  }
  if (cut.role == StripCut::Role::wrap) {
    join_slice(first_slice_, boundary.last, first);
    first_slice_.clear();
    last_slice_.clear();
  } else {
    set_nodes(last_slice_, boundary.last, first);
  }
  return first;
}

void BoundaryMerger::join_values(const Boundary& boundary, Node first_node) {
  for (std::size_t region = 0; region < boundary.keys.size(); ++region) {
    const std::size_t index = key_index_.insert(boundary.keys[region]);
    if (index == key_nodes_.size()) {
      key_nodes_.push_back(first_node + region);
    } else {
      joins_ += base::unite(parent_, key_nodes_[index], first_node + region);
    }
  }
}

void BoundaryMerger::join_slice(const std::vector<Node>& earlier,
                                const base::Buffer<scan::RunId>& indices, Node first_node) {
  if (earlier.size() != indices.size())
    throw std::runtime_error("the grid changed while being read");
  // Skip a union that repeats the previous one of the same region.
  std::vector<Node> partner(nodes() - first_node, finished);
  for (std::size_t run = 0; run < indices.size(); ++run) {
    if (std::exchange(partner[indices[run]], earlier[run]) == earlier[run]) continue;
    joins_ += base::unite(parent_, earlier[run], first_node + indices[run]);
  }
}

BoundaryMerger::Node BoundaryMerger::root(Node node) { return base::find_root(parent_, node); }

base::Buffer<BoundaryMerger::Node> BoundaryMerger::all_roots() {
  base::Buffer<Node> roots(nodes());
  Node node = 0;
  parent_.for_each(0, nodes(), [&](Node parent) {
    roots[node] = node;
    roots[node] = roots[parent];
    ++node;
  });
  return roots;
}

std::vector<BoundaryMerger::Node> BoundaryMerger::forget_finished() {
  const base::Buffer<Node> roots = all_roots();
  std::vector<Node> renamed(nodes(), finished);
  for (const auto* slice : {&first_slice_, &last_slice_, &key_nodes_}) {
    for (const Node node : *slice) renamed[roots[node]] = 0;
  }
  Node open = 0;
  for (Node& name : renamed) {
    const bool stays = name != finished;
    name |= open;  // No branch, since on noise either is as likely.
    open += stays;
  }
  parent_.shrink(open);
  Node next = 0;
  parent_.for_each(0, open, [&](Node& parent) { parent = next++; });
  for (auto* slice : {&first_slice_, &last_slice_, &key_nodes_}) {
    for (Node& node : *slice) node = renamed[roots[node]];
  }
  return renamed;
}

}  // namespace gridreach::strips
