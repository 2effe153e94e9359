#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gridreach/landscape.hpp"
#include "landscape/adjacency.hpp"
#include "landscape/patch.hpp"
#include "landscape/statistics.hpp"

namespace gridreach::landscape {

/// The optional measurements that a metric depends on, as bit flags.
using Requirements = unsigned;
inline constexpr Requirements needs_adjacency = 1, needs_gyration = 2, needs_diagonals = 4,
                              needs_circles = 8, needs_cores = 16, needs_neighbors = 32;

/// The measurements from which all metrics follow. `measure` gives each patch's size, perimeter and
/// centroid; one more pass over the labeled runs, row by row, gives the rest.
struct PatchMosaic {
  PatchMosaic(const SlabSource& source, const RegionOptions& options,
              const LandscapeOptions& extras, Requirements requirements);

  base::Pager pager;
  PatchTable patches;
  /// For each class index, the `base::to_key` of its value.
  std::vector<std::uint64_t> class_keys;
  std::optional<std::uint32_t> background_index;
  std::optional<AdjacencyTable> adjacency;
  /// For each class index, the areas of its disjunct cores.
  std::vector<Distribution> core_areas;
  bool has_square_cells;
};

}  // namespace gridreach::landscape
