#pragma once

#include <memory>

#include "formats/grid/grid_file.hpp"

namespace gridreach::cli::formats {

/// Reads what a grid's cells measure: scale and offset applied, and NaN where there is no data.
std::unique_ptr<GridReader> as_measurements(std::unique_ptr<GridReader> stored);

}  // namespace gridreach::cli::formats
