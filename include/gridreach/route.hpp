#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

#include "gridreach/band.hpp"
#include "gridreach/spacing.hpp"

namespace gridreach {

/// Up to this many distinct points, the depot included, the order of the visits is optimal.
inline constexpr std::size_t most_points_for_shortest_route = 12;

/// Declares that the grid is a window of a larger model.
struct RouteWindow {
  /// The shape that `RouteOptions::spacing` describes.
  Shape model_shape{};
  /// The model's cell at (0, 0) of the window.
  Point origin{};
  /// Whether a route could continue beyond the first row, last row, first column and last column.
  std::array<bool, 4> open_edges{};
};

/// A search reached an open edge, so the model might have a better route than its window.
class WindowTooSmall : public std::runtime_error {
 public:
  WindowTooSmall() : std::runtime_error("window: the search for a route reached an open edge") {}
};

/// A route's cost is its horizontal length plus `climb_weight` times its climb.
struct RouteOptions {
  /// The cell sizes, in the unit of the route's length. Empty for 1.
  Spacing spacing{};
  /// The cosine of the angle between the two axes. Unless 0, it replaces that of `spacing`.
  double shear = 0;
  /// 0 gives the shortest route. By default it is 0.001 times the length over the climb of the
  /// shortest route, whose order is kept, so the route is at most 0.1% longer.
  std::optional<double> climb_weight{};
  /// The limit on each step's rise or fall over its length.
  std::optional<double> max_grade{};
  /// The length that a difference of 1 between cell values stands for.
  double vertical_scale = 1;
  /// If false, the route ends at its last visit.
  bool closed = true;
  /// Visits the points in the given order.
  bool keep_order = false;
  std::optional<RouteWindow> window{};
};

struct Route {
  /// Each cell is a neighbor of the one before. The depot is the first and, in a closed route, the
  /// last; where all points are the depot, it is the only one.
  std::vector<Point> cells;
  /// For each of `cells`, the length of the route up to it.
  std::vector<double> distances;
  /// The index of each point, in the order of the visits, starting with 0.
  std::vector<std::size_t> order;
  /// For each visit in `order`, its index in `cells`.
  std::vector<std::size_t> arrivals;
  /// Horizontal.
  double length = 0;
  /// Whether the order of the visits is optimal or was given. If not, it comes from a heuristic
  /// that is at most twice as long as the shortest.
  bool shortest = true;
  /// The sum of all rises, in cell values.
  double climb = 0;
  /// The greatest rise or fall of a step over its length.
  double steepest_grade = 0;
  /// The weight that was used.
  double climb_weight = 0;
};

/// A route of least cost on a 2D grid, from the first point through all the others, that never
/// leaves the band. The band must contain every point's value. Throws `Unreachable` if the band,
/// `options.avoid` or `extras.max_grade` separates the points. Time is that of a few searches of
/// the band's region, or of one for each of up to 12 points. Each thread takes 9 bytes per cell of
/// that region's bounding box, in addition to 5 that they share.
Route route(const AnyGridView& elevation, std::span<const Point> points, const Band& band,
            const BandOptions& options = {}, const RouteOptions& extras = {});

}  // namespace gridreach
