#pragma once

#include <array>
#include <cstdint>

#include "core/strips/run_batches.hpp"
#include "regions/schema/region_block.hpp"

namespace gridreach::regions {

/// For the slice and the row axis: how many cells of each run are linked to the one before.
using RunLinks = std::array<std::array<std::uint16_t, simd::block_cells>, scan::column_axis>;

/// The `CoreSums` of a strip's regions. Every run adds to these, so they are
/// integers in the strip's own coordinates, packed so that a run is added with one vector sum and
/// maximum.
struct ShapeSums {
  struct alignas(32) Sums {
    std::int64_t size, perimeter, slices, columns;
  };
  /// All are maxima: a minimum is kept with its bits flipped.
  struct alignas(16) Bounds {
    std::uint32_t not_first_cell, not_first_column, slice_end, column_end;
  };
  struct Rows {
    std::int64_t sum;
    std::uint32_t not_first, end;
  };

  explicit ShapeSums(const strips::Strip& strip);

  /// Zeroes the entries up to this label that are not yet in use. Doing so just before their first
  /// runs saves a pass through memory.
  void initialize_through(scan::RunId label);

  /// By label. `rows` is empty if the strip has one row in each slice.
  base::Buffer<Sums> sums;
  base::Buffer<Bounds> bounds;
  base::Buffer<Rows> rows;
  std::size_t initialized_count = 0;
};

void add_shapes(const strips::Strip& strip, const MeasureContext& context,
                const strips::RunBatch& batch, const RunLinks& links, ShapeSums& shapes);

/// Fills those columns of the block, for `block.count` labels from `first` on. `first_cell` is the
/// position in the order of the scan.
void read_shapes(const strips::Strip& strip, const ShapeSums& shapes, scan::RunId first,
                 RegionBlock& block);

}  // namespace gridreach::regions
