#pragma once

#include <cstdint>
#include <optional>

#include "gridreach/grid.hpp"

/// In-place conversions from stored samples to cells, shared by the readers.
namespace gridreach::cli::formats {

/// Reverses the bytes of each of `count` samples of `sample_bytes` bytes.
void swap_bytes(void* samples, std::int64_t count, std::int64_t sample_bytes);

/// Widens `count` IEEE binary16 samples at the start of `samples` to float32.
void widen_half_floats(void* samples, std::int64_t count);

/// Replaces dense floating-point cells that GDAL's mask takes for `nodata` with exactly that value.
/// GDAL allows a relative difference of 2 float32 epsilons of the sum of both.
void snap_to_nodata(const AnyGridSpan& cells, const std::optional<Value>& nodata);

}  // namespace gridreach::cli::formats
