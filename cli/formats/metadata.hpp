#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/georeference.hpp"
#include "gridreach/dtype.hpp"
#include "gridreach/shape.hpp"
#include "gridreach/value.hpp"

/// The description of a grid that every reader fills and every command and writer uses.
namespace gridreach::cli::formats {

/// How a grid's values are written as text.
enum class Notation : std::uint8_t {
  numbers,
  /// A text grid of characters or words: each value is an index into `GridMetadata::names`.
  names,
  /// 8-bit channels packed into uint32 as 0xRRGGBB, or 16-bit ones likewise into uint64.
  rgb,
  /// The same as 0xRRGGBBAA.
  rgba,
};

/// Regions connect only along spatial axes.
enum class AxisKind : std::uint8_t { spatial, channel, time, series };

struct Axis {
  /// As in --select and --batch: "z", "y", "x", "c", "t", "series" or a dimension's own name.
  std::string name{};
  AxisKind kind = AxisKind::spatial;
};

/// The position of a volume in a patient's or scanner's coordinates.
struct VolumeOrientation {
  /// Maps (i, j, k, 1) to the voxel's center in RAS coordinates, in `GridMetadata::voxel_unit`.
  /// `i` is the index on the last axis of the shape.
  using Affine = std::array<std::array<double, 4>, 3>;
  Affine affine{};
  /// NIfTI's two transforms, as stored, with their NIFTI_XFORM codes. Other formats set neither.
  Affine qform{}, sform{};
  int qform_code = 0, sform_code = 0;
};

struct GroundControlPoint {
  Position position{};
  MapPoint point{};
  double height = 0;
};

/// A raster attribute table, as GDAL defines it.
struct AttributeTable {
  struct Column {
    std::string name{};
    /// A `GDALRATFieldType` and a `GDALRATFieldUsage`.
    int type = 0, usage = 0;
    /// One per row, as text that reads back as the same value.
    std::vector<std::string> values{};
  };
  std::vector<Column> columns{};
  bool is_thematic = true;
  /// The lower bound of row 0 and the width of each row, if rows are bins of equal width.
  std::optional<std::array<double, 2>> linear_binning{};
};

struct GridMetadata {
  /// For messages.
  std::string name{};
  Shape shape{};
  /// One per axis of `shape`, filled by `open_grid`; writers take an empty list as all spatial.
  /// Only the axis that --batch names is not spatial, and it is axis 0.
  std::vector<Axis> axes{};
  /// Axes of length 1 that an array file has before and after `shape`. They are not spatial, but
  /// .npy outputs keep them, and tables and --wrap count them.
  int leading_unit_axes = 0, trailing_unit_axes = 0;
  /// The length of the file's channel axis, if `ReadOptions::channel` selected an index of it.
  std::int64_t file_channel_count = 1;

  DType dtype = DType::uint8;
  Notation notation = Notation::numbers;
  /// For `Notation::names`, in ascending order.
  std::vector<std::string> names{};
  /// Cells are read as stored; the measured quantity is `cell * scale + offset`, in `unit`.
  double scale = 1;
  double offset = 0;
  /// The band's unit, or else the vertical unit of the CRS. Empty if the file has neither.
  std::string unit{};

  /// A cell is missing if it equals `nodata` exactly, is NaN, or is set in the slab's mask. Readers
  /// convert every other convention to these, and `open_grid` applies --nodata.
  std::optional<Value> nodata{};
  /// Whether slabs have a mask.
  bool masked = false;
  /// Whether --nodata was given, as a value or as "none".
  bool is_nodata_overridden = false;
  /// Whether `gridreach label` wrote the file, so that 0 is the background.
  bool is_label_grid = false;

  /// Red, green, blue and alpha for each value from 0 up.
  std::vector<std::array<std::uint8_t, 4>> color_table{};
  /// GDAL's category names: one for each value from 0 up, empty for an unnamed value.
  std::vector<std::string> class_names{};
  std::optional<AttributeTable> attribute_table{};

  /// The cell's length on each axis of `shape`, 1 on a non-spatial one. Empty if the file has no
  /// such sizes, and for a grid with a `georeference`.
  std::vector<double> voxel_size{};
  /// Of `voxel_size` and `orientation`: "m", "cm", "mm", "um", "nm", another, or empty if unknown.
  std::string voxel_unit{};
  std::optional<VolumeOrientation> orientation{};

  /// The file's CRS axis mapping is folded into the transform: x is always easting or longitude.
  std::optional<Georeference> georeference{};
  /// Replace `georeference` and `ground_control_points` under `GeoreferenceMode::passed_through`.
  std::vector<GeoTag> geo_tags{};
  /// Only for a raster without a `georeference`. The CRS is WKT, or empty.
  std::vector<GroundControlPoint> ground_control_points{};
  std::string ground_control_crs{};

  /// Every file or directory that the cells come from, at any depth, for `Outputs::protect`.
  std::vector<std::string> files{};
  /// Reading is fastest in multiples of this many slices of axis 0.
  std::int64_t block_slices = 1;
  /// Memory that reading takes in addition to the slab.
  std::int64_t reader_bytes = 0;
  /// Whether reading decodes cells into a buffer, rather than returning a view of the file.
  bool decodes = false;

  /// Bytes per cell of a slab, its mask included.
  [[nodiscard]] std::int64_t cell_bytes() const { return size_of(dtype) + (masked ? 1 : 0); }

  /// Whether axis 0 is the non-spatial axis that --batch names.
  [[nodiscard]] bool has_batch_axis() const {
    return !axes.empty() && axes[0].kind != AxisKind::spatial;
  }
};

}  // namespace gridreach::cli::formats
