#pragma once

#include <cstdint>
#include <vector>

#include "gridreach/grid.hpp"
#include "gridreach/region_options.hpp"
#include "gridreach/sieve.hpp"

/// Regions of grids with one, two or three axes. A wrong argument throws `std::invalid_argument`,
/// whose message starts with the argument's name and a colon. Time is nearly linear in the cells.
namespace gridreach {

/// The number of regions. Takes memory for a few rows or slices.
std::uint64_t count(const AnyGridView& grid, const RegionOptions& options = {});

struct ClassCount {
  Value value;
  std::uint64_t regions = 0;
  std::uint64_t cells = 0;
};

/// Regions and cells of each class that occurs, by rising value, summed over a batch.
std::vector<ClassCount> count_by_class(const AnyGridView& grid, const RegionOptions& options = {});

/// uint32, or uint64 for 2^32 cells or more.
DType label_dtype(const Shape& shape);

/// Numbers the regions 1..N in row-major order of their first cells, with 0 for no region, and
/// returns N. `out` has the grid's shape and any integer type, and must not overlap the grid. If N
/// does not fit, this throws and leaves `out` as it was. Fastest with dense uint32 in the grid's
/// memory order, which takes under a byte per cell beyond `out`.
std::uint64_t label(const AnyGridView& grid, const AnyGridSpan& out,
                    const RegionOptions& options = {});

struct Labels {
  /// Of `label_dtype`, in the input's memory order.
  Grid labels;
  std::uint64_t count = 0;
};

Labels label(const AnyGridView& grid, const RegionOptions& options = {});

/// A row for each pair of regions that share a face, with a < b, sorted by a and then b.
struct ContactTable {
  std::vector<std::uint64_t> a, b;
  std::vector<std::int64_t> faces;
  /// For each batch axis, in increasing order: the index on it.
  std::vector<std::vector<std::int64_t>> batch{};
};

ContactTable contacts(const AnyGridView& grid, const RegionOptions& options = {});

}  // namespace gridreach
