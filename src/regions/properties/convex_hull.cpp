// The convex image of scikit-image: the cells whose centers lie in the convex hull of the centers
// of the region's cell faces. Doubled coordinates make those points integers, so all tests are
// exact. Only the first and last cell of each row can matter, and rows arrive sorted, so a plane's
// hull is two monotone chains (Andrew, 1979).

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <vector>

#include "core/base/parallel.hpp"
#include "regions/properties/area.hpp"
#include "regions/properties/polytope.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

std::int64_t divide_floor(std::int64_t numerator, std::int64_t positive_denominator) {
  return numerator / positive_denominator - (numerator % positive_denominator < 0 ? 1 : 0);
}

/// One side of a convex polygon: the greatest `x` for each `y`. The other side has `x` negated.
class Chain {
 public:
  struct Vertex {
    std::int64_t y, x;
  };

  void clear() { vertices_.clear(); }

  /// `y` must not decrease.
  void add_point(std::int64_t y, std::int64_t x) {
    if (!vertices_.empty() && vertices_.back().y == y) {
      x = std::max(x, vertices_.back().x);
      vertices_.pop_back();
    }
    while (vertices_.size() > 1) {
      const Vertex &a = vertices_.end()[-2], &b = vertices_.back();
      if ((b.x - a.x) * (y - a.y) > (x - a.x) * (b.y - a.y)) break;
      vertices_.pop_back();
    }
    vertices_.push_back({y, x});
  }

  /// Becomes the side of the face centers of the cells of `centers`, in doubled coordinates.
  void assign_faces(const Chain& centers) {
    clear();
    for (const auto& [y, x] : centers.vertices_) {
      add_point(2 * y - 1, 2 * x);
      add_point(2 * y, 2 * x + 1);
      add_point(2 * y + 1, 2 * x);
    }
  }

  /// For doubled coordinates: calls `visit(y, x)` with the last cell of each row.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    std::int64_t y = (vertices_.front().y + 1) / 2;
    for (auto from = vertices_.begin(), to = from + 1; to != vertices_.end(); from = to++) {
      const std::int64_t height = to->y - from->y, width = to->x - from->x;
      for (; 2 * y <= to->y; ++y) {
        visit(y, divide_floor(from->x * height + width * (2 * y - from->y), 2 * height));
      }
    }
  }

  [[nodiscard]] std::span<const Vertex> get_vertices() const { return vertices_; }

 private:
  std::vector<Vertex> vertices_;
};

/// Side 0 holds the last columns, and side 1 the negated first columns.
using Polygon = std::array<Chain, 2>;
constexpr std::array<std::int64_t, 2> side_signs{1, -1};

/// Builds convex images. Its members are buffers that the regions share.
class ConvexImage {
 public:
  /// Returns the number of cells. With `finds_corners`, `compute_diameter` may follow.
  std::int64_t build(const RegionRuns& region, bool finds_corners) {
    corners_.clear();
    return region.context.axis_count == 2 ? build_2d(region.runs, finds_corners)
                                          : build_3d(region.runs, finds_corners);
  }

  /// The greatest distance between two face centers of the image. `sizes` is 0 on an added axis.
  double compute_diameter(const PerAxis<double>& sizes);

 private:
  struct Corner {
    PerAxis<double> position;
    double radius;
  };

  void trace_centers(RunSpan runs, std::int64_t (RegionRun::*get_y)() const);
  void add_corner(std::int64_t slice, std::int64_t row, std::int64_t column) {
    corners_.push_back(
        {{static_cast<double>(slice), static_cast<double>(row), static_cast<double>(column)}, 0});
  }
  std::int64_t build_2d(RunSpan runs, bool finds_corners);
  std::int64_t build_3d(RunSpan runs, bool finds_corners);
  void list_face_centers(RunSpan runs);
  void rasterize_facet(const Polytope::Facet& facet);

  Polygon centers_;
  Chain faces_;
  /// Cells of the image, among them all vertices of its hull.
  std::vector<Corner> corners_;

  Polytope polytope_;
  std::vector<Polytope::Point> points_;
  /// The region's lines, as a box, and for each its last column and its negated first column.
  std::int64_t first_slice_ = 0, first_row_ = 0, row_count_ = 0;
  std::vector<std::array<std::int32_t, 2>> line_ends_;
};

