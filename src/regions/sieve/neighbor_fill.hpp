#pragma once

#include <optional>

#include "regions/sieve/records.hpp"

namespace gridreach::regions {

/// Gives each rejected region a key of the nearest kept region in the adjacency graph, where steps
/// across faces, edges and corners have the chamfer weights 3, 4 and 5. Ties go to the largest kept
/// region, then to the lowest label, then to the least key on its border.
///
/// A region that reaches no kept one gets `fallback_key`. Unchanged regions get size 0. This
/// consumes the adjacencies of `records`.
void fill_from_neighbors(GridRecords& records, FlagList& flags,
                         std::optional<std::uint64_t> fallback_key, RegionList& regions);

}  // namespace gridreach::regions
