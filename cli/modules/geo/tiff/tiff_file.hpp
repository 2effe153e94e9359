#pragma once

#include <tiffio.h>

#include <cstdint>
#include <string>
#include <vector>

#include "formats/georeference.hpp"
#include "modules/geo/gdal_support.hpp"
#include "support/output_file.hpp"

/// What GDAL does not show of a TIFF file's tags.
namespace gridreach::cli::geo {

using Tiff = Owned<TIFF*, TIFFClose>;

/// Null if it cannot be opened by `path`, as with GDAL's virtual files.
Tiff open_quietly(const std::string& path, const char* mode);

/// Those of the first image; empty if the file cannot be opened.
std::vector<formats::GeoTag> read_geo_tags(const std::string& path);

/// Gives them to the first image.
void add_geo_tags(const support::OutputFile& file, const std::vector<formats::GeoTag>& tags);

}  // namespace gridreach::cli::geo
