#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/scan/predicate.hpp"
#include "core/simd/bits.hpp"
#include "gridreach/shape.hpp"

namespace gridreach::scan {

/// The scan always sees three axes; a 2D grid has one row in each slice. Runs lie along columns.
inline constexpr int slice_axis = 0, row_axis = 1, column_axis = 2, scan_axes = 3;

/// The indices of the bit planes of a scan.
namespace plane {
/// Cells that belong to some region.
inline constexpr int inside = 0;
/// Cells at index 0 of the row or column axis.
constexpr int edge(int axis) { return axis; }
/// Cells that join their neighbor in a direction. Directions 0 to 2 go back along that axis.
constexpr int link(int direction) { return 3 + direction; }
inline constexpr int max_directions = 13;
inline constexpr int count = link(max_directions);
}  // namespace plane

/// A `FilterTerm` that reads a plane `distance` cells before the cell in question.
struct PlaneTerm {
  std::int64_t distance;
  int plane;
  simd::FilterTerm::Role role;
};

/// The offset to one earlier neighbor, and the filters for its links. A link is a pair of neighbors
/// that join, stored as a bit at the later cell.
struct Direction {
  /// In row-major positions. 0 if the grid is too thin to have this neighbor.
  std::int64_t distance = 0;
  /// The same without the step along the row.
  std::int64_t row_distance = 0;
  /// For a face: selects the links among the cells whose values join; empty if all are links. For a
  /// diagonal: selects the cells whose values must be compared.
  std::vector<PlaneTerm> candidates;
  /// Selects the links that no other links imply. Only these run adjacencies reach the disjoint
  /// sets.
  std::vector<PlaneTerm> adjacencies;
};

/// Connectivity as data, so that one scan serves them all.
struct Neighborhood {
  /// The three axes, then the diagonals.
  std::vector<Direction> directions;
  /// How far before and after a cell any term reads.
  std::int64_t behind = 0, ahead = 0;
};

/// Which cells may belong to no region.
enum class Outside : std::uint8_t {
  none,
  /// Whole classes, so a cell that equals one inside is inside too.
  by_value,
  any,
};

/// `connectivity_rank` is the number of axes on which a step may move.
Neighborhood make_neighborhood(const Shape& shape, int connectivity_rank,
                               const ConnectivityPredicate& predicate, Outside outside);

}  // namespace gridreach::scan
