#include "gridreach/spacing.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "gridreach/error.hpp"

namespace gridreach {
namespace {

/// Products of three such sizes neither overflow nor underflow.
void check_size(double size) {
  if (!(size > 1e-100 && size < 1e100)) {
    throw ArgumentError("spacing", std::format("sizes must be positive and finite; got {}", size));
  }
}

/// A cell's area over the product of its sides. Throws unless `shear` is a valid cosine.
double compute_area_factor(double shear) {
  if (!(std::abs(shear) < 1)) {
    throw ArgumentError("shear", std::format("must be between -1 and 1; got {}", shear));
  }
  return std::sqrt(1 - shear * shear);
}

[[noreturn]] void reject_size_count(std::int64_t count, std::int64_t expected_count) {
  throw ArgumentError(
      "spacing",
      std::format("each axis takes one size, or one for each of the {} indices of axis 0; got {}",
                  expected_count, count));
}

}  // namespace

Spacing::Spacing(const std::vector<std::vector<double>>& sizes, double shear)
    : axis_count_(static_cast<int>(sizes.size())), shear_(shear) {
  const double area_factor = compute_area_factor(shear);
  if (shear != 0 && axis_count_ != 2) {
    throw ArgumentError("shear", std::format("needs a spacing with 2 axes; got {}", axis_count_));
  }
  if (axis_count_ > 3) {
    throw ArgumentError("spacing", std::format("must have at most 3 axes; got {}", axis_count_));
  }
  if (sizes.empty()) return;
  std::int64_t row_count = 1;
  for (const auto& axis_sizes : sizes) row_count = std::max(row_count, std::ssize(axis_sizes));
  for (const auto& axis_sizes : sizes) {
    if (axis_sizes.size() != 1 && std::ssize(axis_sizes) != row_count) {
      reject_size_count(std::ssize(axis_sizes), row_count);
    }
    std::ranges::for_each(axis_sizes, check_size);
  }

  for (std::size_t row = 0; row < static_cast<std::size_t>(row_count); ++row) {
    std::array<double, 3> side{1, 1, 1};
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      side[axis] = sizes[axis][sizes[axis].size() > 1 ? row : 0];
    }
    slices_.push_back({.sizes = side,
                       .faces = {side[1] * side[2], side[0] * side[2], side[0] * side[1]},
                       .area = side[0] * side[1] * side[2] * area_factor});
  }
  if (row_count == 1) return;
  row_count_ = row_count;
  slices_.push_back(slices_.back());
  // Sizes describe the middle of each slice, and a face lies halfway between two slices.
  for (std::size_t row = slices_.size() - 1; row > 0; --row) {
    slices_[row].faces[0] = (slices_[row].faces[0] + slices_[row - 1].faces[0]) / 2;
  }
}

Spacing::Spacing(const SpacingLattice& lattice) : axis_count_(2) {
  const auto is_valid_step = [](std::int64_t step) {
    return step > 0 && std::has_single_bit(static_cast<std::uint64_t>(step));
  };
  if (lattice.shape.size() != 2 || !std::ranges::all_of(lattice.step, is_valid_step)) {
    throw ArgumentError("spacing", "a lattice needs 2 axes, and steps that are powers of 2");
  }
  node_counts_ = {lattice.count_samples(0), lattice.count_samples(1)};
  if (std::ssize(lattice.samples) != cell_count({node_counts_[0], node_counts_[1]})) {
    throw ArgumentError("spacing",
                        std::format("the lattice needs {} x {} samples; got {}", node_counts_[0],
                                    node_counts_[1], lattice.samples.size()));
  }
  row_count_ = lattice.shape[0];
  column_count_ = lattice.shape[1];
  inverse_row_step_ = 1 / static_cast<double>(lattice.step[0]);
  column_shift_ = std::countr_zero(static_cast<std::uint64_t>(lattice.step[1]));

  const auto nodes = std::make_shared<Node[]>(lattice.samples.size());
  nodes_ = nodes;
  Node* end = nodes.get();
  for (const auto& [height, width, shear] : lattice.samples) {
    check_size(height);
    check_size(width);
    *end++ = {{height * width * compute_area_factor(shear)}, {width}, {height}, {shear}};
  }
  const auto step = static_cast<double>(lattice.step[1]);
  for (Node* row = nodes.get(); row != end; row += node_counts_[1]) {
    for (std::int64_t index = 0; index + 1 < node_counts_[1]; ++index) {
      for (const auto quantity : {&Node::area, &Node::width, &Node::height, &Node::shear}) {
        Segment &segment = row[index].*quantity, &next = row[index + 1].*quantity;
        segment.slope = (next.value - segment.value) / step;
        const RunSums sums = extend_prefix(segment, static_cast<double>(index) * step, step);
        next.prefix_sum = sums.area;
        next.prefix_moment = sums.column_moment;
      }
    }
  }
}

