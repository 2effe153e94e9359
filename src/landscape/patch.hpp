#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <span>

#include "core/base/paged_vector.hpp"
#include "gridreach/spacing.hpp"

namespace gridreach::landscape {

inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// Lengths are in meters and areas in square meters.
struct Patch {
  /// From `measure`.
  std::int64_t cell_count, face_count;
  double area, perimeter;
  double centroid_row, centroid_column;
  std::int32_t last_row;
  std::uint32_t class_index;

  /// From the pass over the rows.
  double centroid_distance_sum = 0;
  std::int64_t diagonal_pair_count = 0;
  double circle_area = 0;
  double core_area = 0;
  std::uint32_t core_count = 0;
  /// The index of its convex hull, while its rows are being read.
  std::int32_t hull_index = -1;
  double neighbor_distance = undefined;
};

/// Background regions are patches here too, so that edges and the total area follow from them.
using PatchTable = base::PagedVector<Patch>;

/// The cells of one patch in columns `begin` to `end - 1` of a row.
struct Run {
  std::int32_t begin, end;
  std::uint32_t patch_index, class_index;
};

/// By rising column.
using RunRow = std::span<const Run>;

/// Calls `visit(a, b)` for each pair of runs whose columns overlap once `b` is widened by `margin`
/// on both sides.
template <class Visit>
void for_each_overlap(RunRow row_a, RunRow row_b, std::int32_t margin, const Visit& visit) {
  auto first = row_b.begin();
  for (const Run& a : row_a) {
    while (first != row_b.end() && first->end + margin <= a.begin) ++first;
    for (auto b = first; b != row_b.end() && b->begin - margin < a.end; ++b) visit(a, *b);
  }
}

/// The tangent plane at one cell: an offset of r rows and c columns is at
/// x = c * column_step + r * row_shift, y = r * row_step.
struct LocalPlane {
  LocalPlane(const Spacing& spacing, double row, double column) {
    const auto r = static_cast<std::int64_t>(row), c = static_cast<std::int64_t>(column);
    const double height = spacing.get_size(0, r, c), shear = spacing.get_shear(r, c);
    column_step = spacing.get_size(1, r, c);
    row_shift = height * shear;
    row_step = shear == 0 ? height : height * std::sqrt(1 - shear * shear);
  }

  [[nodiscard]] double get_x(double rows, double columns) const {
    return columns * column_step + rows * row_shift;
  }
  [[nodiscard]] double get_y(double rows) const { return rows * row_step; }
  [[nodiscard]] double compute_squared_distance(double rows, double columns) const {
    return get_x(rows, columns) * get_x(rows, columns) + get_y(rows) * get_y(rows);
  }

  double column_step, row_shift, row_step;
};

/// The plane at a patch's centroid. It is computed once if the spacing is constant.
class PatchPlanes {
 public:
  explicit PatchPlanes(const Spacing& spacing) : spacing_(&spacing), constant_(spacing, 0, 0) {}

  [[nodiscard]] LocalPlane get_plane(const Patch& patch) const {
    return spacing_->varies() ? LocalPlane(*spacing_, patch.centroid_row, patch.centroid_column)
                              : constant_;
  }

 private:
  const Spacing* spacing_;
  LocalPlane constant_;
};

}  // namespace gridreach::landscape
