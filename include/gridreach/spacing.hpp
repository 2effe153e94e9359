#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "gridreach/shape.hpp"

namespace gridreach {

/// The cell sizes of a 2D grid, sampled at every few rows and columns. Sizes between the samples
/// are interpolated bilinearly.
struct SpacingLattice {
  struct Sample {
    /// The distance between rows, and between columns.
    double height = 1, width = 1;
    /// The cosine of the angle between the two axes.
    double shear = 0;
  };

  /// Of the grid, not of the lattice.
  Shape shape{};
  /// Cells between samples on each axis; powers of two.
  std::array<std::int64_t, 2> step{1, 1};
  /// Row-major, `count_samples(0)` by `count_samples(1)`. Sample (i, j) describes the cell at
  /// (i * step[0], j * step[1]), so the last on each axis may lie outside the grid.
  std::vector<Sample> samples{};

  [[nodiscard]] std::int64_t count_samples(int axis) const {
    return std::max<std::int64_t>((shape[axis] + step[axis] - 2) / step[axis] + 1, 2);
  }
};

/// The sizes of a grid's cells: constant, one for each index of axis 0, or a `SpacingLattice`.
/// Constructors throw `std::invalid_argument` for invalid sizes. Every query takes constant time.
///
/// In queries, `row` is the index on axis 0, also in 1D and 3D. `column` is the index on axis 1,
/// and matters only for a lattice. An empty spacing supports no query but `get_step_length`.
class Spacing {
 public:
  /// Sums over consecutive cells of one row.
  struct RunSums {
    double area;
    /// The sum of each cell's area times its column.
    double column_moment;
  };

  Spacing() = default;
  /// For each axis, one size, or one for each index of axis 0, as in geographic coordinates.
  /// `{{30}, {30}}` is a 30 m raster. `shear` is the cosine of the angle between the axes of a 2D
  /// grid.
  // NOLINTNEXTLINE(google-explicit-constructor)
  Spacing(const std::vector<std::vector<double>>& sizes, double shear = 0);
  Spacing(std::initializer_list<std::vector<double>> sizes) : Spacing(std::vector(sizes), 0) {}
  explicit Spacing(const SpacingLattice& lattice);

  /// A copy with another shear. An empty spacing gets sizes of 1; a lattice is rejected.
  [[nodiscard]] Spacing with_shear(double shear) const;

  /// Throws `std::invalid_argument` unless this is empty or fits a grid with these spatial axes.
  /// With `is_partial`, `shape` is that of the grid's first slices, and more may follow.
  void check_shape(const Shape& shape, bool is_partial = false) const;

  [[nodiscard]] bool empty() const { return axis_count_ == 0; }
  [[nodiscard]] int axis_count() const { return axis_count_; }
  /// Whether sizes depend on the index of axis 0. True for every lattice.
  [[nodiscard]] bool varies() const { return row_count_.has_value(); }
  /// Whether sizes also depend on the index of axis 1.
  [[nodiscard]] bool is_lattice() const { return nodes_ != nullptr; }

  /// A cell's length on one axis.
  [[nodiscard]] double get_size(int axis, std::int64_t row = 0, std::int64_t column = 0) const;
  [[nodiscard]] double get_shear(std::int64_t row = 0, std::int64_t column = 0) const;

  /// A cell's area; its length in 1D and its volume in 3D.
  [[nodiscard]] double get_area(std::int64_t row = 0, std::int64_t column = 0) const {
    return is_lattice() ? sum_run(row, column, column + 1).area : get_slice(row).area;
  }

  /// The size of the face between a cell and the one before it on `axis`: 1 in 1D, a length in 2D
  /// and an area in 3D. The index on `axis` may equal that axis's length, for the grid's far edge.
  [[nodiscard]] double get_face_size(int axis, std::int64_t row = 0,
                                     std::int64_t column = 0) const {
    if (!is_lattice()) return get_slice(row).faces[static_cast<std::size_t>(axis)];
    if (axis == 0) return sum_row_faces(row, column, column + 1);
    return std::max(0.0, interpolate(&Node::height, static_cast<double>(row),
                                     static_cast<double>(column) - 0.5));
  }

  /// Sums over the cells of `row` in columns `begin` to `end - 1`.
  [[nodiscard]] RunSums sum_run(std::int64_t row, std::int64_t begin, std::int64_t end) const {
    if (!is_lattice()) {
      const double area = static_cast<double>(end - begin) * get_slice(row).area;
      return {area, area * static_cast<double>(begin + end - 1) / 2};
    }
    const NodeRows rows = find_node_rows(static_cast<double>(row));
    const RunSums first = sum_prefix(rows, &Node::area, begin);
    const RunSums last = sum_prefix(rows, &Node::area, end);
    return {last.area - first.area, last.column_moment - first.column_moment};
  }

  /// The sum of `get_face_size(0, row, column)` over columns `begin` to `end - 1`.
  [[nodiscard]] double sum_row_faces(std::int64_t row, std::int64_t begin, std::int64_t end) const {
    if (!is_lattice()) return static_cast<double>(end - begin) * get_slice(row).faces[0];
    const NodeRows rows = find_node_rows(static_cast<double>(row) - 0.5);
    return std::max(
        0.0, sum_prefix(rows, &Node::width, end).area - sum_prefix(rows, &Node::width, begin).area);
  }

