#include "render/regions/outlines.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "support/text.hpp"

namespace gridreach::cli::render {
namespace {

constexpr std::uint32_t no_group = std::numeric_limits<std::uint32_t>::max();

}  // namespace

OutlineTracer::OutlineTracer(std::int64_t width, std::int64_t sort_bytes)
    : upper_row_(static_cast<std::size_t>(width + 2)),
      lower_row_(upper_row_.size()),
      sorter_(sort_bytes),
      column_state_(upper_row_.size()) {}

void OutlineTracer::add_rows(const AnyGridView& labels) {
  for (std::int64_t row = 0; row < labels.shape[0]; ++row) {
    const void* cells = labels.slice(0, row, 1).data;
    if (labels.dtype == DType::uint32) {
      std::copy_n(static_cast<const std::uint32_t*>(cells), labels.shape[1], &lower_row_[1]);
    } else {
      std::copy_n(static_cast<const std::uint64_t*>(cells), labels.shape[1], &lower_row_[1]);
    }
    add_row_boundary();
  }
}

void OutlineTracer::add_row_boundary() {
  const std::uint64_t *upper = upper_row_.data(), *lower = lower_row_.data();
  const auto width = static_cast<std::int32_t>(upper_row_.size() - 2);
  for (std::int32_t x = 0; x <= width; ++x) {
    if (upper[x] == upper[x + 1] && lower[x] == lower[x + 1]) continue;
    if (upper[x] == lower[x] && upper[x + 1] == lower[x + 1]) continue;
    // For an outline that arrives with heading h, the cells from index h on are those behind it on
    // the right, behind on the left, ahead on the left, and ahead on the right.
    const std::array cells{lower[x], upper[x], upper[x + 1], lower[x + 1]};
    // In this order, `link_corners` closes an edge before it opens the next at the same position.
    for (const unsigned heading : {south, west, north, east}) {
      const std::uint64_t label = cells[heading], neighbor = cells[(heading + 1) % 4];
      if (label == 0 || label == neighbor) continue;
      const std::uint64_t ahead_left = cells[(heading + 2) % 4];
      // Turning right first separates cells that share only this corner.
      const unsigned turn = cells[(heading + 3) % 4] != label ? 1 : ahead_left == label ? 3 : 0;
      if (turn != 0 || ahead_left != neighbor) {
        sorter_.add_corner({label, heading, (heading + turn) % 4, row_, x});
      }
    }
  }
  upper_row_.swap(lower_row_);
  ++row_;
}

std::size_t OutlineTracer::finish() {
  std::ranges::fill(lower_row_, 0);
  add_row_boundary();
  const std::size_t max_corner_count = sorter_.finish();
  if (!std::in_range<std::int32_t>(max_corner_count)) {
    support::fail("a region has {} corners, but an outline can have 2^31", max_corner_count);
  }
  return max_corner_count;
}

/// In row-major order, each edge is opened at one corner and closed at the next on its line.
void OutlineTracer::link_corners() {
  successors_.resize(corners_.size());
  std::uint32_t open_eastward = 0, open_westward = 0;
  for (std::uint32_t index = 0; index < corners_.size(); ++index) {
    const Corner& corner = corners_[index];
    std::uint32_t& open_vertical = column_state_[static_cast<std::size_t>(corner.column)];
    if (corner.incoming == east) successors_[open_eastward] = index;
    if (corner.outgoing == west) successors_[index] = open_westward;
    if (corner.incoming == south) successors_[open_vertical] = index;
    if (corner.outgoing == north) successors_[index] = open_vertical;
    if (corner.outgoing == east) open_eastward = index;
    if (corner.incoming == west) open_westward = index;
    if (corner.outgoing == south || corner.incoming == north) open_vertical = index;
  }
}

/// Where a ring passes one position twice, exchanging the successors splits it in two.
void OutlineTracer::split_touching_rings() {
  groups_.assign(corners_.size(), no_group);
  for (std::uint32_t first = 0; first < corners_.size(); ++first) {
    for (std::uint32_t index = first; groups_[index] == no_group; index = successors_[index]) {
      groups_[index] = first;
    }
  }
  for (std::size_t index = 1; index < corners_.size(); ++index) {
    const Corner &a = corners_[index - 1], &b = corners_[index];
    if (a.row == b.row && a.column == b.column && groups_[index - 1] == groups_[index]) {
      std::swap(successors_[index - 1], successors_[index]);
    }
  }
}

std::vector<formats::Polygon> OutlineTracer::trace_next_region() {
  sorter_.read_next_label(corners_);
  link_corners();
  split_touching_rings();
  std::vector<formats::Polygon> polygons;
  std::ranges::fill(groups_, no_group);
  formats::Ring ring;
  // `column_state_` has the polygon of the last top edge in each column. A shell leaves its first
  // corner eastward; a hole belongs to the polygon of the cell above its first corner.
  for (std::uint32_t first = 0; first < corners_.size(); ++first) {
    const Corner &corner = corners_[first], &next = corners_[successors_[first]];
    const bool is_top_edge = next.column > corner.column;
    if (groups_[first] == no_group) {
      const std::uint32_t polygon = is_top_edge
                                        ? static_cast<std::uint32_t>(polygons.size())
                                        : column_state_[static_cast<std::size_t>(corner.column)];
      if (is_top_edge) polygons.emplace_back();
      ring.clear();
      for (std::uint32_t index = first; groups_[index] == no_group; index = successors_[index]) {
        groups_[index] = polygon;
        ring.push_back({1.0 * corners_[index].column, 1.0 * corners_[index].row});
      }
      polygons[polygon].push_back(ring);
    }
    if (is_top_edge) {
      std::fill(column_state_.begin() + corner.column, column_state_.begin() + next.column,
                groups_[first]);
    }
  }
  return polygons;
}

}  // namespace gridreach::cli::render
