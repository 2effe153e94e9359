#include "band/prober.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>
#include <unordered_map>

#include "core/base/disjoint_sets.hpp"
#include "core/base/parallel.hpp"

namespace gridreach::band {
namespace {

// A probe is several times faster per cell than a labeling, so a thread needs more cells to pay
// off.
constexpr std::int64_t cells_per_thread = 1 << 21;
constexpr std::int64_t cells_per_strip = 1 << 18;

/// Bit masks, their ranks and the extremes.
constexpr std::int64_t bytes_per_word = 96;
/// A run's parent, and for its region the label map, the merged label or graph node, and flags.
constexpr std::int64_t bytes_per_run = 20;

simd::Word find_run_starts(simd::Word bits) { return bits & ~(bits << 1); }

}  // namespace

Prober::Prober(const Terrain& terrain)
    : terrain_(terrain),
      mask_(terrain.cells.shape),
      threads_(base::choose_thread_count(terrain.requested_threads, cell_count(mask_.shape()),
                                         cells_per_thread)),
      strip_rows_(std::clamp<std::int64_t>(cells_per_strip / mask_.shape()[2], 1,
                                           (mask_.row_count() + threads_ - 1) / threads_)),
      neighborhood_(dilate(center_bit, terrain.connectivity_rank)) {
  const auto pack_bytes = [&](const AnyGridView& bytes, const KeyRange& range) {
    strips::BitGrid bits(bytes.shape);
    for_each_strip([&](std::int64_t /*strip*/, std::int64_t first, std::int64_t end) {
      threshold_rows({.cells = bytes, .range = range}, first, end, bits);
    });
    return bits;
  };
  if (terrain.mask) usable_ = pack_bytes(terrain.mask, {0, 0});
  if (!terrain.avoid) return;
  obstacles_ = pack_bytes(terrain.avoid, {1, std::numeric_limits<std::uint8_t>::max()});
  if (!usable_) std::ranges::fill(usable_.emplace(mask_.shape()).words(), simd::all_bits);
  std::ranges::transform(usable_->words(), obstacles_->words(), usable_->words().begin(),
                         [](simd::Word usable, simd::Word blocked) { return usable & ~blocked; });
  if (terrain.connectivity_rank == 1) obstacles_.reset();
}

bool Prober::connects(const KeyRange& range) {
  if (range != range_) {
    label_mask(threshold(range, mask_));
    range_ = range;
  }
  if (terrain_.face_axis) return std::ranges::contains(region_faces_, both_faces);
  const std::uint32_t first = get_region(terrain_.points.front());
  return std::ranges::all_of(terrain_.points,
                             [&](Voxel point) { return get_region(point) == first; });
}

void Prober::probe_without(const KeyRange& range, const strips::BitGrid& excluded) {
  const std::int64_t run_count = threshold(range, mask_);
  std::ranges::transform(mask_.words(), excluded.words(), mask_.words().begin(),
                         [](simd::Word cells, simd::Word removed) { return cells & ~removed; });
  label_mask(run_count);
  range_.reset();
}

std::int64_t Prober::threshold(const KeyRange& range, strips::BitGrid& cells) {
  if (work_ > 0 && terrain_.checkpoint) terrain_.checkpoint();
  // Many searches between points end with their first probe, so the second computes the extremes.
  if (work_ > 0 || terrain_.face_axis) extremes_.resize(static_cast<std::size_t>(count_strips()));
  std::atomic<std::int64_t> run_count = 0;
  for_each_strip([&](std::int64_t strip, std::int64_t first, std::int64_t end) {
    std::int64_t runs =
        threshold_rows({terrain_.cells, range, terrain_.nodata}, first, end, cells,
                       extremes_.empty() ? nullptr : &extremes_[static_cast<std::size_t>(strip)]);
    if (usable_) {
      runs = 0;
      const simd::Word* usable = usable_->get_row(first);
      for (simd::Word& word : std::span(cells.get_row(first), cells.get_row(end))) {
        runs += std::popcount(find_run_starts(word &= *usable++));
      }
    }
    run_count += runs;
  });
  work_ += std::ssize(cells.words()) + run_count;
  return run_count;
}

std::int64_t Prober::estimate_bytes() const {
  return bytes_per_word * std::ssize(mask_.words()) + bytes_per_run * max_run_count_;
}

void Prober::label_mask(std::int64_t run_count) {
  max_run_count_ = std::max(max_run_count_, run_count);
  const std::int64_t padded_cells = std::ssize(mask_.words()) * simd::word_bits;
  if (terrain_.max_memory != 0 &&
      estimate_bytes() > std::max(terrain_.max_memory, 3 * padded_cells + (1 << 20))) {
    max_run_count_ = padded_cells / 2;
    throw MemoryLimitExceeded("the search", estimate_bytes(), terrain_.max_memory);
  }
  regions_.scan(mask_, obstacles_ ? 1 : terrain_.connectivity_rank, threads_);
  if (obstacles_) merge_across_free_corners();
  if (terrain_.face_axis) mark_faces();
}

/// The scan connected face neighbors only. In each 2 x 2 block without an obstacle whose set cells
/// are exactly one diagonal, this unites their regions.
void Prober::merge_across_free_corners() {
  merged_labels_.clear();
  auto parents = base::make_singletons<std::uint32_t>(max_region() + 1UZ);
  const std::int64_t row_words = mask_.words_per_row();
  for (std::int64_t row = 1; row < mask_.row_count(); ++row) {
    for (std::int64_t word = 0; word < row_words; ++word) {
      // The left and the right column of the blocks whose right column is in this word.
      const auto read_columns = [&](const strips::BitGrid& grid, std::int64_t block_row) {
        const simd::Word* const words = grid.get_row(block_row) + word;
        return std::pair(*words << 1 | (word > 0 ? words[-1] >> 63 : 0), *words);
      };
      const auto [top_left, top_right] = read_columns(mask_, row - 1);
      const auto [bottom_left, bottom_right] = read_columns(mask_, row);
      simd::Word blocks =
          (top_left ^ top_right) & (top_left ^ bottom_left) & (top_right ^ bottom_right);
      for (const std::int64_t block_row : {row - 1, row}) {
        const auto [left, right] = read_columns(*obstacles_, block_row);
        blocks &= ~(left | right);
      }
      for (; blocks != 0; blocks &= blocks - 1) {
        const int bit = std::countr_zero(blocks);
        const std::int64_t column = word * simd::word_bits + bit;
        const auto is_descending = static_cast<std::int64_t>(top_left >> bit & 1);
        base::unite(parents.data(), get_region({0, row - 1, column - is_descending}),
                    get_region({0, row, column - 1 + is_descending}));
      }
    }
  }
  for (std::uint32_t& parent : parents) parent = parents[parent];
  merged_labels_ = std::move(parents);
}

void Prober::mark_faces() {
  region_faces_.assign(max_region() + 1UZ, 0);
  const int axis = terrain_.face_axis.value_or(0);
  const Shape& shape = mask_.shape();
  for (const std::uint8_t face : {first_face, last_face}) {
    const std::int64_t index = face == first_face ? 0 : shape[axis] - 1;
    const std::int64_t row_count = axis == 2 ? mask_.row_count() : shape[1 - axis];
    for (std::int64_t i = 0; i < row_count; ++i) {
      const std::int64_t first = axis == 0   ? mask_.get_position(index, i, 0)
                                 : axis == 1 ? mask_.get_position(i, index, 0)
                                             : mask_.get_position(0, i, index);
      if (axis == 2) {
        if (simd::test_bit(mask_.get_row(0), first)) region_faces_[get_region(first)] |= face;
        continue;
      }
      for (std::int64_t position = first; position < first + shape[2]; position += 64) {
        for (simd::Word starts = find_run_starts(mask_.get_row(0)[position >> 6]); starts != 0;
             starts &= starts - 1) {
          region_faces_[get_region(position + std::countr_zero(starts))] |= face;
        }
      }
    }
  }
}

std::uint8_t Prober::get_faces(Voxel cell) const {
  if (!terrain_.face_axis) return 0;
  const std::int64_t index = get_index(cell, *terrain_.face_axis);
  return (index == 0 ? first_face : 0) |
         (index == mask_.shape()[*terrain_.face_axis] - 1 ? last_face : 0);
}

NeighborBits Prober::get_allowed_steps(Voxel cell) const {
  if (!obstacles_) return neighborhood_;
  // A diagonal neighbor is cut off by an obstacle that shares a face with it and with the center.
  const NeighborBits face_obstacles = read_neighbor_bits(*obstacles_, cell) & dilate(center_bit, 1);
  return neighborhood_ & ~dilate(face_obstacles, 1);
}

NeighborBits Prober::find_adjacent_regions(Voxel cell) const {
  const NeighborBits cells = read_neighbor_bits(mask_, cell);
  if (obstacles_) return cells & get_allowed_steps(cell);
  return find_representatives(cells, terrain_.connectivity_rank);
}

std::vector<std::vector<std::size_t>> Prober::group_points() const {
  std::vector<std::vector<std::size_t>> groups;
  std::unordered_map<std::uint32_t, std::size_t> group_by_region;
  for (std::size_t index = 0; index < terrain_.points.size(); ++index) {
    const auto [entry, is_new] =
        group_by_region.emplace(get_region(terrain_.points[index]), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(index);
  }
  return groups;
}

strips::BitGrid Prober::select_regions(
    const std::function<bool(std::uint32_t)>& is_selected) const {
  std::vector<std::uint8_t> selection(max_region() + 1UZ);
  for (std::uint32_t label = 1; label < selection.size(); ++label) {
    selection[label] = is_selected(merged_labels_.empty() ? label : merged_labels_[label]) ? 1 : 0;
  }
  strips::BitGrid cells(mask_.shape());
  regions_.select_regions(selection, cells);
  return cells;
}

Grid Prober::to_grid(const strips::BitGrid& cells) const {
  const Strides dense_strides = row_major(cells.shape());
  Shape shape;
  Strides strides;
  for (int axis = 3 - terrain_.axis_count; axis < 3; ++axis) {
    const auto own_axis = static_cast<int>(std::ranges::find(terrain_.axis_order, axis) -
                                           terrain_.axis_order.begin());
    shape.push_back(cells.shape()[own_axis]);
    strides.push_back(dense_strides[own_axis]);
  }
  Grid result(DType::boolean, shape, strides);

  // Replicates a byte 8 times, keeps bit i in byte i, and reduces each byte to 0 or 1.
  const auto unpack_byte = [](simd::Word byte) {
    constexpr simd::Word ones = 0x0101'0101'0101'0101;
    return ((byte * ones & 0x8040'2010'0804'0201) + 0x7f * ones) >> 7 & ones;
  };
  std::uint8_t* const bytes = result.as<std::uint8_t>().data;
  const std::int64_t columns = cells.shape()[2];
  for_each_strip([&](std::int64_t /*strip*/, std::int64_t first, std::int64_t end) {
    for (std::int64_t row = first; row < end; ++row) {
      const auto* const packed = reinterpret_cast<const std::uint8_t*>(cells.get_row(row));
      std::uint8_t* const out = bytes + row * columns;
      std::int64_t column = 0;
      for (; column + 8 <= columns; column += 8) {
        const simd::Word unpacked = unpack_byte(packed[column / 8]);
        std::memcpy(out + column, &unpacked, sizeof unpacked);
      }
      for (; column < columns; ++column) out[column] = packed[column / 8] >> column % 8 & 1;
    }
  });
  return result;
}

std::int64_t Prober::count_strips() const {
  return (mask_.row_count() + strip_rows_ - 1) / strip_rows_;
}

void Prober::for_each_strip(
    const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& task) const {
  base::parallel_for(count_strips(), threads_, terrain_.checkpoint, [&](std::int64_t strip) {
    task(strip, strip * strip_rows_, std::min((strip + 1) * strip_rows_, mask_.row_count()));
  });
}

Grid find_common_region(const Terrain& terrain, const Band& band) {
  Prober prober(terrain);
  if (!prober.connects(terrain.to_key_range(band))) throw Unreachable(prober.group_points());
  const std::uint32_t common = prober.get_region(terrain.points.front());
  return prober.to_grid(
      prober.select_regions([common](std::uint32_t region) { return region == common; }));
}

}  // namespace gridreach::band
