#pragma once

#include <cstdint>

#include "core/strips/two_pass_driver.hpp"

namespace gridreach::regions {

/// Writes the final labels of a slab that begins at `first_slice` to `out`, on the caller's axes.
/// It overwrites the strips' own labels, so it must be the last stage of the second pass that uses
/// them. Throws, with `out` unchanged, if its type cannot hold the region count.
/// `label_offset` is added to every label.
void write_part_labels(strips::TwoPassDriver& driver, const strips::TwoPassDriver::Part& part,
                       const strips::ScanConfig& config, const AnyGridSpan& out,
                       std::int64_t first_slice, bool out_is_zero, std::uint64_t label_offset = 0);

}  // namespace gridreach::regions
