#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "gridreach/measure.hpp"
#include "gridreach/sieve.hpp"
#include "gridreach/slab.hpp"

namespace gridreach {

/// Measures a grid in chunks whose regions the caller joins, as `gridreach.dask` does.
///
/// A partial table is a dense uint64 grid of shape (rows, `get_row_width()`). Its rows are opaque
/// accumulator states, which the caller may select, concatenate and send to another process that
/// has the same build. Only properties with `Mergeability::chunks` are accepted, and not "label".
class ChunkMeasurer {
 public:
  /// `shape` and `options.wrap` are those of the whole grid. Of `extras.intensity` only the
  /// presence and the shape matter; its cells come with each chunk.
  ChunkMeasurer(const Shape& shape, DType dtype, const RegionOptions& options,
                const MeasureOptions& extras);
  ChunkMeasurer(ChunkMeasurer&&) noexcept;
  ChunkMeasurer& operator=(ChunkMeasurer&&) noexcept;
  ~ChunkMeasurer();

  [[nodiscard]] std::int64_t get_row_width() const;

  /// A row for each region of the chunk whose first cell has the index `origin`, in the order of
  /// the labels that `label` gives the chunk alone, without `wrap`. If `values` is given, the chunk
  /// holds labels with 0 for no region, and a region's value is the least of its cells in `values`.
  [[nodiscard]] Grid measure_chunk(const Slab& chunk, const Extents& origin,
                                   const AnyGridView& values = {}) const;

  /// Takes faces on one side of a chunk off the perimeters. `labels` is uint64, with length 1 on
  /// `axis`. It holds the row plus 1 of each cell whose neighbor across that side is in the same
  /// region, and else 0. `origin` is the index of its first cell; `is_far_side` says whether the
  /// neighbors have the greater index, or index 0 across a periodic edge.
  void remove_inner_faces(const AnyGridSpan& rows, const AnyGridView& labels, const Extents& origin,
                          int axis, bool is_far_side) const;

  /// Row `groups[i]` of the result combines every row `i`. Each group below `group_count` must have
  /// a row. Periodic centroids need each group to be connected.
  [[nodiscard]] Grid merge_rows(const AnyGridView& rows, std::span<const std::int64_t> groups,
                                std::int64_t group_count) const;

  [[nodiscard]] RegionTable finalize_rows(const AnyGridView& rows) const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// `sieve` and `fill_holes` as map, reduce and map steps over a regular lattice of chunks, for task
// schedulers such as Dask. The result equals that for the whole grid. The steps exchange bytes
// that only the same build of the library can read.

struct ChunkedSieveJob {
  /// Of the whole grid.
  Shape shape;
  DType dtype = DType::uint8;
  /// Seed points index the whole grid. `where` must be empty; see `SieveChunk::rejected`.
  std::variant<SieveOptions, FillHolesOptions> rule;
  /// Without batch axes. Its mask, like that of the seeds, has the shape of `SieveChunk::cells`.
  RegionOptions options{};
};

struct SieveChunk {
  /// The grid index of the chunk's first cell.
  Extents origin;
  /// The chunk with a halo: one more leading layer on each axis that is periodic or has a positive
  /// `origin`.
  AnyGridView cells;
  /// An optional mask in the shape of `cells`. Regions that contain a true cell are removed.
  AnyGridView rejected{};
};

/// Scans one chunk. The record grows with its regions and their adjacencies.
std::vector<std::byte> record_chunk(const ChunkedSieveJob& job, const SieveChunk& chunk);

/// Takes the records of all chunks in row-major order, with `chunk_counts` on each axis, and
/// returns the replacement table of each chunk.
std::vector<std::vector<std::byte>> merge_chunk_records(
    const ChunkedSieveJob& job, std::span<const std::span<const std::byte>> records,
    const Shape& chunk_counts);

/// Scans the chunk again, and writes its result to `out`, in the shape of `chunk.cells`.
void write_chunk(const ChunkedSieveJob& job, const SieveChunk& chunk,
                 std::span<const std::byte> table, const AnyGridSpan& out);

}  // namespace gridreach
