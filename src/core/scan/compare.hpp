#pragma once

#include <cstdint>
#include <span>

#include "core/scan/predicate.hpp"
#include "core/simd/bits.hpp"

/// Vectorized comparisons from cells to bit masks: the only stage that depends on the cell type.
///
///     row above   5 5 5 7 7 5
///     row         5 5 7 7 7 7
///     joins left  0 1 0 1 1 1     so runs start at 1 0 1 0 0 0
///     joins above 1 1 0 1 1 0
namespace gridreach::scan {

/// One block of cells to compare with their face neighbors.
struct FaceBlock {
  const void* cells;
  std::int64_t count;
  /// How many cells before the block may be read.
  std::int64_t before;
  /// Two or three.
  std::span<const std::int64_t> distances;
  /// Output: the cells that are neither excluded nor NaN.
  simd::Word* inside;
  /// Output, for each distance: the inside cells that join the cell at that distance before them.
  std::array<simd::Word*, 3> joined;
};

/// Reads each cell once for all its tests, since for wide cells reading is most of the work.
void compare_faces(const ConnectivityPredicate& predicate, const FaceBlock& block);

/// For a threshold predicate: sets a bit for each of `count` cells that is inside, and clears
/// the other bits. Aliases must be replaced already.
void find_in_range(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                   simd::Word* inside);

/// The same with one byte, 0 or 1, per cell.
void write_range_mask(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                      std::uint8_t* mask);

/// Cells, and their neighbors a fixed distance before them.
struct CellPairs {
  const void* cells;
  std::int64_t distance;
  /// Only cells in this range, and their neighbors, may be read.
  std::int64_t begin, end;
};

/// Clears each set bit whose cell does not join its neighbor, and skips zero words. Returns the
/// number of nonzero words that remain.
std::int64_t keep_joined(const ConnectivityPredicate& predicate, const CellPairs& pairs,
                         std::span<simd::Word> candidates);

/// `ConnectivityPredicate::to_classes`, in one pass for each alias. There must be at least one.
void replace_aliases(const ConnectivityPredicate& predicate, const void* cells, std::int64_t count,
                     void* classes);

}  // namespace gridreach::scan
