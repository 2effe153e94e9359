#pragma once

#include <string>
#include <vector>

#include "app/command.hpp"
#include "formats/metadata.hpp"
#include "gridreach/spacing.hpp"

namespace gridreach::cli::commands {

/// The sizes of a grid's cells, for areas, edge lengths and routes.
struct CellSizes {
  /// For the spatial axes, so without the axis that --batch names. Empty if no size is known.
  Spacing spacing{};
  /// For --json: "m", a voxel unit such as "um", "cell" if `spacing` is empty, "map unit" for a
  /// raster without a CRS, or "unknown".
  std::string unit = "cell";
  /// Whether sizes were measured on the ellipsoid, rather than taken from the file or a flag.
  bool is_geodesic = false;

  /// For a summary line: "m on the ground", "m", "um", "cells", "map units" or "an unknown unit".
  [[nodiscard]] std::string describe_unit() const;
};

/// --spacing and --planar.
class CellSizeFlags {
 public:
  std::vector<app::Flag> get_flags();

  /// In order of precedence: --spacing, the georeferencing, the voxel size. The grid must have been
  /// opened with `GeoreferenceMode::used`.
  [[nodiscard]] CellSizes compute_sizes(const formats::GridMetadata& metadata) const;

 private:
  std::vector<std::vector<double>> sizes_;
  std::string unit_;
  bool is_planar_ = false;
};

/// Throws unless `other` has the shape of `grid` and, where both have them, its CRS and extent.
void check_same_grid(const formats::GridMetadata& grid, const formats::GridMetadata& other);

}  // namespace gridreach::cli::commands
