#pragma once

#include <ogr_srs_api.h>

#include <optional>

#include "formats/metadata.hpp"
#include "modules/geo/gdal_support.hpp"

/// Copies what GDAL knows of a raster into a `GridMetadata`.
namespace gridreach::cli::geo {

DType get_band_dtype(GDALRasterBandH band, const std::string& name);

std::optional<Value> get_nodata(GDALRasterBandH band, DType dtype);

/// Nodata, scale, offset, unit, colors, class names and attribute table. Set `dtype` first.
void describe_band(GDALRasterBandH band, formats::GridMetadata& metadata);

/// Turns the metadata of one channel into that of `channel_count` channels packed as a color.
void describe_packed_color(int channel_count, formats::GridMetadata& metadata);

/// Georeferencing, ground control points and the label marker. Call it after `describe_band`.
void describe_dataset(GDALDatasetH dataset, formats::GridMetadata& metadata);

/// Sets the CRS of `metadata.georeference`, and `metadata.unit` if it is empty and the CRS has a
/// vertical part.
void set_crs(OGRSpatialReferenceH crs, formats::GridMetadata& metadata);

}  // namespace gridreach::cli::geo
