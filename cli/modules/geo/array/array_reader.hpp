#pragma once

#include <memory>
#include <string>

#include "formats/grid/grid_file.hpp"
#include "modules/geo/gdal_support.hpp"

namespace gridreach::cli::geo {

/// Reads a variable of a netCDF, Zarr or HDF5 file. Null for other formats. `input` may be null.
std::unique_ptr<formats::GridReader> read_array_file(std::shared_ptr<GdalInput> input,
                                                     std::string path, const std::string& name,
                                                     formats::ReadOptions options);

}  // namespace gridreach::cli::geo
