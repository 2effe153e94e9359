#include "landscape/nearest_neighbors.hpp"

#include <algorithm>
#include <array>

#include "core/base/parallel.hpp"
#include "core/base/radix_sort.hpp"
#include "gridreach/error.hpp"
#include "gridreach/landscape.hpp"

namespace gridreach::landscape {
namespace {

using Segment = NeighborFinder::Segment;

constexpr std::size_t leaf_size = 8;
/// Longer runs are split, so that boxes stay compact.
constexpr std::int32_t max_segment_length = 64;
/// A segment in a growing vector, its share of the boxes, and at most one `Match`.
static_assert(3 * sizeof(Segment) + 24 <= nearest_neighbor_bytes_per_run);
constexpr std::uint32_t several_patches = std::numeric_limits<std::uint32_t>::max();

/// Moves bit i to bit 2 i.
std::uint64_t spread_bits(std::uint64_t bits) {
  bits = (bits | bits << 16) & 0x0000FFFF0000FFFF;
  bits = (bits | bits << 8) & 0x00FF00FF00FF00FF;
  bits = (bits | bits << 4) & 0x0F0F0F0F0F0F0F0F;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return (bits | bits << 1) & 0x5555555555555555;
}

/// Inclusive bounds.
struct Box {
  std::int32_t first_row, last_row, first_column, last_column;
  std::uint32_t patch_index;
};

Box to_box(const Segment& segment) {
  return {segment.row, segment.row, segment.first_column, segment.last_column, segment.patch_index};
}

Box unite_boxes(const Box& a, const Box& b) {
  return {std::min(a.first_row, b.first_row), std::max(a.last_row, b.last_row),
          std::min(a.first_column, b.first_column), std::max(a.last_column, b.last_column),
          a.patch_index == b.patch_index ? a.patch_index : several_patches};
}

/// A patch's nearest neighbor so far.
struct Match {
  double squared_distance = std::numeric_limits<double>::infinity();
  std::uint32_t segment_index = 0, neighbor_index = 0;
};

class SegmentTree {
 public:
  explicit SegmentTree(std::span<const Segment> segments) : segments_(segments) {
    std::vector<Box> boxes;
    for (std::size_t i = 0; i < segments.size(); ++i) {
      const Box box = to_box(segments[i]);
      if (i % leaf_size == 0) boxes.push_back(box);
      boxes.back() = unite_boxes(boxes.back(), box);
    }
    while (boxes.size() > 1) {
      const std::vector<Box>& children = levels_.emplace_back(std::move(boxes));
      boxes = {};
      for (std::size_t i = 0; i < children.size(); i += 2) {
        boxes.push_back(unite_boxes(children[i], children[std::min(i + 1, children.size() - 1)]));
      }
    }
  }

  /// Improves `match` with the nearest segment of another patch in the segment's own leaf.
  void search_own_leaf(std::size_t segment_index, const LocalPlane& plane, Match& match) const {
    search_leaf(segment_index / leaf_size, {segments_[segment_index], segment_index, plane, match});
  }

  /// The same in all other leaves.
  void search_other_leaves(std::size_t segment_index, const LocalPlane& plane, Match& match) const {
    const Query query{segments_[segment_index], segment_index, plane, match};
    std::size_t node = segment_index / leaf_size;
    for (std::size_t level = 0; level < levels_.size(); ++level, node /= 2) {
      if (compute_lower_bound(level, node ^ 1, query) < match.squared_distance) {
        search_subtree(level, node ^ 1, query);
      }
    }
  }

  /// The column offset between the nearest cells of two segments.
  static double find_column_offset(const Segment& from, const Segment& to,
                                   const LocalPlane& plane) {
    const std::int32_t low = to.first_column - from.last_column,
                       high = to.last_column - from.first_column;
    if (plane.row_shift == 0) [[likely]]
      return std::min(std::max(0, low), high);
    return std::clamp<double>(std::round((from.row - to.row) * plane.row_shift / plane.column_step),
                              low, high);
  }

 private:
  struct Query {
    const Segment& segment;
    std::size_t segment_index;
    const LocalPlane& plane;
    Match& match;
  };

  /// Of the squared distance to any segment of another patch in a node.
  [[nodiscard]] double compute_lower_bound(std::size_t level, std::size_t node,
                                           const Query& query) const {
    const Segment& from = query.segment;
    if (node >= levels_[level].size() || levels_[level][node].patch_index == from.patch_index) {
      return std::numeric_limits<double>::infinity();
    }
    const Box& box = levels_[level][node];
    const LocalPlane& plane = query.plane;
    const double top = box.first_row - from.row, bottom = box.last_row - from.row;
    const double top_shift = top * plane.row_shift, bottom_shift = bottom * plane.row_shift;
    const double left = (box.first_column - from.last_column) * plane.column_step +
                        std::min(top_shift, bottom_shift);
    const double right = (box.last_column - from.first_column) * plane.column_step +
                         std::max(top_shift, bottom_shift);
    const double x = std::max(std::max(left, -right), 0.0);
    const double y = plane.get_y(std::max(std::max(top, -bottom), 0.0));
    return x * x + y * y;
  }

