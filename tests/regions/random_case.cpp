#include "regions/random_case.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <string>

#include "core/base/layout.hpp"

namespace gridreach::testing {

RandomCase::RandomCase(std::uint64_t seed) : random_(seed) {
  const auto dtype = static_cast<DType>(pick(0, static_cast<int>(DType::float64)));
  choose_shape();
  choose_values(dtype);
  grid = store(model.values, dtype);
  choose_options(dtype);
}

std::int64_t RandomCase::pick(std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(high - low + 1));
}

void RandomCase::choose_shape() {
  // The disjoint sets are vectorized only in rows of two words or more.
  if (one_in(8)) {
    model.shape = {pick(2, 12), pick(120, 300)};
    return;
  }
  const std::int64_t axes = one_in(12) ? 1 : pick(2, 3);
  // The rare large ones span several blocks of the scan, so that its buffers slide.
  std::int64_t budget = one_in(60) ? 250'000 : one_in(4) ? 5'000 : 300;
  std::vector<std::int64_t> lengths;
  for (std::int64_t left = axes; left > 0; --left) {
    const auto mean_length = std::llround(std::pow(budget, 1.0 / static_cast<double>(left)));
    lengths.push_back(one_in(5)    ? pick(1, 3)
                      : one_in(12) ? 64
                                   : pick(mean_length / 2 + 1, mean_length + 1));
    budget = std::max<std::int64_t>(budget / lengths.back(), 1);
  }
  if (one_in(100)) lengths[0] = 0;
  std::ranges::shuffle(lengths, random_);
  for (const std::int64_t length : lengths) model.shape.push_back(length);
}

void RandomCase::choose_values(DType dtype) {
  const bool is_signed = dispatch(dtype, []<class T>(T) { return std::is_signed_v<T>; });
  min_value_ = is_signed ? -2 : 0;
  const std::int64_t classes = dtype == DType::boolean ? 2 : pick(1, 6);
  const std::int64_t rarity = std::array{1, 1, 2, 4, 20, 300}.at(pick(0, 5));
  const bool striped = one_in(4);
  const oracle::Index slope{pick(0, 2), pick(0, 2), pick(0, 2)};
  const bool has_nan = is_float(dtype) && one_in(2);
  const Strides steps = row_major(model.shape);

  model.values.resize(static_cast<std::size_t>(cell_count(model.shape)));
  for (std::int64_t cell = 0; cell < std::ssize(model.values); ++cell) {
    const oracle::Index at = model.get_index(cell);
    const std::int64_t earlier = cell - steps[static_cast<int>(pick(0, steps.size() - 1))];
    double& value = model.values[cell];
    if (one_in(rarity) || (!striped && earlier < 0)) {
      value = has_nan && one_in(8) ? NAN : min_value_ + static_cast<double>(pick(0, classes - 1));
    } else if (striped) {
      const std::int64_t stripe = at[0] * slope[0] + at[1] * slope[1] + at[2] * slope[2];
      value = min_value_ + static_cast<double>(stripe % classes);
    } else {
      value = model.values[earlier];
    }
    if (value == 0 && one_in(2)) value = -value;
  }
}

void RandomCase::choose_options(DType dtype) {
  const bool is_mask = dtype == DType::boolean;
  const auto any_value = [&] { return min_value_ + static_cast<double>(pick(0, is_mask ? 1 : 5)); };
  options.connectivity = model.connectivity_rank = static_cast<int>(pick(1, model.shape.size()));
  options.threads = one_in(2) ? 1 : static_cast<int>(pick(2, 5));
  if (is_mask) model.background = 0;
  if (one_in(3)) options.background = *(model.background = any_value());
  if (one_in(5)) options.nodata = *(model.nodata = any_value());
  if (one_in(4)) {
    options.tolerance = model.tolerance = static_cast<double>(pick(1, 5)) / 2;
  } else if (one_in(4)) {
    for (std::int64_t groups = pick(1, 3); groups > 0; --groups) {
      const auto& group = model.same.emplace_back(std::vector{any_value(), any_value()});
      options.same.emplace_back(group.begin(), group.end());
    }
  }
  if (one_in(3)) {
    for (int axis = 0; axis < model.shape.size(); ++axis) {
      if (!one_in(3)) model.wrap.push_back(axis);
    }
    options.wrap = model.wrap;
  }
  if (one_in(5)) {
    model.mask.resize(model.values.size());
    std::ranges::generate(model.mask, [&] { return one_in(6); });
    options.mask = store({model.mask.begin(), model.mask.end()}, DType::boolean);
  }
}

