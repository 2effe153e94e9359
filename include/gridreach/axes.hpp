#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gridreach/grid.hpp"

/// Rules about axes that every job and interface shares. A wrong argument throws
/// `std::invalid_argument`.
namespace gridreach {

inline constexpr int max_spatial_axes = 3;

/// The connectivity rank, which is the number of axes on which a step may move, given either that
/// rank or a neighbor count: 4 or 8 in 2D, and 6, 18 or 26 in 3D.
int decode_connectivity(int connectivity, int axis_count);

/// The neighbors of a cell: 2 in 1D, 4 or 8 in 2D, and 6, 18 or 26 in 3D.
int count_neighbors(int connectivity, int axis_count);

/// The consecutive axes from `first` on.
struct AxisRange {
  int first = 0, count = 0;
};

/// The spatial axes of an array whose axes have no names. Leading, then trailing axes of length 1
/// are dropped while more than two remain, or more than three if `connectivity` names a 3D
/// neighborhood or `spacing_count`, the number of axes with a given cell size, is 3.
AxisRange find_spatial_axes(std::span<const std::int64_t> shape, int connectivity = 1,
                            int spacing_count = 0);

/// Throws unless `companion` is absent or has this shape. `name` starts the message.
void check_shape(const AnyGridView& companion, const Shape& shape, std::string_view name);

/// As `check_shape`, and the type must be boolean or uint8.
void check_mask(const AnyGridView& mask, const Shape& shape, std::string_view name = "mask");

}  // namespace gridreach