void ConvexImage::trace_centers(RunSpan runs, std::int64_t (RegionRun::*get_y)() const) {
  for (Chain& side : centers_) side.clear();
  for_each_line(runs, [&](RunSpan line) {
    const std::int64_t y = std::invoke(get_y, line.front());
    centers_[0].add_point(y, line.back().end - 1);
    centers_[1].add_point(y, -line.front().begin);
  });
}

std::int64_t ConvexImage::build_2d(RunSpan runs, bool finds_corners) {
  trace_centers(runs, &RegionRun::get_slice);
  std::int64_t count = runs.back().get_slice() - runs.front().get_slice() + 1;
  for (int side = 0; side < 2; ++side) {
    Chain& chain = centers_[side];
    faces_.assign_faces(chain);
    chain.clear();
    faces_.for_each_row([&](std::int64_t y, std::int64_t x) {
      count += x;
      if (finds_corners) chain.add_point(y, x);
    });
    for (const auto& [y, x] : chain.get_vertices()) add_corner(y, 0, side_signs[side] * x);
  }
  return count;
}

void ConvexImage::list_face_centers(RunSpan runs) {
  points_.clear();
  LineCursor cursor(runs);
  for (RunSpan rest = runs; !rest.empty();) {
    const std::int64_t slice = rest.front().get_slice();
    const RunSpan plane = cursor.seek(RegionRun::to_line(slice, 0), RegionRun::lines_per_slice);
    rest = rest.subspan(plane.size());
    trace_centers(plane, &RegionRun::get_row);
    for (int side = 0; side < 2; ++side) {
      const std::int64_t sign = side_signs[side];
      for (const auto& [y, x] : centers_[side].get_vertices()) {
        points_.push_back({2 * slice - 1, 2 * y, 2 * sign * x});
        points_.push_back({2 * slice + 1, 2 * y, 2 * sign * x});
      }
      faces_.assign_faces(centers_[side]);
      for (const auto& [y, x] : faces_.get_vertices()) points_.push_back({2 * slice, y, sign * x});
    }
  }
}

/// Sets one end of each line that passes through the facet.
void ConvexImage::rasterize_facet(const Polytope::Facet& facet) {
  const std::int64_t column_normal = facet.normal[scan::column_axis];
  if (facet.is_removed || column_normal == 0) return;
  const int side = column_normal > 0 ? 0 : 1;
  const Polytope::Point &a = points_[facet.vertices[0]], &b = points_[facet.vertices[1]],
                        &c = points_[facet.vertices[2]];
  const auto [min_slice, max_slice] = std::minmax({a[0], b[0], c[0]});
  const auto [min_row, max_row] = std::minmax({a[1], b[1], c[1]});
  for (std::int64_t slice = (min_slice + 1) / 2; 2 * slice <= max_slice; ++slice) {
    for (std::int64_t row = (min_row + 1) / 2; 2 * row <= max_row; ++row) {
      const auto get_margin = [&](const Polytope::Point& from, const Polytope::Point& to) {
        return side_signs[side] * ((to[0] - from[0]) * (2 * row - from[1]) -
                                   (to[1] - from[1]) * (2 * slice - from[0]));
      };
      if ((get_margin(a, b) | get_margin(b, c) | get_margin(c, a)) < 0) continue;
      line_ends_[(slice - first_slice_) * row_count_ + row - first_row_][side] =
          static_cast<std::int32_t>(divide_floor(-facet.get_height({2 * slice, 2 * row, 0}),
                                                 2 * std::abs(column_normal)));
    }
  }
}

