#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/simd/bits.hpp"
#include "core/strips/single_pass_driver.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/stream.hpp"

/// The worst case is a slab in which every cell is a run and a region.
namespace gridreach {
namespace {

/// Per cell. The scan has a parent, and up to 16 masks and their ranks.
constexpr std::int64_t scan_bytes = 6, label_map_bytes = 8, first_cell_bytes = 4,
                       key_and_size_bytes = 16;

/// Counting on one thread finishes each strip before the next, whichever axis they lie along.
std::int64_t count_sequential_strips(Job job, const Shape& slab, std::int64_t threads) {
  if (job != Job::count || threads > 1) return 1;
  return strips::SinglePassDriver::count_strips(std::ranges::min(slab), cell_count(slab), 1);
}

std::int64_t sum_slab_bytes(Job job, const Shape& slab, DType dtype, const RegionOptions& options,
                            std::int64_t cell_bytes) {
  const std::int64_t cells = cell_count(slab);
  if (cells == 0) return 0;
  const std::int64_t slices = slab[0], slice = cells / slices;
  const std::int64_t threads = base::choose_thread_count(options.threads, cells);
  // Each strip scans one more slice, and keeps lists of its first and last.
  const std::int64_t strips = std::min(slices, std::max(threads, slices / 32)) + 1;
  constexpr std::int64_t boundary_bytes = 48;
  // Slices that outlive their slab, and the buffers for cells that cannot be read in place.
  const std::int64_t copied_slices = 5 + 4 * std::min(strips, threads);
  constexpr std::int64_t blocks_per_thread = 64;

  // Summed as doubles, so that a shape too large to be real gives a large number.
  const auto product = [](auto... factors) { return (static_cast<double>(factors) * ...); };
  const double bytes = product((slices + strips) / count_sequential_strips(job, slab, threads) + 1,
                               slice, cell_bytes) +
                       product(strips, slice, boundary_bytes) +
                       product(copied_slices, slice, size_of(dtype) + 1) +
                       product(threads, blocks_per_thread, simd::block_cells);
  return static_cast<std::int64_t>(std::min(bytes, 0x1p61));
}

}  // namespace

std::int64_t get_sieve_working_bytes(const Shape& slab, DType dtype, const SieveOptions& rule,
                                     const RegionOptions& options) {
  const bool has_background = options.background || options.value_range || dtype == DType::boolean;
  const bool uses_neighbors = rule.fill_from_neighbor || !(rule.fill || has_background);
  const bool is_keyed = !options.same.empty() || options.tolerance.to_double() > 0;
  const int axis_count = slab.size() - static_cast<int>(options.batch_axes.size());
  const std::int64_t pair_count =
      uses_neighbors ? count_neighbors(options.connectivity, axis_count) / 2 : 0;
  constexpr std::int64_t flag_bytes = 2, replacement_bytes = 9;
  // The lists of pairs count twice, for their growth.
  std::int64_t cell_bytes = scan_bytes + label_map_bytes + first_cell_bytes + key_and_size_bytes +
                            flag_bytes + replacement_bytes + pair_count * 2 * (is_keyed ? 24 : 8);
  // The items of a batch keep their merged tables on the heap, rather than in the scratch.
  if (!options.batch_axes.empty()) cell_bytes *= 2;
  const std::int64_t bytes = sum_slab_bytes(Job::sieve, slab, dtype, options, cell_bytes);
  if (rule.where.empty()) return bytes;
  MeasureOptions extras{.spacing = rule.spacing, .intensity = rule.intensity};
  for (const PropertyRange& range : rule.where) {
    const std::string name = range.get_property();
    if (!std::ranges::contains(extras.properties, name)) extras.properties.push_back(name);
    if (find_property(name).needs_intensity && !extras.intensity)
      extras.intensity = {nullptr, DType::float64, slab};
  }
  return std::max(bytes, working_bytes(slab, dtype, options, extras));
}

std::int64_t working_bytes(Job job, const Shape& slab, DType dtype, const RegionOptions& options) {
  const auto sum_bytes = [&](std::int64_t cell_bytes) {
    return sum_slab_bytes(job, slab, dtype, options, scan_bytes + cell_bytes);
  };
  switch (job) {
    case Job::count:
      return sum_bytes(first_cell_bytes + key_and_size_bytes);
    case Job::label:
      return sum_bytes(label_map_bytes);
    case Job::contacts:
      return sum_bytes(label_map_bytes + slab.size() * 16 * 2);  // Twice, for the list's growth.
    case Job::sieve:
      return get_sieve_working_bytes(slab, dtype, {.fill_from_neighbor = true}, options);
    case Job::measure:
      break;
  }
  // The most that the members of `RegionTable` take: varying spacing, an intensity and the rim.
  const std::vector<std::vector<double>> sizes(slab.size() - options.batch_axes.size(), {1, 2});
  return working_bytes(
      slab, dtype, options,
      {.spacing = sizes, .intensity = {nullptr, DType::float64, slab}, .rim = true});
}

}  // namespace gridreach
