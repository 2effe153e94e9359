#pragma once

#include <span>

#include "regions/sieve/records.hpp"

namespace gridreach::regions {

/// Records which regions of a numbered strip are neighbors under the connectivity, except pairs for
/// which `is_removable`, by label, is 0 twice. A pair may be omitted at a step rank if it is
/// recorded at a lower one. The scan must retain `RetainedMasks::faces`.
void record_adjacencies(const strips::Strip& strip, const strips::ScanConfig& config,
                        std::span<const std::uint8_t> is_removable, StripRecords& records);

}  // namespace gridreach::regions