std::int64_t ConvexImage::build_3d(RunSpan runs, bool finds_corners) {
  const auto [lowest, highest] = std::ranges::minmax(runs, {}, &RegionRun::get_row);
  first_slice_ = runs.front().get_slice();
  first_row_ = lowest.get_row();
  row_count_ = highest.get_row() - first_row_ + 1;
  const std::int64_t slice_count = runs.back().get_slice() - first_slice_ + 1;
  // A line that misses the hull keeps a last column before its first.
  line_ends_.assign(static_cast<std::size_t>(slice_count * row_count_), {-1, 0});
  list_face_centers(runs);
  for (const Polytope::Facet& facet : polytope_.build(points_)) rasterize_facet(facet);

  std::int64_t count = 0;
  for (std::int64_t slice = 0; slice < slice_count; ++slice) {
    for (Chain& side : centers_) side.clear();
    for (std::int64_t row = 0; row < row_count_; ++row) {
      const auto& ends = line_ends_[slice * row_count_ + row];
      const std::int64_t length = std::int64_t{ends[0]} + ends[1] + 1;
      if (length <= 0) continue;
      count += length;
      for (int side = 0; finds_corners && side < 2; ++side)
        centers_[side].add_point(row, ends[side]);
    }
    for (int side = 0; side < 2; ++side) {
      for (const auto& [y, x] : centers_[side].get_vertices()) {
        add_corner(slice, y, side_signs[side] * x);
      }
    }
  }
  return count;
}

// The farthest face centers of two cells lie on the same axis, one cell farther apart than the
// cells' centers. Pairs are tried by decreasing distance from the mean, which bounds the rest.
double ConvexImage::compute_diameter(const PerAxis<double>& sizes) {
  PerAxis<double> mean{};
  for (const Corner& corner : corners_) {
    for (int axis = 0; axis < scan::scan_axes; ++axis) mean[axis] += corner.position[axis];
  }
  for (double& sum : mean) sum = std::round(sum / static_cast<double>(corners_.size()));
  for (auto& [position, radius] : corners_) {
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      position[axis] = (position[axis] - mean[axis]) * sizes[axis];
      radius += position[axis] * position[axis];
    }
    radius = std::sqrt(radius);
  }
  constexpr std::size_t max_unsorted_count = 32;
  const bool is_sorted = corners_.size() > max_unsorted_count;
  if (is_sorted) std::ranges::sort(corners_, std::greater(), &Corner::radius);

  const double max_size = std::ranges::max(sizes);
  double max_square = 0;
  for (auto first = corners_.begin(); first != corners_.end(); ++first) {
    const double min_radius = is_sorted ? std::sqrt(max_square) - max_size - first->radius : -1;
    for (auto second = first; second != corners_.end() && second->radius > min_radius; ++second) {
      double square = 0, extension = 0;
      for (int axis = 0; axis < scan::scan_axes; ++axis) {
        const double distance = std::abs(first->position[axis] - second->position[axis]);
        square += distance * distance;
        extension = std::max(extension, sizes[axis] * (2 * distance + sizes[axis]));
      }
      max_square = std::max(max_square, square + extension);
    }
    if ((first - corners_.begin()) % 1024 == 1023) base::check_cancellation();
  }
  return std::sqrt(max_square);
}

/// Holds nothing. Its presence in the schema asks `ConvexHull` for the diameter.
struct DiameterRequest {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::none};
};

struct ConvexHull {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::none};
  using Workspace = ConvexImage;

  void add_region(const RegionRuns& region, ConvexImage& image) {
    const bool needs_diameter = region.schema.find_entry(accumulator<DiameterRequest>) != nullptr;
    cell_count = static_cast<double>(image.build(region, needs_diameter));
    if (!needs_diameter) return;
    const RegionRun& middle = region.runs[region.runs.size() / 2];
    PerAxis<double> sizes =
        region.context.get_cell_sizes(middle.get_slice(), middle.begin + middle.get_length() / 2);
    if (!region.context.has_axis(scan::row_axis)) sizes[scan::row_axis] = 0;
    diameter = image.compute_diameter(sizes);
  }

  double cell_count = 0, diameter = 0;
};

constexpr std::array properties{
    define_property<ConvexHull, VaryingArea>(
        {.name = "area_convex", .min_axis_count = 2},
        [](const Region& region) { return to_area(region, region.get<ConvexHull>().cell_count); }),
    define_property<ConvexHull>({.name = "solidity", .min_axis_count = 2},
                                [](const Region& region) {
                                  return region.get_size() / region.get<ConvexHull>().cell_count;
                                }),
    define_property<ConvexHull, DiameterRequest>(
        {.name = "feret_diameter_max", .min_axis_count = 2},
        [](const Region& region) { return region.get<ConvexHull>().diameter; }),
};

}  // namespace

std::span<const Property> get_convex_hull_properties() { return properties; }

}  // namespace gridreach::regions
