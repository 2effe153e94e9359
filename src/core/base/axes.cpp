#include "gridreach/axes.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "gridreach/error.hpp"

namespace gridreach {
namespace {

/// For each axis count and connectivity rank, both from 1.
constexpr std::array<std::array<int, max_spatial_axes>, max_spatial_axes> neighbor_counts{
    {{2}, {4, 8}, {6, 18, 26}}};

std::string format_shape(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape)
    text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + ")";
}

}  // namespace

int decode_connectivity(int connectivity, int axis_count) {
  if (axis_count < 1 || axis_count > max_spatial_axes) {
    throw ArgumentError("grid", "must have 1, 2 or 3 axes, not " + std::to_string(axis_count));
  }
  for (int rank = 1; rank <= axis_count; ++rank) {
    const bool is_neighbor_count =
        axis_count > 1 && connectivity == neighbor_counts[axis_count - 1][rank - 1];
    if (connectivity == rank || is_neighbor_count) return rank;
  }
  constexpr std::array choices = {"1", "4 or 8 (or 1 or 2)", "6, 18 or 26 (or 1, 2 or 3)"};
  throw ArgumentError("connectivity", "must be " + std::string(choices[axis_count - 1]) + " in " +
                                          std::to_string(axis_count) + "D, not " +
                                          std::to_string(connectivity));
}

int count_neighbors(int connectivity, int axis_count) {
  const int rank = decode_connectivity(connectivity, axis_count);
  return neighbor_counts[axis_count - 1][rank - 1];
}

AxisRange find_spatial_axes(std::span<const std::int64_t> shape, int connectivity,
                            int spacing_count) {
  const bool is_volume = spacing_count == 3 || connectivity == 3 ||
                         std::ranges::contains(neighbor_counts.back(), connectivity);
  const int min_count = is_volume ? 3 : 2;
  AxisRange axes{0, static_cast<int>(shape.size())};
  for (; axes.count > min_count && shape[axes.first] == 1; --axes.count) ++axes.first;
  while (axes.count > min_count && shape[axes.first + axes.count - 1] == 1) --axes.count;
  return axes;
}

void check_shape(const AnyGridView& companion, const Shape& shape, std::string_view name) {
  if (!companion || companion.shape == shape) return;
  throw ArgumentError(name, "must have the grid's shape " + format_shape(shape) + "; got " +
                                format_shape(companion.shape));
}

void check_mask(const AnyGridView& mask, const Shape& shape, std::string_view name) {
  check_shape(mask, shape, name);
  if (!mask || mask.dtype == DType::boolean || mask.dtype == DType::uint8) return;
  throw ArgumentError(name, "must be bool or uint8; got " + std::string(name_of(mask.dtype)));
}

}  // namespace gridreach
