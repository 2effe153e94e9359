#pragma once

#include <span>

#include "regions/sieve/records.hpp"

/// Sets the flags of a numbered strip's regions. `origin` is the grid index of the strip's first
/// cell on the scan's axes, and `config` describes the whole grid.
namespace gridreach::regions {

/// Rejects the regions that touch an edge of the grid.
void flag_edge_regions(const strips::Strip& strip, const Extents& origin,
                       const strips::ScanConfig& config, StripRecords& records);

/// Flags the regions that contain a nonzero cell of `mask`, which covers the strip's own slices.
void flag_masked_regions(const strips::Strip& strip, const AnyGridView& mask, std::uint8_t flag,
                         StripRecords& records);

/// Flags the regions that contain one of `points`, which are on the caller's axes, as seeded.
void flag_seeded_regions(const strips::Strip& strip, const Extents& origin,
                         const strips::ScanConfig& config, std::span<const Extents> points,
                         StripRecords& records);

/// Throws unless each point indexes a grid of this shape.
void check_seed_points(std::span<const Extents> points, const Shape& shape);

}  // namespace gridreach::regions
