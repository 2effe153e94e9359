#pragma once

#include <cstdint>
#include <vector>

#include "formats/features.hpp"
#include "gridreach/grid.hpp"
#include "render/regions/corner_sorter.hpp"

namespace gridreach::cli::render {

/// Traces the borders of labeled regions along the edges of their cells, without holding the grid.
/// One pass over pairs of rows lists every outline's corners. They are sorted by label, and a sweep
/// over one region's corners links them into rings.
///
/// Parts that meet only at corners are separate polygons, and no ring touches itself, so the
/// geometry is valid by the OGC rules. A vertex is also kept where the neighboring region changes,
/// so that shared borders still match after reprojection.
class OutlineTracer {
 public:
  /// Memory that `trace_next_region` takes for each corner of the region, its result included.
  static constexpr double bytes_per_corner = 90;
  static constexpr double bytes_per_column = 24;

  OutlineTracer(std::int64_t width, std::int64_t sort_bytes);

  /// The next rows of labels: dense, uint32 or uint64, with 0 for no region.
  void add_rows(const AnyGridView& labels);

  /// Call it after the last row. Returns the number of corners of the most complex region.
  std::size_t finish();

  /// The outline of label 1, then 2, and so on. x is the column and y the row.
  std::vector<formats::Polygon> trace_next_region();

 private:
  /// Lists the corners between `upper_row_` and `lower_row_`, then advances by one row.
  void add_row_boundary();
  void link_corners();
  void split_touching_rings();

  /// With a 0 at both ends.
  std::vector<std::uint64_t> upper_row_, lower_row_;
  std::int32_t row_ = 0;
  CornerSorter sorter_;

  /// One region's corners in row-major order. For each, its successor, and its ring or polygon.
  std::vector<Corner> corners_;
  std::vector<std::uint32_t> successors_, groups_;
  /// State of a sweep, for each column.
  std::vector<std::uint32_t> column_state_;
};

}  // namespace gridreach::cli::render