AnyGridSpan RandomCase::allocate_grid(DType dtype) {
  if (one_in(2)) {
    const Strides like = grid ? grid.strides : row_major(model.shape);
    return memory_.emplace_back(dtype, model.shape, like).span();
  }
  Shape outer = model.shape;
  Strides order = model.shape;
  const bool has_gaps = one_in(2) && cell_count(model.shape) > 0;
  for (int axis = 0; axis < outer.size(); ++axis) {
    outer[axis] *= has_gaps ? pick(1, 2) : 1;
    order[axis] = pick(1, 100);
  }
  AnyGridSpan grid_span = memory_.emplace_back(dtype, outer, order).span();
  for (int axis = 0; has_gaps && axis < outer.size(); ++axis) {
    grid_span.strides[axis] *= outer[axis] / model.shape[axis];
    if (one_in(3)) {
      grid_span = grid_span.slice(axis, model.shape[axis] - 1, 1);
      grid_span.strides[axis] *= -1;
    }
    grid_span.shape[axis] = model.shape[axis];
  }
  return grid_span;
}

AnyGridView RandomCase::store(const std::vector<double>& values, DType dtype) {
  const AnyGridSpan grid_span = allocate_grid(dtype);
  dispatch(dtype, [&]<class T>(T) {
    for (std::int64_t cell = 0; cell < std::ssize(values); ++cell) {
      grid_span.as<T>().data[base::get_cell_offset(grid_span, cell)] = static_cast<T>(values[cell]);
    }
  });
  return grid_span;
}

SlabSource RandomCase::source(const AnyGridView& intensity) {
  const auto read = [this, intensity](std::int64_t first, std::int64_t layers) {
    slab_memory_.clear();
    const auto copy_slices = [&](const AnyGridView& source_grid) -> AnyGridView {
      if (!source_grid) return {};
      const AnyGridView part = source_grid.slice(0, first, layers);
      copy(part, slab_memory_.emplace_back(part.dtype, part.shape).span());
      return slab_memory_.back();
    };
    return Slab{copy_slices(grid), copy_slices(options.mask), copy_slices(intensity)};
  };
  const std::int64_t min_slices = model.shape[0] / 40 + 1;
  return {grid.shape, grid.dtype, one_in(3) ? min_slices : pick(min_slices, model.shape[0] / 2 + 1),
          read, one_in(2) ? &scratch_ : nullptr};
}

RegionOptions RandomCase::slab_options() const {
  RegionOptions without_mask = options;
  without_mask.mask = {};
  return without_mask;
}

std::vector<double> to_doubles(const AnyGridView& grid) {
  std::vector<double> values;
  for (std::int64_t cell = 0, cells = cell_count(grid.shape); cell < cells; ++cell) {
    values.push_back(value_at(grid, cell).to_double());
  }
  return values;
}

SlabSink make_copying_sink(const AnyGridSpan& out) {
  auto grid_span = std::make_shared<Grid>();
  return {[=](std::int64_t first, std::int64_t layers) {
            return (*grid_span = Grid(out.dtype, out.slice(0, first, layers).shape)).span();
          },
          [=](std::int64_t first, const AnyGridView& cells) {
            copy(cells, out.slice(0, first, cells.shape[0]));
          }};
}

void for_each_random_case(const std::function<void(RandomCase&)>& check) {
  const char* count_text = std::getenv("GRIDREACH_TEST_CASES");
  const std::uint64_t cases = count_text != nullptr ? std::stoull(count_text) : 1000;
  const BuildInfo info = build_info();
  for (std::uint64_t seed = 0; seed < cases && !::testing::Test::HasFailure(); ++seed) {
    const std::string& target = info.simd_targets[seed % info.simd_targets.size()];
    use_simd_target(target);
    RandomCase random_case(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + " on " + target + ", shape " +
                 ::testing::PrintToString(
                     std::vector(random_case.grid.shape.begin(), random_case.grid.shape.end())));
    check(random_case);
  }
  use_simd_target(info.simd);
}

}  // namespace gridreach::testing
