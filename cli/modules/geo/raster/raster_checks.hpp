#pragma once

#include <string>

#include "modules/geo/gdal_support.hpp"

/// Opens rasters safely, and detects damage that GDAL would silently read as zeros.
namespace gridreach::cli::geo {

/// Whether the name ends like that of an image or another raster that holds its own cells.
bool has_image_extension(const std::string& path);

/// Null if GDAL does not know the format. Throws if a file with an image extension is a VRT.
Dataset try_open_raster(const std::string& path, const std::string& name,
                        const StringList& open_options = {});

/// The same, but never null.
Dataset open_raster_dataset(const std::string& path, const std::string& name);

/// Throws if a file other than a TIFF is shorter than its header claims, or if its header names a
/// data file outside its own directory.
void check_data_files(GDALDatasetH dataset, const std::string& name);

/// Throws if `path` has fewer than `size` bytes.
void check_file_size(const std::string& path, double size, const std::string& name);

/// The memory that a driver other than GTiff holds outside GDAL's block cache.
double estimate_decoder_bytes(GDALDatasetH dataset);

}  // namespace gridreach::cli::geo
