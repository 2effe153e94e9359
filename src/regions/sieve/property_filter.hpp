#pragma once

#include "gridreach/sieve.hpp"
#include "regions/sieve/records.hpp"

namespace gridreach::regions {

/// Measures the regions, and sets `flags`, by label, to `region_flag::rejected` for those outside a
/// range of `rule.where`. The intensity comes with the source's slabs.
void flag_regions_outside_ranges(const SlabSource& source, const SieveOptions& rule,
                                 const RegionOptions& options, FlagList& flags);

}  // namespace gridreach::regions
