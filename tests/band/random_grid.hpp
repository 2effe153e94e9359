#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>

#include "band/oracles.hpp"

namespace gridreach::testing {

/// A random field, and a copy in a random type and memory layout, with its missing cells as nodata
/// or under a mask.
struct RandomGrid {
  std::mt19937 random;
  oracle::Field field;
  std::vector<Voxel> points;
  Grid memory, mask;
  AnyGridSpan cells;
  BandOptions options;
  double offset = 0;

  RandomGrid(unsigned seed, Shape shape, int max_level_count) : random(seed) {
    const auto draw_up_to = [&](std::int64_t max) { return 1 + static_cast<int>(random() % max); };
    for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = draw_up_to(shape[axis]);
    const int level_count = 1 + draw_up_to(max_level_count);
    const bool is_smooth = random() % 2 == 0;
    const double missing_share = random() % 3 == 0 ? 0.25 : 0;
    const double obstacle_share = shape.size() == 2 && random() % 3 == 0 ? 0.1 : 0;
    field = oracle::make_random_field(random, shape, level_count, is_smooth, missing_share,
                                      obstacle_share);
    const std::size_t point_count = 1 + random() % 5;
    points = oracle::add_points(random, field, point_count, random() % 3 != 0);
    const unsigned first_type = level_count <= 90 ? 1 : 3;
    store(static_cast<DType>(first_type + random() % (11 - first_type)));
  }

  /// The cell value for one of the field's. They are even, and nodata is an odd value among them.
  [[nodiscard]] double to_stored(double value) const { return 2 * value + offset; }

 private:
  void store(DType dtype) {
    const Shape& shape = field.shape;
    Strides order = row_major(shape);
    if (random() % 2 == 0) std::shuffle(&order[0], &order[0] + shape.size(), random);
    const bool is_strided = random() % 4 == 0;
    const int axis = static_cast<int>(random() % shape.size());
    Shape padded = shape;
    padded[axis] *= is_strided ? 2 : 1;
    memory = Grid(dtype, padded, order);
    cells = memory.span().slice(axis, is_strided ? padded[axis] - 1 : 0, shape[axis]);
    cells.strides[axis] *= is_strided ? -2 : 1;

    Grid dense(dtype, shape);
    mask = Grid(DType::boolean, shape);
    options = field.make_options();
    dispatch(dtype, [&]<class T>(T) {
      offset = std::is_signed_v<T> ? -60 : 0;
      const auto nodata = static_cast<T>(offset + 7);
      for (std::size_t index = 0; index < field.values.size(); ++index) {
        const bool is_missing = mask.as<bool>().data[index] = std::isnan(field.values[index]);
        dense.as<T>().data[index] =
            is_missing ? nodata : static_cast<T>(to_stored(field.values[index]));
      }
      options.nodata = nodata;
    });
    copy(dense, cells);
    if (random() % 2 == 0) {
      options.nodata.reset();
      options.mask = mask;
    }
    options.threads = static_cast<int>(random() % 4);
    options.max_memory = static_cast<std::int64_t>(random() % 2);
  }
};

/// Calls `check(grid)` for seeded grids of at most `max_shape`, taking the SIMD targets in turn.
template <class Check>
void for_random_grids(unsigned count, const Shape& max_shape, int max_level_count, Check check) {
  const std::vector<std::string> targets = build_info().simd_targets;
  for (unsigned seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    use_simd_target(targets[seed % targets.size()]);
    RandomGrid grid(seed, max_shape, max_level_count);
    check(grid);
  }
  use_simd_target(targets.front());
}

inline std::vector<bool> to_bits(const Grid& region) {
  std::vector<bool> bits;
  bits.reserve(cell_count(region.shape()));
  for (std::int64_t cell = 0; cell < cell_count(region.shape()); ++cell) {
    bits.push_back(value_at(region, cell) != 0);
  }
  return bits;
}

}  // namespace gridreach::testing
