#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "gridreach/grid.hpp"
#include "gridreach/runtime.hpp"

/// Ranges of values within which some cells of a 2D or 3D grid are connected. A grid may have any
/// type and fewer than 2^32 cells. An invalid argument throws `std::invalid_argument`, whose
/// message starts with the argument's name and a colon.
namespace gridreach {

/// A cell of a 2D grid, counted from 0.
struct Point {
  std::int64_t row = 0;
  std::int64_t column = 0;

  friend constexpr bool operator==(const Point&, const Point&) = default;
};

/// A cell of a 3D grid, or of a 2D grid with `slice` 0. Not an aggregate, so that `{row, column}`
/// always means a `Point`.
struct Voxel {
  std::int64_t slice, row, column;

  constexpr Voxel(std::int64_t slice_index, std::int64_t row_index, std::int64_t column_index)
      : slice(slice_index), row(row_index), column(column_index) {}
  constexpr explicit Voxel(Point point) : Voxel(0, point.row, point.column) {}

  friend constexpr auto operator<=>(const Voxel&, const Voxel&) = default;
};

/// The values from `low` to `high`, both included.
struct Band {
  Value low;
  Value high;

  /// `high - low`: exact for integers, and computed in double otherwise.
  [[nodiscard]] Value width() const;

  friend constexpr bool operator==(const Band&, const Band&) = default;
};

/// Which steps are allowed. No step enters a nodata, masked, NaN or infinite cell.
struct BandOptions {
  /// 4 or 8 neighbors in 2D; 6, 18 or 26 in 3D; 1, 2 or 3 for the number of axes on which a step
  /// may move; or 0 for all neighbors. A diagonal step needs only its two ends.
  int connectivity = 0;
  std::optional<Value> nodata{};
  /// Boolean or uint8, of the grid's shape. As in NumPy, true hides a cell.
  AnyGridView mask{};
  /// 0 selects the thread count from the grid's size.
  int threads = 0;
  Checkpoint checkpoint{};
  /// A limit on working memory in bytes, or 0. A job that cannot meet it throws
  /// `MemoryLimitExceeded`. The band search always may take 3 bytes per cell and 1 MiB.
  std::int64_t max_memory = 0;
  /// Obstacles of a 2D grid. As `mask`, but a diagonal step may not cut a true cell's corner.
  AnyGridView avoid{};
};

/// The points, or the two faces, cannot all be connected.
class Unreachable : public std::runtime_error {
 public:
  explicit Unreachable(std::vector<std::vector<std::size_t>> groups);
  /// For the two faces of an axis. `groups` is then empty.
  explicit Unreachable(int axis);

  /// The indices of the points, in groups that can reach each other; the first holds point 0.
  [[nodiscard]] const std::vector<std::vector<std::size_t>>& groups() const { return groups_; }

 private:
  std::vector<std::vector<std::size_t>> groups_;
};

/// A job needs more than `BandOptions::max_memory`.
class MemoryLimitExceeded : public std::length_error {
 public:
  MemoryLimitExceeded(const std::string& job, std::int64_t required_bytes, std::int64_t max_memory);

  [[nodiscard]] std::int64_t required_bytes() const { return required_bytes_; }

 private:
  std::int64_t required_bytes_;
};

/// The band of least width within which all points lie in one region; among equals, the lowest.
/// Exact. Needs at least one point, each on a cell with data. Throws `Unreachable` if cells without
/// data separate them. On terrain this takes a few scans and under 3 bytes per cell; at worst
/// O(n log n) time and 32 bytes per cell.
Band narrowest_band(const AnyGridView& elevation, std::span<const Point> points,
                    const BandOptions& options = {});
Band narrowest_band(const AnyGridView& volume, std::span<const Voxel> points,
                    const BandOptions& options = {});

/// A boolean grid of the cells that can be reached from `start` without leaving the band.
Grid reachable(const AnyGridView& elevation, Point start, const Band& band,
               const BandOptions& options = {});
Grid reachable(const AnyGridView& volume, Voxel start, const Band& band,
               const BandOptions& options = {});

/// The indices of the points, in groups that the band connects; the first holds point 0. The band
/// must contain the value of every point. Takes one scan.
std::vector<std::vector<std::size_t>> group_points(const AnyGridView& grid,
                                                   std::span<const Voxel> points, const Band& band,
                                                   const BandOptions& options = {});

/// The two opposite faces of a grid on one axis.
struct Across {
  int axis = 0;
};

/// A boolean grid of the band's regions that touch both faces.
Grid find_spanning_regions(const AnyGridView& grid, Across faces, const Band& band,
                           const BandOptions& options = {});

/// Which end of the band a bottleneck limits; the other end is open.
enum class Limit : std::uint8_t {
  /// The least level such that the cells at or below it connect: a pass, a sill.
  high,
  /// The greatest level such that the cells at or above it connect: a key col.
  low,
};

struct Bottleneck {
  Value level;
  /// Has the value `level`, and lies on a simple path between two of the points or faces. It is a
  /// point's own cell if the points' values already connect them.
  Voxel cell;
};

/// The exact level at which all points, or two faces, become connected. Preconditions, time and
/// memory are those of `narrowest_band`.
Bottleneck find_bottleneck(const AnyGridView& grid, std::span<const Point> points,
                           Limit limit = Limit::high, const BandOptions& options = {});
Bottleneck find_bottleneck(const AnyGridView& grid, std::span<const Voxel> points,
                           Limit limit = Limit::high, const BandOptions& options = {});
Bottleneck find_bottleneck(const AnyGridView& grid, Across faces, Limit limit = Limit::high,
                           const BandOptions& options = {});

/// All values at or below `level` for `Limit::high`, and at or above it for `Limit::low`.
Band make_open_band(const Value& level, Limit limit);

}  // namespace gridreach
