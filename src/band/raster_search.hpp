#pragma once

#include <optional>

#include "band/prober.hpp"

namespace gridreach::band {

/// Whether `Terrain::required_range` connects the points within a small window around them. No band
/// is narrower, so the rest of the grid then need not be read.
bool connects_near_points(const Terrain& terrain);

/// The narrowest band that contains `Terrain::required_range` and connects the terminals, if any.
std::optional<KeyRange> search_raster(Prober& prober);

/// As `search_raster`, but throws `Unreachable` if there is no band.
KeyRange find_narrowest_range(Prober& prober);

}  // namespace gridreach::band