  /// In 2D, the distance from a cell's center to that of the neighbor at an offset of -1, 0 or 1 on
  /// each axis. Symmetric. Cells outside the grid have the sizes of the nearest cell inside.
  [[nodiscard]] double get_step_length(std::int64_t row, std::int64_t column, int row_offset,
                                       int column_offset) const;

 private:
  struct Slice {
    std::array<double, 3> sizes, faces;
    double area;
  };

  /// One quantity along a row of the lattice, from one sample to the next.
  struct Segment {
    double value, slope;
    /// Over all earlier columns: the sum of the values, and of each value times its column.
    double prefix_sum, prefix_moment;
  };

  struct Node {
    Segment area, width, height, shear;
  };

  /// The two rows of the lattice around a row of the grid, and the weight of the second.
  struct NodeRows {
    const Node *upper, *lower;
    double weight;
  };

  [[nodiscard]] const Slice& get_slice(std::int64_t row) const {
    return slices_[static_cast<std::size_t>(
        std::clamp<std::int64_t>(row, 0, std::ssize(slices_) - 1))];
  }

  [[nodiscard]] NodeRows find_node_rows(double row) const {
    const double position = row * inverse_row_step_;
    const std::int64_t index = std::min(static_cast<std::int64_t>(position), node_counts_[0] - 2);
    const Node* const upper = nodes_.get() + index * node_counts_[1];
    return {upper, upper + node_counts_[1], position - static_cast<double>(index)};
  }

  [[nodiscard]] std::int64_t find_node_column(std::int64_t column) const {
    return std::min(column >> column_shift_, node_counts_[1] - 2);
  }

  [[nodiscard]] Segment blend_segments(const NodeRows& rows, Segment Node::* quantity,
                                       std::int64_t index) const {
    const Segment &upper = rows.upper[index].*quantity, &lower = rows.lower[index].*quantity;
    const auto blend = [&](double Segment::* term) {
      return upper.*term + rows.weight * (lower.*term - upper.*term);
    };
    return {blend(&Segment::value), blend(&Segment::slope), blend(&Segment::prefix_sum),
            blend(&Segment::prefix_moment)};
  }

  /// The prefix sums after `count` more cells of a segment that begins at `first_column`.
  static RunSums extend_prefix(const Segment& segment, double first_column, double count) {
    const double offsets = count * (count - 1) / 2;
    const double squared_offsets = offsets * (2 * count - 1) * (1.0 / 3);
    const double sum = count * segment.value + offsets * segment.slope;
    return {segment.prefix_sum + sum, segment.prefix_moment + first_column * sum +
                                          offsets * segment.value +
                                          squared_offsets * segment.slope};
  }

  [[nodiscard]] RunSums sum_prefix(const NodeRows& rows, Segment Node::* quantity,
                                   std::int64_t end) const {
    const std::int64_t index = find_node_column(end), first_column = index << column_shift_;
    return extend_prefix(blend_segments(rows, quantity, index), static_cast<double>(first_column),
                         static_cast<double>(end - first_column));
  }

  [[nodiscard]] double interpolate(Segment Node::* quantity, double row, double column) const {
    const std::int64_t index = find_node_column(static_cast<std::int64_t>(column));
    const Segment segment = blend_segments(find_node_rows(row), quantity, index);
    return segment.value + segment.slope * (column - static_cast<double>(index << column_shift_));
  }

  int axis_count_ = 0;
  /// The grid's length on axis 0, if sizes vary.
  std::optional<std::int64_t> row_count_;

  /// Without a lattice: one for all rows, or one for each and a last for the grid's far edge.
  std::vector<Slice> slices_;
  double shear_ = 0;

  /// Shared between copies.
  std::shared_ptr<const Node[]> nodes_;
  std::array<std::int64_t, 2> node_counts_{};
  std::int64_t column_count_ = 0;
  double inverse_row_step_ = 1;
  int column_shift_ = 0;
};

// Cell sizes of a georeferenced 2D grid. The caller supplies the projection, such as PROJ's.

/// In GDAL's order: x = t[0] + column * t[1] + row * t[2], and y = t[3] + column * t[4] + row *
/// t[5]. The first cell spans rows and columns 0 to 1.
using AffineTransform = std::array<double, 6>;

struct MapGeometry {
  Shape shape{};
  AffineTransform transform{};
  /// Meters per map unit, or radians per map unit without `unproject`.
  double unit = 1;
  /// Of the ellipsoid, in meters. The default is WGS 84.
  double semi_major_axis = 6378137, semi_minor_axis = 6356752.314245179;
  /// Returns the longitude and latitude of a map point in radians, and values that are not finite
  /// outside the projection's domain. Empty if x and y are longitude and latitude.
  std::function<std::array<double, 2>(double x, double y)> unproject{};
};

/// The arguments of a `Spacing`: a height and a width for each row, or a lattice.
using GroundSizes = std::variant<std::vector<std::vector<double>>, SpacingLattice>;

/// A cell's sides on the map, in map units times `scale`.
SpacingLattice::Sample compute_map_cell(const AffineTransform& transform, double scale = 1);

/// Sizes in meters on the ellipsoid, within 0.5%. Returns nothing for an empty grid, and for a
/// projected grid whose map sizes are all within 2% of them. Throws `std::invalid_argument` if the
/// grid lies outside the projection's domain or beyond a pole.
std::optional<GroundSizes> compute_ground_sizes(const MapGeometry& geometry);

}  // namespace gridreach
