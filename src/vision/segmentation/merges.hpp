#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "gridreach/vision.hpp"
#include "vision/color/rule.hpp"
#include "vision/palette/classes.hpp"

/// Which regions merge for whom, given which classes each viewer confuses.
namespace gridreach::vision {

/// For each two classes, the viewers who confuse them. Nobody confuses `no_class`.
class ConfusionTable {
 public:
  [[nodiscard]] const ViewerSet* get_row(std::size_t a) const { return &table_[a << 8U]; }
  [[nodiscard]] ViewerSet operator()(std::size_t a, std::size_t b) const { return get_row(a)[b]; }
  void set(std::size_t a, std::size_t b, ViewerSet viewers) {
    table_[a << 8U | b] = table_[b << 8U | a] = viewers;
  }

 private:
  std::vector<ViewerSet> table_ = std::vector<ViewerSet>(1U << 16U);
};

/// A stretch of open border between two classes that some viewer confuses.
struct ConfusedBorder {
  std::uint8_t first = 0, second = 0;
  Place place{};
};

/// Adds one pixel edge to the length and bounding box.
inline void add_edge(Place& place, std::int64_t row, std::int64_t column) {
  if (place.length++ == 0) place = {row, column, row, column, row + 1, column + 1, 1};
  place.top = std::min(place.top, row);
  place.left = std::min(place.left, column);
  place.bottom = std::max(place.bottom, row + 1);
  place.right = std::max(place.right, column + 1);
}

/// Makes this pixel the representative of `place` if it is nearer to the target.
inline void update_representative(Place& place, std::int64_t row, std::int64_t column,
                                  std::int64_t target_row, std::int64_t target_column) {
  const auto distance = [&](std::int64_t r, std::int64_t c) {
    return std::abs(r - target_row) + std::abs(c - target_column);
  };
  if (distance(row, column) < distance(place.row, place.column)) {
    place.row = row;
    place.column = column;
  }
}

struct Merges {
  std::uint64_t regions = 0;
  std::array<std::uint64_t, all_viewers.size()> regions_seen{};
  std::vector<ConfusedBorder> borders{};
  /// For each pixel, a `ViewerSet` for its right edge, and in the high bits one for its lower edge.
  Grid vanished{};
};

/// Where every pixel counts and classes meet without blends: classified rasters, and images of
/// them. Takes 5 bytes for each pixel and 4 for each region and thread.
Merges merge_cells(const Classes& classes, std::optional<std::uint8_t> background,
                   const ConfusionTable& confusions, const StripExecutor& executor);

/// Where regions are drawn with blended edges, seams, outlines and text.
Merges merge_areas(const Pixels& pixels, const Classes& classes,
                   const std::vector<PaletteColor>& palette, bool noisy,
                   const ConfusionTable& confusions, const StripExecutor& executor);

}  // namespace gridreach::vision
