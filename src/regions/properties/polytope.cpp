#include "regions/properties/polytope.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/base/parallel.hpp"

namespace gridreach::regions {
namespace {

using Point = Polytope::Point;

Point compute_normal(const Point& a, const Point& b, const Point& c) {
  const Point u{b[0] - a[0], b[1] - a[1], b[2] - a[2]}, v{c[0] - a[0], c[1] - a[1], c[2] - a[2]};
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

}  // namespace

void Polytope::add_facet(std::int32_t a, std::int32_t b, std::int32_t c) {
  Facet& facet =
      facets_.emplace_back(compute_normal(points_[a], points_[b], points_[c]), 0,
                           std::array{a, b, c}, std::array{none, none, none}, none, false);
  facet.offset = facet.get_height(points_[a]);
}

void Polytope::build_tetrahedron() {
  const auto find_max = [&](const auto& get_score) {
    return static_cast<std::int32_t>(std::ranges::max_element(points_, {}, get_score) -
                                     points_.begin());
  };
  const auto sum_magnitudes = [](const Point& vector) {
    return std::abs(vector[0]) + std::abs(vector[1]) + std::abs(vector[2]);
  };
  const Point& first = points_[0];
  std::int32_t b = find_max([&](const Point& point) {
    return sum_magnitudes({point[0] - first[0], point[1] - first[1], point[2] - first[2]});
  });
  std::int32_t c = find_max(
      [&](const Point& point) { return sum_magnitudes(compute_normal(first, points_[b], point)); });
  add_facet(0, b, c);
  const Facet base = facets_.back();
  const std::int32_t d =
      find_max([&](const Point& point) { return std::abs(base.get_height(point)); });
  if (base.get_height(points_[d]) > 0) std::swap(b, c);
  facets_.clear();
  add_facet(0, b, c);
  add_facet(b, 0, d);
  add_facet(c, b, d);
  add_facet(0, c, d);
  facets_[0].neighbors = {1, 2, 3};
  facets_[1].neighbors = {0, 3, 2};
  facets_[2].neighbors = {0, 1, 3};
  facets_[3].neighbors = {0, 2, 1};
}

/// Adds a point to the list of a facet from `first_facet` on that it lies outside, if there is one.
void Polytope::assign_point(std::int32_t point, std::size_t first_facet) {
  for (Facet& facet : std::span(facets_).subspan(first_facet)) {
    const std::int64_t height = facet.get_height(points_[point]);
    if (height <= 0) continue;
    const std::int32_t head = facet.first_outside;
    const bool is_highest = head == none || height > facet.get_height(points_[head]);
    next_outside_[point] =
        std::exchange(is_highest ? facet.first_outside : next_outside_[head], point);
    return;
  }
}

/// Replaces the facets that this facet's highest point sees with a cone from it to their horizon.
void Polytope::add_vertex(std::int32_t facet) {
  const std::int32_t apex = facets_[facet].first_outside;
  facets_[facet].is_removed = true;
  visible_facets_.assign(1, facet);
  horizon_.clear();
  for (std::size_t next = 0; next < visible_facets_.size(); ++next) {
    const Facet& visible = facets_[visible_facets_[next]];
    for (int edge = 0; edge < 3; ++edge) {
      Facet& neighbor = facets_[visible.neighbors[edge]];
      if (neighbor.is_removed) continue;
      if (neighbor.get_height(points_[apex]) > 0) {
        neighbor.is_removed = true;
        visible_facets_.push_back(visible.neighbors[edge]);
      } else {
        horizon_.push_back(
            {visible.vertices[edge], visible.vertices[(edge + 1) % 3], visible.neighbors[edge]});
      }
    }
  }

  const std::size_t first_new = facets_.size();
  for (const HorizonEdge& edge : horizon_) {
    const auto index = facet_by_vertex_[edge.from] = static_cast<std::int32_t>(facets_.size());
    add_facet(edge.from, edge.to, apex);
    facets_.back().neighbors[0] = edge.outer_facet;
    Facet& outer = facets_[edge.outer_facet];
    outer.neighbors[std::ranges::find(outer.vertices, edge.to) - outer.vertices.begin()] = index;
  }
  for (const HorizonEdge& edge : horizon_) {
    const std::int32_t index = facet_by_vertex_[edge.from], next = facet_by_vertex_[edge.to];
    facets_[index].neighbors[1] = next;
    facets_[next].neighbors[2] = index;
  }
  for (const std::int32_t visible : visible_facets_) {
    for (std::int32_t point = facets_[visible].first_outside; point != none;) {
      assign_point(std::exchange(point, next_outside_[point]), first_new);
    }
  }
}

std::span<const Polytope::Facet> Polytope::build(std::span<const Point> points) {
  points_ = points;
  facets_.clear();
  next_outside_.resize(points.size());
  facet_by_vertex_.resize(points.size());
  build_tetrahedron();
  for (std::int32_t point = 0; point < std::ssize(points); ++point) assign_point(point, 0);
  for (std::int32_t facet = 0; facet < std::ssize(facets_); ++facet) {
    if (!facets_[facet].is_removed && facets_[facet].first_outside != none) add_vertex(facet);
    base::check_cancellation_after(facet, 1);
  }
  return facets_;
}

}  // namespace gridreach::regions
