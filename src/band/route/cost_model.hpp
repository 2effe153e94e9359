#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <vector>

#include "band/route/ground.hpp"
#include "band/route/lattice.hpp"

namespace gridreach::band {

/// A fixed-point length, so that equal paths tie exactly. No path or tour exceeds 2^61.
using Cost = std::uint64_t;

inline constexpr Cost infinite_cost = std::numeric_limits<Cost>::max();

/// The cost of each step of a lattice.
///
/// A rise dz climbs (|dz| + dz) / 2, and the second term sums to a potential difference between a
/// path's ends. So a step costs its length plus half the climb weight times |dz|, which is
/// symmetric and has the same optimal paths.
class CostModel {
 public:
  using LengthCosts = std::array<Cost, step_directions.size()>;

  /// What all steps from one site share.
  struct StepOrigin {
    Point cell;
    double elevation;
    std::int64_t potential;
  };

  /// `depot` is any usable site. `max_path_cost` bounds every search, in the unit of lengths, if a
  /// bound is known. `lattice` and `ground` must outlive this.
  CostModel(const Lattice& lattice, const Ground& ground, Site depot, double climb_weight,
            std::optional<double> max_path_cost = std::nullopt);

  [[nodiscard]] const Lattice& lattice() const { return *lattice_; }

  /// The horizontal part of each step's cost.
  [[nodiscard]] const LengthCosts& get_length_costs(Site site) const {
    if (length_costs_.size() == 1) return length_costs_[0];
    const Point cell = lattice_->to_point(site);
    const Point origin = ground_->window().origin;
    return length_costs_[static_cast<std::size_t>(
        ((origin.row + cell.row) >> row_shift_) * block_columns_ +
        ((origin.column + cell.column) >> column_shift_))];
  }
  [[nodiscard]] Cost min_length_cost() const { return min_length_cost_; }
  [[nodiscard]] Cost max_length_cost() const { return max_length_cost_; }

  /// If false, `get_terrain_cost` is always 0.
  [[nodiscard]] bool depends_on_terrain() const {
    return potential_scale_ > 0 || ground_->forbids_steps();
  }

  [[nodiscard]] StepOrigin make_step_origin(Site site) const {
    const Point cell = lattice_->to_point(site);
    const double elevation = ground_->get_elevation(cell);
    return {cell, elevation, to_potential(elevation)};
  }

  /// The vertical part of the cost of a step to a usable site, or `infinite_cost` if it is
  /// forbidden.
  [[nodiscard]] Cost get_terrain_cost(const StepOrigin& from, std::size_t step) const {
    const Point to{from.cell.row + step_directions[step].row,
                   from.cell.column + step_directions[step].column};
    const double elevation = ground_->get_elevation(to);
    if (!ground_->allows_step(from.cell, to, elevation - from.elevation)) return infinite_cost;
    return static_cast<Cost>(std::abs(to_potential(elevation) - from.potential));
  }

  /// The whole cost of a step between usable sites, or `infinite_cost`.
  [[nodiscard]] Cost get_step_cost(Site from, std::size_t step) const {
    const Cost terrain = depends_on_terrain() ? get_terrain_cost(make_step_origin(from), step) : 0;
    return terrain == infinite_cost ? terrain : terrain + get_length_costs(from)[step];
  }

  [[nodiscard]] Cost compute_path_cost(const Path& path) const;

  /// An admissible heuristic, the octile distance: no path between the two cells costs less.
  [[nodiscard]] Cost get_lower_bound(Point a, Point b) const {
    const auto rows = static_cast<Cost>(std::abs(a.row - b.row));
    const auto columns = static_cast<Cost>(std::abs(a.column - b.column));
    const Cost diagonals = std::min(rows, columns);
    return diagonals * min_diagonal_cost_ + (rows - diagonals) * min_row_cost_ +
           (columns - diagonals) * min_column_cost_;
  }

 private:
  [[nodiscard]] std::int64_t to_potential(double elevation) const {
    return static_cast<std::int64_t>(
        std::clamp(elevation - reference_elevation_, -max_deviation_, max_deviation_) *
        potential_scale_);
  }

  /// The length of each step from the center of each block of the model.
  std::vector<std::array<double, step_directions.size()>> sample_lengths();
  void compute_lower_bounds();

  const Lattice* lattice_;
  const Ground* ground_;
  /// One entry for each block of the model, which is 2^shift cells long on each axis.
  std::vector<LengthCosts> length_costs_;
  int row_shift_ = 0, column_shift_ = 0;
  std::int64_t block_columns_ = 1;
  Cost min_length_cost_ = 0, max_length_cost_ = 0;
  Cost min_row_cost_ = 0, min_column_cost_ = 0, min_diagonal_cost_ = 0;
  double reference_elevation_, max_deviation_ = 0, potential_scale_ = 0;
};

}  // namespace gridreach::band
