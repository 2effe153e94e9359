#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/grid/axis_mapping.hpp"
#include "modules/geo/array/gdal_array.hpp"

/// The axes and the georeferencing of an array, by the CF conventions and OME-NGFF.
namespace gridreach::cli::geo {

struct ArrayAxes {
  /// With y and x last, if the dimensions identify them.
  std::vector<formats::FileAxis> axes{};
  /// For each of `axes`, the index of its dimension.
  std::vector<std::size_t> dimensions{};
  /// Whether rows are read in reverse, so that north is up.
  bool is_y_reversed = false;
  /// Whether the dimensions have names of their own, as xarray and GDAL write them.
  bool has_dimension_names = false;
};

/// Also sets the georeference or the voxel unit of `metadata`.
ArrayAxes describe_array_axes(const ArrayFile& file, const GdalArray& array,
                              formats::GridMetadata& metadata);

/// The path of the full-resolution array, if the root group is an OME-Zarr image.
std::optional<std::string> find_multiscale_array(const ArrayFile& file);

}  // namespace gridreach::cli::geo
