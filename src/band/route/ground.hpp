#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "band/route/lattice.hpp"
#include "gridreach/route.hpp"

namespace gridreach::band {

/// The validated geometry of a route's grid: elevations, step lengths, and the steps that
/// `max_grade` and `avoid` forbid. Cells are those of the grid, which may be a window of a model.
class Ground {
 public:
  Ground(const AnyGridView& elevation, const AnyGridView& avoid, const RouteOptions& options);

  [[nodiscard]] const RouteWindow& window() const { return window_; }
  [[nodiscard]] const Spacing& spacing() const { return spacing_; }
  [[nodiscard]] double vertical_scale() const { return vertical_scale_; }
  [[nodiscard]] bool forbids_steps() const { return max_grade_ || avoid_.data != nullptr; }

  /// The cell's value.
  [[nodiscard]] double get_elevation(Point cell) const {
    const std::int64_t offset =
        cell.row * elevation_.strides[0] + cell.column * elevation_.strides[1];
    return dispatch(elevation_.dtype, [&]<class T>(T) {
      return static_cast<double>(static_cast<const T*>(elevation_.data)[offset]);
    });
  }

  /// `from` and `to` are neighbors.
  [[nodiscard]] double get_step_length(Point from, Point to) const {
    return spacing_.get_step_length(
        window_.origin.row + from.row, window_.origin.column + from.column,
        static_cast<int>(to.row - from.row), static_cast<int>(to.column - from.column));
  }

  /// `rise` is a difference of cell values.
  [[nodiscard]] double compute_grade(double rise, double length) const {
    return std::abs(rise) * vertical_scale_ / length;
  }

  /// `rise` is the difference of the two neighbors' values. Symmetric.
  [[nodiscard]] bool allows_step(Point from, Point to, double rise) const {
    if (avoid_.data != nullptr &&
        (avoid_(from.row, to.column) != 0 || avoid_(to.row, from.column) != 0)) {
      return false;
    }
    return !max_grade_ || compute_grade(rise, get_step_length(from, to)) <= *max_grade_;
  }

  /// The greatest difference between `reference` and the value of a usable site.
  [[nodiscard]] double find_max_deviation(const Lattice& lattice, double reference) const;

 private:
  AnyGridView elevation_;
  GridView<std::uint8_t> avoid_;
  RouteWindow window_;
  Spacing spacing_;
  double vertical_scale_;
  std::optional<double> max_grade_;
};

}  // namespace gridreach::band
