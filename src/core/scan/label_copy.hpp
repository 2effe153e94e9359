#pragma once

#include <cstdint>
#include <span>

#include "core/scan/runs.hpp"

/// The first adjacency of a run needs no union: the run is still a singleton, so it copies the
/// provisional label (the parent) of its neighbor. Only later adjacencies need unions.
///
///     run starts   1 0 0 0 1 0 0
///     adjacencies  0 1 0 1 0 0 1
///     copied       0 1 0 0 0 0 1
///     left over    0 0 0 1 0 0 0
///
/// One of three strategies is chosen per block: `memmove` along stripes, vector permutes where runs
/// are short, and a list of positions otherwise.
namespace gridreach::scan {

/// Creates a set for each run that starts in the block, and removes the copied adjacencies from
/// `adjacencies`. Returns their number.
RunId copy_provisional_labels(const Runs& runs, std::int64_t first_word, std::int64_t words,
                              std::span<RunAdjacencies> adjacencies);

}  // namespace gridreach::scan
