#pragma once

#include <cstdint>

#include "commands/cell_sizes.hpp"
#include "commands/regions/region_input.hpp"

/// Maps of a 2D grid's regions. Both functions return the number of regions.
namespace gridreach::cli::commands {

/// Holds the labels and the image in memory.
std::uint64_t write_region_image(const RegionInput& input, support::OutputFile& file,
                                 const app::Context& context);

/// Holds one region's outline in memory at a time.
std::uint64_t write_region_outlines(const RegionInput& input, const CellSizes& sizes,
                                    support::OutputFile& file, const app::Context& context);

}  // namespace gridreach::cli::commands
