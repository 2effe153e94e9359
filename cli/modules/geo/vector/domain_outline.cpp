#include "modules/geo/vector/domain_outline.hpp"

#include <array>
#include <cmath>
#include <map>
#include <utility>

namespace gridreach::cli::geo {
namespace {

using formats::MapPoint;

/// Lattice intervals across the grid, and beyond it on each side.
constexpr int interval_count = 128, margin = 3;
/// In cells.
constexpr double max_chord_error = 0.005, bisection_tolerance = 1e-6;

class DomainTracer {
 public:
  DomainTracer(const Shape& shape, const std::function<bool(MapPoint)>& is_inside)
      : is_inside_(is_inside),
        step_{static_cast<double>(shape[1]) / interval_count,
              static_cast<double>(shape[0]) / interval_count} {}

  std::vector<formats::Ring> trace_rings() const {
    std::map<Crossing, Crossing> successors = link_crossings();
    std::vector<formats::Ring> rings;
    while (!successors.empty()) {
      formats::Ring& ring = rings.emplace_back();
      for (auto link = successors.extract(successors.begin()); link;
           link = successors.extract(link.mapped())) {
        append_boundary(find_point(link.key()), find_point(link.mapped()), 8, ring);
      }
    }
    return rings;
  }

 private:
  /// A lattice node's column and row.
  using Node = std::pair<int, int>;
  /// A lattice edge, from its node inside the domain to its node outside.
  using Crossing = std::pair<Node, Node>;

  [[nodiscard]] MapPoint to_point(const Node& node) const {
    return {node.first * step_.x, node.second * step_.y};
  }

  /// The outermost nodes are outside, so that every contour closes.
  [[nodiscard]] bool contains(const MapPoint& point) const {
    constexpr double middle = interval_count / 2.0, radius = middle + margin - 0.5;
    return std::abs(point.x / step_.x - middle) < radius &&
           std::abs(point.y / step_.y - middle) < radius && is_inside_(point);
  }

  [[nodiscard]] MapPoint bisect(MapPoint inside, MapPoint outside) const {
    while (std::hypot(inside.x - outside.x, inside.y - outside.y) > bisection_tolerance) {
      const MapPoint middle = formats::compute_midpoint(inside, outside);
      (contains(middle) ? inside : outside) = middle;
    }
    return inside;
  }

  [[nodiscard]] MapPoint find_point(const Crossing& crossing) const {
    return bisect(to_point(crossing.first), to_point(crossing.second));
  }

  /// In each square, links every crossing that leaves the domain to the next that enters it, going
  /// counterclockwise. The domain is then on the left.
  [[nodiscard]] std::map<Crossing, Crossing> link_crossings() const {
    constexpr int side = interval_count + 2 * margin + 1;
    std::vector<bool> nodes;
    nodes.reserve(side * side);
    for (int i = 0; i < side * side; ++i) {
      nodes.push_back(contains(to_point({i % side - margin, i / side - margin})));
    }
    std::map<Crossing, Crossing> successors;
    for (int y = -margin; y < interval_count + margin; ++y) {
      for (int x = -margin; x < interval_count + margin; ++x) {
        const std::array<Node, 4> corners{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
        const auto is_set = [&](std::size_t corner) -> bool {
          return nodes[(corners[corner % 4].second + margin) * side + corners[corner % 4].first +
                       margin];
        };
        for (std::size_t from = 0; from < 4; ++from) {
          if (!is_set(from) || is_set(from + 1)) continue;
          std::size_t to = from + 2;
          while (!is_set(to)) ++to;
          successors[{corners[from], corners[(from + 1) % 4]}] = {corners[to % 4],
                                                                  corners[(to - 1) % 4]};
        }
      }
    }
    return successors;
  }

  /// Appends `from` and the boundary after it, without `to`.
  // NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`.
  void append_boundary(MapPoint from, MapPoint to, int depth, formats::Ring& ring) const {
    const MapPoint middle = formats::compute_midpoint(from, to);
    const MapPoint normal{(from.y - to.y) / 2, (to.x - from.x) / 2};
    const MapPoint left{middle.x + normal.x, middle.y + normal.y};
    const MapPoint right{middle.x - normal.x, middle.y - normal.y};
    if (depth > 0 && contains(left) && !contains(right)) {
      const MapPoint point = bisect(left, right);
      if (std::hypot(point.x - middle.x, point.y - middle.y) > max_chord_error) {
        append_boundary(from, point, depth - 1, ring);
        return append_boundary(point, to, depth - 1, ring);
      }
    }
    ring.push_back(from);
  }

  const std::function<bool(MapPoint)>& is_inside_;
  MapPoint step_;
};

}  // namespace

Geometry trace_domain(const Shape& shape, const std::function<bool(MapPoint)>& is_inside) {
  Geometry domain = make_multipolygon({});
  for (const formats::Ring& ring : DomainTracer(shape, is_inside).trace_rings()) {
    domain = take_geometry(OGR_G_SymDifference(domain.get(), make_valid_area(ring).get()));
  }
  return domain;
}

}  // namespace gridreach::cli::geo
