#include "regions/sieve/flags.hpp"

#include <format>

#include "core/base/layout.hpp"
#include "gridreach/error.hpp"

namespace gridreach::regions {
namespace {

std::uint8_t* allocate_flags(StripRecords& records) {
  if (records.flags.empty()) records.flags.assign(records.regions.size(), 0);
  return records.flags.data();
}

}  // namespace

void flag_edge_regions(const strips::Strip& strip, const Extents& origin,
                       const strips::ScanConfig& config, StripRecords& records) {
  if (strip.cut.role != strips::StripCut::Role::body) return;
  std::uint8_t* const flags = allocate_flags(records);
  const scan::Runs& runs = strip.scan.runs();
  const Shape& shape = strip.scan.shape();
  const Strides steps = row_major(shape);
  // An index of the slice or row axis covers whole rows, so its runs are consecutive.
  const auto flag_layer = [&](int axis, std::int64_t index) {
    const std::int64_t step = steps[axis], period = step * shape[axis];
    for (std::int64_t cell = index * step; cell < strip.scan.cells(); cell += period) {
      if (axis == scan::column_axis) {
        flags[runs.label_at(cell)] |= region_flag::rejected;
        continue;
      }
      const scan::RunId end = runs.before(cell + step);
      for (scan::RunId run = runs.before(cell); run < end; ++run) {
        flags[runs.sets[run]] |= region_flag::rejected;
      }
    }
  };
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    if (config.wrap[axis] || config.permutation.axes[axis] == strips::AxisPermutation::added)
      continue;
    if (origin[axis] == 0) flag_layer(axis, 0);
    if (origin[axis] + shape[axis] == config.shape[axis]) flag_layer(axis, shape[axis] - 1);
  }
}

void flag_masked_regions(const strips::Strip& strip, const AnyGridView& mask, std::uint8_t flag,
                         StripRecords& records) {
  std::uint8_t* const flags = allocate_flags(records);
  const scan::Runs& runs = strip.scan.runs();
  const std::int64_t cell_count = strip.own_end() - strip.own_begin();
  std::array<std::uint8_t, simd::block_cells> bytes;
  simd::BlockMask bits;
  for (std::int64_t first = 0; first < cell_count; first += simd::block_cells) {
    const std::int64_t count = std::min(simd::block_cells, cell_count - first);
    base::gather(mask, first, count, bytes.data());
    simd::find_nonzero(bytes.data(), count, bits.data());
    const std::int64_t position = strip.own_begin() + first;
    for (std::int64_t word = 0; word < simd::count_words(count); ++word) {
      if (bits[word] == 0) continue;
      // Within a word, a set bit after another matters only where a run starts.
      const simd::Word starts = simd::get_shifted_bits(runs.starts, position)[word];
      for (simd::Word rest = bits[word] & (starts | ~(bits[word] << 1)); rest != 0;
           rest &= rest - 1) {
        flags[runs.label_at(position + word * simd::word_bits + std::countr_zero(rest))] |= flag;
      }
    }
    base::check_cancellation_after(first, simd::block_cells);
  }
}

void flag_seeded_regions(const strips::Strip& strip, const Extents& origin,
                         const strips::ScanConfig& config, std::span<const Extents> points,
                         StripRecords& records) {
  if (strip.cut.role != strips::StripCut::Role::body) return;
  std::uint8_t* const flags = allocate_flags(records);
  const Shape& shape = strip.scan.shape();
  for (const Extents& point : points) {
    std::int64_t position = 0;
    bool is_in_strip = true;
    for (int axis = 0; axis < scan::scan_axes && is_in_strip; ++axis) {
      const int grid_axis = config.permutation.axes[axis];
      if (grid_axis == strips::AxisPermutation::added) continue;
      const std::int64_t index = point[grid_axis] - origin[axis];
      is_in_strip = index >= 0 && index < shape[axis];
      position = position * shape[axis] + index;
    }
    if (is_in_strip) flags[strip.scan.runs().label_at(position)] |= region_flag::seeded;
  }
}

void check_seed_points(std::span<const Extents> points, const Shape& shape) {
  const auto is_index = [](std::int64_t index, std::int64_t length) {
    return index >= 0 && index < length;
  };
  for (const Extents& point : points) {
    if (std::ranges::equal(point, shape, is_index)) continue;
    throw ArgumentError(
        "seeds", std::format("the point ({:n}) is not an index of the shape ({:n})", point, shape));
  }
}

}  // namespace gridreach::regions
