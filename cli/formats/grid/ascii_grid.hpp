#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "formats/grid/grid_file.hpp"

/// Esri and GRASS ASCII grids. GDAL would take a stray word for zero and a leading "nan" for part
/// of the header, ignore extra values, and round to float32.
namespace gridreach::cli::formats {

bool looks_like_ascii_grid(std::string_view text);

/// The cells are int32 if that holds them all, or else float64. `metadata` has the name and the
/// CRS. `release` keeps `text` alive, and may drop it from RAM.
std::unique_ptr<GridReader> read_ascii_grid(std::string_view text, GridMetadata metadata,
                                            std::function<void()> release);

}  // namespace gridreach::cli::formats
