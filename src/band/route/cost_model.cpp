#include "band/route/cost_model.hpp"

#include <cmath>
#include <format>

#include "gridreach/error.hpp"

namespace gridreach::band {

CostModel::CostModel(const Lattice& lattice, const Ground& ground, Site depot, double climb_weight,
                     std::optional<double> max_path_cost)
    : lattice_(&lattice),
      ground_(&ground),
      reference_elevation_(ground.get_elevation(lattice.to_point(depot))) {
  const auto lengths = sample_lengths();
  double max_length = 0;
  for (const auto& block : lengths) max_length = std::max(max_length, std::ranges::max(block));

  // A path within `max_path_cost` never reaches a potential beyond it, so those may be clamped.
  const double cost_per_value = climb_weight * ground.vertical_scale() / 2;
  if (cost_per_value > 0) {
    max_deviation_ = max_path_cost ? 2 * *max_path_cost / cost_per_value
                                   : ground.find_max_deviation(lattice, reference_elevation_);
  }
  const double max_step = max_length + 2 * max_deviation_ * cost_per_value;
  if (!std::isfinite(max_step)) {
    throw ArgumentError(
        "climb_weight",
        std::format("{} times the range of the elevations overflows", climb_weight));
  }

  // Potentials stay below 2^53, where doubles are exact. A scale that is a power of two, and whole
  // for potentials, makes the same paths tie in a window as in the whole model.
  const double max_step_count = max_path_cost ? 1 : static_cast<double>(lattice.size());
  const double scale =
      std::ldexp(1, std::ilogb(std::min(0x1p60 / max_step_count, 0x1p52) / max_step));
  potential_scale_ = max_deviation_ > 0 ? cost_per_value * scale : 0;
  if (potential_scale_ > 0x1p24) potential_scale_ = std::floor(potential_scale_);

  length_costs_.resize(lengths.size());
  for (std::size_t block = 0; block < lengths.size(); ++block) {
    std::ranges::transform(lengths[block], length_costs_[block].begin(), [&](double length) {
      return static_cast<Cost>(std::max(1.0, std::round(length * scale)));
    });
  }
  compute_lower_bounds();
}

std::vector<std::array<double, step_directions.size()>> CostModel::sample_lengths() {
  constexpr int whole_axis_shift = 40;
  constexpr std::int64_t max_lattice_blocks = 1 << 14;
  const Spacing& spacing = ground_->spacing();
  const Shape& shape = ground_->window().model_shape;
  const auto count_blocks = [&](int axis, int shift) { return ((shape[axis] - 1) >> shift) + 1; };
  row_shift_ = spacing.varies() ? 0 : whole_axis_shift;
  column_shift_ = spacing.is_lattice() ? 0 : whole_axis_shift;
  while (spacing.is_lattice() &&
         count_blocks(0, row_shift_) * count_blocks(1, column_shift_) > max_lattice_blocks) {
    row_shift_ = ++column_shift_;
  }
  block_columns_ = count_blocks(1, column_shift_);

  const auto get_center = [&](int axis, int shift, std::int64_t block) {
    return std::min(((2 * block + 1) << shift) / 2, shape[axis] - 1);
  };
  std::vector<std::array<double, step_directions.size()>> lengths;
  for (std::int64_t row = 0; row < count_blocks(0, row_shift_); ++row) {
    for (std::int64_t column = 0; column < block_columns_; ++column) {
      std::ranges::transform(step_directions, lengths.emplace_back().begin(), [&](Point step) {
        return spacing.get_step_length(get_center(0, row_shift_, row),
                                       get_center(1, column_shift_, column),
                                       static_cast<int>(step.row), static_cast<int>(step.column));
      });
    }
  }
  return lengths;
}

void CostModel::compute_lower_bounds() {
  LengthCosts minima;
  minima.fill(infinite_cost);
  for (const LengthCosts& costs : length_costs_) {
    std::ranges::transform(minima, costs, minima.begin(), std::ranges::min);
    max_length_cost_ = std::max(max_length_cost_, std::ranges::max(costs));
  }
  min_length_cost_ = std::ranges::min(minima);

  // The octile distance needs a diagonal that costs between one face step and two.
  const Cost column = std::min(minima[0], minima[1]);
  const Cost row = std::min(minima[2], minima[3]);
  const Cost diagonal = lattice_->step_count() == 4
                            ? column + row
                            : *std::min_element(minima.begin() + 4, minima.end());
  min_column_cost_ = std::min(column, diagonal);
  min_row_cost_ = std::min(row, diagonal);
  min_diagonal_cost_ = std::min(diagonal, min_column_cost_ + min_row_cost_);
}

Cost CostModel::compute_path_cost(const Path& path) const {
  Cost cost = 0;
  for (std::size_t index = 1; index < path.size(); ++index) {
    std::size_t step = 0;
    while (lattice_->get_neighbor(path[index - 1], step) != path[index]) ++step;
    cost += get_step_cost(path[index - 1], step);
  }
  return cost;
}

}  // namespace gridreach::band