Spacing Spacing::with_shear(double shear) const {
  if (is_lattice()) throw ArgumentError("shear", "a lattice has its own in each sample");
  if (empty()) return Spacing({{1}, {1}}, shear);
  std::vector<std::vector<double>> sizes(static_cast<std::size_t>(axis_count_));
  for (int axis = 0; axis < axis_count_; ++axis) {
    for (std::int64_t row = 0; row < row_count_.value_or(1); ++row) {
      sizes[static_cast<std::size_t>(axis)].push_back(get_size(axis, row));
    }
  }
  return Spacing(sizes, shear);
}

void Spacing::check_shape(const Shape& shape, bool is_partial) const {
  if (empty()) return;
  if (shape.size() != axis_count_) {
    throw ArgumentError("spacing", std::format("must have an entry for each of the {} axes; got {}",
                                               shape.size(), axis_count_));
  }
  if (!row_count_) return;
  const bool rows_fit = is_partial ? shape[0] <= *row_count_ : shape[0] == *row_count_;
  if (is_lattice() && (!rows_fit || shape[1] != column_count_)) {
    throw ArgumentError("spacing", std::format("the lattice is for a grid of {} x {}; got {} x {}",
                                               *row_count_, column_count_, shape[0], shape[1]));
  }
  if (!rows_fit) reject_size_count(*row_count_, shape[0]);
}

double Spacing::get_size(int axis, std::int64_t row, std::int64_t column) const {
  if (!is_lattice()) return get_slice(row).sizes[static_cast<std::size_t>(axis)];
  return interpolate(axis == 0 ? &Node::height : &Node::width, static_cast<double>(row),
                     static_cast<double>(column));
}

double Spacing::get_shear(std::int64_t row, std::int64_t column) const {
  if (!is_lattice()) return shear_;
  return interpolate(&Node::shear, static_cast<double>(row), static_cast<double>(column));
}

double Spacing::get_step_length(std::int64_t row, std::int64_t column, int row_offset,
                                int column_offset) const {
  double down = row_offset, across = column_offset, shear = shear_;
  if (is_lattice()) {
    const auto find_middle = [](std::int64_t index, int offset, std::int64_t count) {
      return std::clamp(static_cast<double>(index) + offset / 2.0, 0.0,
                        static_cast<double>(count - 1));
    };
    const double middle_row = find_middle(row, row_offset, row_count_.value_or(1));
    const double middle_column = find_middle(column, column_offset, column_count_);
    down *= interpolate(&Node::height, middle_row, middle_column);
    across *= interpolate(&Node::width, middle_row, middle_column);
    shear = interpolate(&Node::shear, middle_row, middle_column);
  } else if (!empty()) {
    const Slice &from = get_slice(row), &to = get_slice(row + row_offset);
    down *= (from.sizes[0] + to.sizes[0]) / 2;
    across *= (from.sizes[1] + to.sizes[1]) / 2;
  }
  return std::sqrt(down * down + across * across + 2 * shear * down * across);
}

}  // namespace gridreach
