#pragma once

#include <cstdint>
#include <span>

#include "core/strips/strips.hpp"

/// The first cell of each region. The strip must be numbered, and scanned with
/// `RetainedMasks::first_cell_candidates`.
namespace gridreach::strips {

/// For each label, the least row-major position in the caller's grid, whatever the order of the
/// scan. A region whose least cell lies in another strip may get any larger number.
base::Buffer<std::int64_t> find_first_cells(const Strip& strip, const ScanConfig& config);

/// Replaces distinct positions below `limit` with their ranks, counted from 1.
void rank_positions(std::span<std::int64_t> positions, std::int64_t limit);

}  // namespace gridreach::strips
