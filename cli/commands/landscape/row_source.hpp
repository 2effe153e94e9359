#pragma once

#include <cstdint>

#include "formats/grid/grid_file.hpp"
#include "gridreach/slab.hpp"

namespace gridreach::cli::commands {

/// A source that reads any range of rows of a 2D grid. It decodes the whole grid once if that takes
/// at most `cache_bytes`. Borrows `reader`.
SlabSource make_row_source(formats::GridReader& reader, std::int64_t slab_row_count,
                           double cache_bytes);

}  // namespace gridreach::cli::commands
