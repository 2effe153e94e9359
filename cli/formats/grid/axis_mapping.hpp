#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/metadata.hpp"
#include "formats/read_options.hpp"

/// Applies --axes, --select and --batch to a file's axes, in the same way for every format.
namespace gridreach::cli::formats {

struct FileAxis {
  /// In lower case. Empty for a spatial axis that the file does not name.
  std::string name{};
  AxisKind kind = AxisKind::spatial;
  std::int64_t length = 1;
  /// In `GridMetadata::voxel_unit`; 0 if unknown.
  double cell_size = 0;
};

/// The part of a file's array that is the grid.
struct AxisMapping {
  std::vector<FileAxis> axes{};
  /// For each of `axes`: the selected index, or 0 if the axis is kept.
  std::vector<std::int64_t> start{};
  /// For each axis of the grid, its index in `axes`.
  std::vector<std::size_t> kept{};
  int leading_unit_axes = 0, trailing_unit_axes = 0;
  std::int64_t channel_count = 1;

  [[nodiscard]] bool is_kept(std::size_t file_axis) const;
  /// Sets the shape, the axes and the voxel size. Set `voxel_unit` and `georeference` first.
  void describe_axes(GridMetadata& metadata) const;
};

/// Throws, listing the axes and the flags, if a non-spatial axis longer than 1 remains.
AxisMapping map_axes(std::vector<FileAxis> axes, const ReadOptions& options, std::string_view name);

/// The axis that a letter or a dimension name such as "T", "channel" or "depth" denotes. An unknown
/// name is a series axis, and a generated one such as "dim_0" is an unnamed spatial axis.
FileAxis make_axis(std::string_view name, std::int64_t length, double cell_size = 0);

/// Whether `options` treat a raster's bands or a pixel's samples as an axis, rather than as a color
/// or as layers. `other_axes` are the file's remaining axes.
bool addresses_samples(const ReadOptions& options, const std::vector<FileAxis>& other_axes);

/// The index that --layer names, by number from 1 or by title. `hint` ends the error message.
std::size_t choose_layer(const std::vector<std::string>& titles, const ReadOptions& options,
                         std::string_view name, std::string_view hint = {});

}  // namespace gridreach::cli::formats
