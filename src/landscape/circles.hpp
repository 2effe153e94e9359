#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "landscape/patch.hpp"

namespace gridreach::landscape {

/// The smallest circle around the cell corners of each patch. The convex hull of each open patch
/// grows row by row (Andrew's monotone chain), and after its last row Welzl's algorithm runs on the
/// hull's vertices.
class CircleFinder {
 public:
  CircleFinder(PatchTable& patches, const Spacing& spacing)
      : patches_(&patches), planes_(spacing) {}

  /// Sets `Patch::circle_area` of the patches that end in this row.
  void add_row(std::int32_t row, RunRow runs);

 private:
  struct Corner {
    std::int32_t row, column;
  };
  struct Point {
    double x, y;
  };
  struct Hull {
    /// The left and the right side, from top to bottom.
    std::array<std::vector<Corner>, 2> chains;
    /// The patch's extent in `row`.
    std::int32_t row = -1, begin = 0, end = 0;
  };

  static void extend_chain(std::vector<Corner>& chain, Corner corner, int side);
  double compute_circle_area(const Hull& hull, const LocalPlane& plane);

  PatchTable* patches_;
  PatchPlanes planes_;
  std::vector<Hull> hulls_;
  std::vector<std::int32_t> unused_hulls_;
  std::vector<std::uint32_t> row_patches_;
  std::vector<Point> points_;
};

}  // namespace gridreach::landscape
