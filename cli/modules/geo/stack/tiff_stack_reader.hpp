#pragma once

#include <memory>

#include "formats/grid/grid_file.hpp"
#include "modules/geo/stack/tiff_series.hpp"

namespace gridreach::cli::geo {

/// Reads a TIFF with several planes, in time linear in its page count. `input` may be null.
std::unique_ptr<formats::GridReader> read_tiff_stack(std::shared_ptr<GdalInput> input,
                                                     std::shared_ptr<TiffInput> tiff,
                                                     TiffLayout layout,
                                                     const formats::ReadOptions& options);

}  // namespace gridreach::cli::geo
