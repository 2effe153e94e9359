#include "landscape/circles.hpp"

#include <algorithm>
#include <numbers>
#include <random>

namespace gridreach::landscape {

/// `side` is 1 for the left chain and -1 for the right one.
void CircleFinder::extend_chain(std::vector<Corner>& chain, Corner corner, int side) {
  if (!chain.empty() && chain.back().row == corner.row) {
    if (side * (corner.column - chain.back().column) >= 0) return;
    chain.pop_back();
  }
  for (; chain.size() >= 2; chain.pop_back()) {
    const Corner a = chain[chain.size() - 2], b = chain.back();
    const std::int64_t cross = std::int64_t{b.row - a.row} * (corner.column - a.column) -
                               std::int64_t{b.column - a.column} * (corner.row - a.row);
    if (side * cross > 0) break;
  }
  chain.push_back(corner);
}

double CircleFinder::compute_circle_area(const Hull& hull, const LocalPlane& plane) {
  points_.clear();
  const Corner origin = hull.chains[0][0];
  for (const std::vector<Corner>& chain : hull.chains) {
    for (const Corner corner : chain) {
      const double rows = corner.row - origin.row;
      points_.push_back({plane.get_x(rows, corner.column - origin.column), plane.get_y(rows)});
    }
  }
  // A random order makes the expected time linear. The seed is fixed for reproducible rounding.
  constexpr std::size_t max_unshuffled_count = 16;
  if (points_.size() > max_unshuffled_count) std::ranges::shuffle(points_, std::minstd_rand());

  Point center = points_[0];
  double squared_radius = 0;
  const auto get_squared_distance = [&](Point p) {
    return (p.x - center.x) * (p.x - center.x) + (p.y - center.y) * (p.y - center.y);
  };
  const auto is_outside = [&](Point p) {
    return get_squared_distance(p) > squared_radius * (1 + 1e-12);
  };
  const auto set_circle = [&](Point new_center, Point on_circle) {
    center = new_center;
    squared_radius = get_squared_distance(on_circle);
  };
  for (std::size_t i = 1; i < points_.size(); ++i) {
    const Point a = points_[i];
    if (!is_outside(a)) continue;
    set_circle(a, a);
    for (std::size_t j = 0; j < i; ++j) {
      const Point b{points_[j].x - a.x, points_[j].y - a.y};
      if (!is_outside(points_[j])) continue;
      set_circle({a.x + b.x / 2, a.y + b.y / 2}, a);
      for (std::size_t k = 0; k < j; ++k) {
        if (!is_outside(points_[k])) continue;
        const Point c{points_[k].x - a.x, points_[k].y - a.y};
        const double b_norm = b.x * b.x + b.y * b.y, c_norm = c.x * c.x + c.y * c.y;
        const double scale = 0.5 / (b.x * c.y - b.y * c.x);
        set_circle({a.x + (c.y * b_norm - b.y * c_norm) * scale,
                    a.y + (b.x * c_norm - c.x * b_norm) * scale},
                   a);
      }
    }
  }
  return std::numbers::pi * squared_radius;
}

void CircleFinder::add_row(std::int32_t row, RunRow runs) {
  row_patches_.clear();
  for (const Run& run : runs) {
    Patch& patch = (*patches_)[run.patch_index];
    if (patch.cell_count == 1) continue;  // Its metric is 0 by definition.
    if (patch.hull_index < 0) {
      if (unused_hulls_.empty()) {
        unused_hulls_.push_back(static_cast<std::int32_t>(hulls_.size()));
        hulls_.emplace_back();
      }
      patch.hull_index = unused_hulls_.back();
      unused_hulls_.pop_back();
    }
    Hull& hull = hulls_[patch.hull_index];
    if (hull.row != row) {
      hull.row = row;
      hull.begin = run.begin;
      row_patches_.push_back(run.patch_index);
    }
    hull.end = run.end;
  }
  for (const std::uint32_t patch_index : row_patches_) {
    Patch& patch = (*patches_)[patch_index];
    Hull& hull = hulls_[patch.hull_index];
    for (const std::int32_t corner_row : {row, row + 1}) {
      extend_chain(hull.chains[0], {corner_row, hull.begin}, 1);
      extend_chain(hull.chains[1], {corner_row, hull.end}, -1);
    }
    if (row < patch.last_row) continue;
    patch.circle_area = compute_circle_area(hull, planes_.get_plane(patch));
    for (std::vector<Corner>& chain : hull.chains) chain.clear();
    unused_hulls_.push_back(patch.hull_index);
  }
}

}  // namespace gridreach::landscape
