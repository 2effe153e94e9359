#pragma once

#include <memory>
#include <string_view>

#include "formats/grid/grid_file.hpp"

namespace gridreach::cli::formats {

/// Rows with separators hold numbers or words; rows without hold one character per cell. A table of
/// x, y and value becomes a raster.
std::unique_ptr<GridReader> read_text_grid(std::string_view bytes, const std::string& name,
                                           const TextOptions& options);

/// Commas for .csv; for .txt, spaces, or nothing between single characters.
std::unique_ptr<GridWriter> create_text_grid(support::OutputFile& file,
                                             const GridMetadata& metadata);

}  // namespace gridreach::cli::formats