  void search_leaf(std::size_t leaf, const Query& query) const {
    const Segment from = query.segment;
    const LocalPlane plane = query.plane;
    const auto compute_squared_distance = [&](const Segment& to) {
      // Adding a penalty instead of branching avoids mispredictions.
      constexpr std::array penalties{0.0, std::numeric_limits<double>::infinity()};
      return plane.compute_squared_distance(to.row - from.row,
                                            find_column_offset(from, to, plane)) +
             penalties[to.patch_index == from.patch_index ? 1 : 0];
    };
    const std::size_t begin = leaf * leaf_size, end = std::min(begin + leaf_size, segments_.size());
    double minimum = query.match.squared_distance;
    std::size_t nearest = end;
    for (std::size_t i = begin; i < end; ++i) {
      const double squared_distance = compute_squared_distance(segments_[i]);
      nearest = squared_distance < minimum ? i : nearest;
      minimum = std::min(minimum, squared_distance);
    }
    if (nearest == end) return;
    query.match = {minimum, static_cast<std::uint32_t>(query.segment_index),
                   static_cast<std::uint32_t>(nearest)};
  }

  void search_subtree(std::size_t level, std::size_t node, const Query& query) const {
    if (level == 0) return search_leaf(node, query);
    const std::array bounds{compute_lower_bound(level - 1, 2 * node, query),
                            compute_lower_bound(level - 1, 2 * node + 1, query)};
    const std::size_t nearer = bounds[1] < bounds[0] ? 1 : 0;
    for (const std::size_t child : {nearer, 1 - nearer}) {
      if (bounds[child] < query.match.squared_distance) {
        search_subtree(level - 1, 2 * node + child, query);
      }
    }
  }

  std::span<const Segment> segments_;
  /// From the leaves up to the two children of the root.
  std::vector<std::vector<Box>> levels_;
};

/// No two patches of one class can be nearer, so a patch at this distance needs no more searches.
double compute_min_squared_distance(const LocalPlane& plane, bool has_diagonal_steps) {
  if (plane.row_shift != 0) return 0;
  const double straight =
      std::min(plane.compute_squared_distance(0, 2), plane.compute_squared_distance(2, 0));
  return has_diagonal_steps ? straight : std::min(straight, plane.compute_squared_distance(1, 1));
}

}  // namespace

NeighborFinder::NeighborFinder(std::size_t class_count, std::int64_t max_bytes)
    : segments_by_class_(class_count),
      max_segment_count_(
          std::min<std::int64_t>(max_bytes / nearest_neighbor_bytes_per_run, several_patches)) {}

void NeighborFinder::add_row(std::int32_t row, RunRow runs) {
  const std::uint64_t row_key = spread_bits(row) << 1;
  for (const Run& run : runs) {
    for (std::int32_t begin = run.begin, length = 0; begin < run.end; begin += length) {
      length = std::min(run.end - begin, max_segment_length);
      segments_by_class_[run.class_index].push_back({row_key | spread_bits(begin + length / 2), row,
                                                     begin, begin + length - 1, run.patch_index});
      ++segment_count_;
    }
  }
  if (segment_count_ > max_segment_count_) {
    throw ArgumentError("metrics", "the nearest-neighbor metrics (enn) exceed the memory limit");
  }
}

void NeighborFinder::finish(PatchTable& patches, const Spacing& spacing, bool has_diagonal_steps,
                            const std::function<void(double)>& report_progress) {
  const PatchPlanes planes(spacing);
  std::vector<Match> matches(patches.size());
  std::int64_t searched_count = 0;
  for (base::Buffer<Segment>& class_segments : segments_by_class_) {
    base::Buffer<Segment> segments = std::move(class_segments);
    if (segments.empty()) continue;
    base::radix_sort(segments, std::ranges::max(segments, {}, &Segment::morton_key).morton_key,
                     [](const Segment& segment) { return segment.morton_key; });
    const SegmentTree tree(segments);
    const auto search = [&](std::size_t i, auto search_leaves) {
      const LocalPlane plane = planes.get_plane(patches[segments[i].patch_index]);
      Match& match = matches[segments[i].patch_index];
      if (match.squared_distance > compute_min_squared_distance(plane, has_diagonal_steps)) {
        (tree.*search_leaves)(i, plane, match);
      }
    };
    // The leaves alone give most patches a tight bound, or their result.
    for (std::size_t i = 0; i < segments.size(); ++i) search(i, &SegmentTree::search_own_leaf);
    for (std::size_t i = 0; i < segments.size(); ++i) {
      if (++searched_count % (1 << 16) == 0) {
        base::check_cancellation();
        report_progress(static_cast<double>(searched_count) / static_cast<double>(segment_count_));
      }
      search(i, &SegmentTree::search_other_leaves);
    }
    for (std::size_t i = 0; i < segments.size(); ++i) {
      const Segment& from = segments[i];
      const Match& match = matches[from.patch_index];
      if (match.segment_index != i || std::isinf(match.squared_distance)) continue;
      // Where cell sizes vary, the plane halfway between the two cells is the most accurate.
      const Segment& to = segments[match.neighbor_index];
      const LocalPlane plane(spacing, (from.row + 0.0 + to.row) / 2,
                             (from.first_column + 0.0 + to.last_column) / 2);
      patches[from.patch_index].neighbor_distance = std::sqrt(plane.compute_squared_distance(
          to.row - from.row, SegmentTree::find_column_offset(from, to, plane)));
    }
  }
}

}  // namespace gridreach::landscape
