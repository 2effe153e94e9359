#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace gridreach::regions {

/// The convex hull of integer points in 3D, by Quickhull (Barber, Dobkin and Huhdanpaa, 1996). All
/// predicates are exact, provided that the volume of the box around the points and the origin is
/// below 2^59. Building again reuses the memory.
class Polytope {
 public:
  using Point = std::array<std::int64_t, 3>;

  /// A triangle, counterclockwise from outside. Coplanar ones are not merged.
  struct Facet {
    /// Positive for a point outside its plane.
    [[nodiscard]] std::int64_t get_height(const Point& point) const {
      return normal[0] * point[0] + normal[1] * point[1] + normal[2] * point[2] - offset;
    }

    Point normal;
    std::int64_t offset;
    /// Indices of the points. Neighbor i lies across the edge from vertex i to the next.
    std::array<std::int32_t, 3> vertices, neighbors;
    /// The head of the list of the points outside it, which is the highest of them.
    std::int32_t first_outside;
    bool is_removed;
  };

  /// The points must not all lie in one plane. The result includes removed facets.
  std::span<const Facet> build(std::span<const Point> points);

 private:
  struct HorizonEdge {
    std::int32_t from, to, outer_facet;
  };
  static constexpr std::int32_t none = -1;

  void add_facet(std::int32_t a, std::int32_t b, std::int32_t c);
  void build_tetrahedron();
  void assign_point(std::int32_t point, std::size_t first_facet);
  void add_vertex(std::int32_t facet);

  std::span<const Point> points_;
  std::vector<Facet> facets_;
  /// By point: the next in its facet's list, and the new facet whose horizon edge starts there.
  std::vector<std::int32_t> next_outside_, facet_by_vertex_;
  std::vector<std::int32_t> visible_facets_;
  std::vector<HorizonEdge> horizon_;
};

}  // namespace gridreach::regions
