#pragma once

#include <optional>
#include <span>
#include <string>

#include "formats/metadata.hpp"
#include "gridreach/grid.hpp"

namespace gridreach::cli::formats {

/// If the numbers in `table` are rows of x, y and value, returns the raster that they describe and
/// sets `metadata.georeference`. Cells without a row are NaN. `column_names` may be empty.
std::optional<Grid> rasterize_xyz_table(const AnyGridView& table,
                                        std::span<const std::string> column_names,
                                        GridMetadata& metadata);

}  // namespace gridreach::cli::formats
