#pragma once

#include <cstdint>
#include <functional>

#include "core/strips/strips.hpp"

namespace gridreach::strips {

/// The runs of one block as lists. A run that crosses blocks appears in each, in part.
struct RunBatch {
  /// The block's position in the strip. All other positions count from it.
  std::int64_t first;
  /// The cells that the batch covers.
  std::int64_t cells_begin, cells_end;
  std::int64_t count;
  const std::uint16_t *begins, *ends;
  const scan::RunId* labels;
  /// Whether the first run began in the block before.
  bool continues;
};

/// Visits the cells [begin, end) of a numbered scan, in order.
void for_each_run_batch(const scan::Scan& scan, std::int64_t begin, std::int64_t end,
                        const std::function<void(const RunBatch&)>& visit);

/// Writes how many cells of each run are set in a mask of the whole strip, which has none outside.
void count_in_runs(const RunBatch& batch, const simd::Word* mask, std::uint16_t* counts);

}  // namespace gridreach::strips
