#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "formats/metadata.hpp"
#include "gridreach/band.hpp"
#include "gridreach/slab.hpp"
#include "gridreach/spacing.hpp"

namespace gridreach::cli::formats {

/// Rows `top` to `bottom - 1` and columns `left` to `right - 1`, in all slices.
struct CellBox {
  std::int64_t top = 0, bottom = 0, left = 0, right = 0;

  [[nodiscard]] std::int64_t height() const { return bottom - top; }
  [[nodiscard]] std::int64_t width() const { return right - left; }
  [[nodiscard]] bool contains(Point cell) const {
    return cell.row >= top && cell.row < bottom && cell.column >= left && cell.column < right;
  }
  [[nodiscard]] CellBox intersect(const CellBox& other) const;
  /// The bounding box of both.
  [[nodiscard]] CellBox unite(const CellBox& other) const;

  friend bool operator==(const CellBox&, const CellBox&) = default;
};

/// A 2D or 3D grid of measurements: its units, and the window of its cells that is in memory. Cells
/// are addressed by their indices in the whole grid. Stored values increase with the elevation.
class ElevationModel {
 public:
  /// `vertical_unit` replaces the file's own.
  ElevationModel(GridMetadata metadata, const std::optional<std::string>& vertical_unit);

  [[nodiscard]] const GridMetadata& metadata() const { return metadata_; }
  [[nodiscard]] bool is_volume() const { return metadata_.shape.size() == 3; }
  /// Empty if it has none.
  [[nodiscard]] std::string get_crs() const {
    return metadata_.georeference ? metadata_.georeference->crs : "";
  }
  /// The cell's center on the map. Without georeferencing, x is the column and y the row.
  [[nodiscard]] MapPoint get_center(Point cell) const;
  /// None unless the vertical unit is a known length.
  [[nodiscard]] std::optional<double> get_meters_per_unit() const;

  /// The cells that a job may use: all, or those of --bbox.
  CellBox domain;
  /// Set only for a route or an image. The unit is "m", "cells", "map units" or another.
  Spacing spacing;
  std::string length_unit;

  /// Whether the file's values decrease with the elevation. Its cells must then pass
  /// `reverse_order`, so that the lowest of equal bands still wins.
  [[nodiscard]] bool is_reversed() const { return is_reversed_; }
  static void reverse_order(const AnyGridSpan& dense_cells);
  /// The value in the file for one in the window.
  [[nodiscard]] Value to_file_value(const Value& stored) const;

  /// `slab` is borrowed.
  void set_window(const CellBox& box, const Slab& slab);
  [[nodiscard]] const CellBox& window() const { return window_; }

  /// `cell` must be in the window.
  [[nodiscard]] Value get_stored(Voxel cell) const;
  /// NaN for a missing cell, and outside the window.
  [[nodiscard]] double get_elevation(Voxel cell) const;
  [[nodiscard]] double get_elevation(Point cell) const { return get_elevation(Voxel(cell)); }

  /// Applies the scale and the offset.
  [[nodiscard]] Value to_elevation(const Value& stored) const;
  /// Applies the scale to a difference of stored values.
  [[nodiscard]] Value to_height(const Value& stored_difference) const;
  /// The band with `slack` more elevation on each side, within the range of the cell type.
  [[nodiscard]] Band widen_band(const Band& band, double slack) const;

  /// Sets the decimals of formatted elevations from the cells around `center` and from `answers`:
  /// those that the values were rounded to, or else 1% of the typical step between neighbors.
  void choose_decimals(Voxel center, std::span<const Value> answers);
  [[nodiscard]] std::string format_digits(const Value& elevation) const;
  /// With the unit, if that is known.
  [[nodiscard]] std::string format_elevation(const Value& elevation) const;
  /// "315 m to 574 m".
  [[nodiscard]] std::string format_range(const Band& band) const;
  /// "81.2 km", "640 m" or "12.5 cells".
  [[nodiscard]] std::string format_length(double length) const;

 private:
  [[nodiscard]] bool is_scaled() const { return metadata_.scale != 1 || metadata_.offset != 0; }
  [[nodiscard]] std::int64_t get_offset(const AnyGridView& grid, Voxel cell) const;

  GridMetadata metadata_;
  bool is_reversed_ = false;
  CellBox window_;
  Slab slab_;
  int decimals_ = 0;
};

}  // namespace gridreach::cli::formats
