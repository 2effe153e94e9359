#pragma once

#include <cstdint>
#include <vector>

#include "formats/grid/axis_mapping.hpp"
#include "formats/grid/grid_file.hpp"

/// Base classes for formats that decode part of an array with any number of axes.
namespace gridreach::cli::formats {

/// A box in a file's array: a first index and a count for each of its axes.
struct Hyperslab {
  std::vector<std::int64_t> start, count;
};

/// A rectangle on the last two axes.
struct PlaneWindow {
  std::int64_t first_row = 0, row_count = 0, first_column = 0, column_count = 0;
  bool operator==(const PlaneWindow&) const = default;
};

/// Turns requests for slabs of the grid into hyperslabs of the file. Slabs are dense.
class HyperslabReader : public GridReader {
 public:
  Slab read(std::int64_t first, std::int64_t slice_count, SlabBuffer& buffer) final;
  Slab read_window(std::int64_t first_row, std::int64_t row_count, std::int64_t first_column,
                   std::int64_t column_count, SlabBuffer& buffer) final;

 protected:
  /// Fills `cells`, and `mask` if the grid is masked, in row-major order of the file's axes.
  virtual void read_hyperslab(const Hyperslab& box, char* cells, std::uint8_t* mask) = 0;

  AxisMapping mapping_;

 private:
  /// `start` and `shape` are on the grid's axes.
  Slab read_box(const Shape& start, const Shape& shape, SlabBuffer& buffer);
};

/// For files that store each plane of the last two axes separately.
class PlaneReader : public HyperslabReader {
 protected:
  /// `plane` is the row-major index over all other axes.
  virtual void read_plane(std::int64_t plane, const PlaneWindow& window, char* cells,
                          std::uint8_t* mask) = 0;

  /// The planes that the grid consists of, in ascending order.
  [[nodiscard]] std::vector<std::int64_t> list_grid_planes() const;

 private:
  void read_hyperslab(const Hyperslab& box, char* cells, std::uint8_t* mask) final;
  [[nodiscard]] std::vector<std::int64_t> list_planes(const Hyperslab& box) const;
};

}  // namespace gridreach::cli::formats
