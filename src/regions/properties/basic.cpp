// Identity, size and position, which come almost wholly from `CoreSums`.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/base/cell_key.hpp"
#include "regions/properties/area.hpp"
#include "regions/properties/periodic_extents.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

void write_values(const FinalizeArguments& out) {
  dispatch(out.context.value_dtype, [&]<class T>(T) {
    std::transform(out.block.key.begin(), out.block.key.begin() + out.block.count,
                   out.get_column<T>(), [](std::uint64_t key) { return base::from_key<T>(key); });
  });
}

void write_boxes(const FinalizeArguments& out) {
  const int axis_count = out.context.axis_count;
  for (int axis = 0; axis < axis_count; ++axis) {
    const int scan_axis = out.context.scan_axes[axis];
    convert_column(out.get_used(out.block.low[scan_axis]), out.get_column<std::int64_t>(axis));
    convert_column(out.get_used(out.block.high[scan_axis]),
                   out.get_column<std::int64_t>(axis_count + axis));
  }
}

double compute_centroid(const Region& region, int axis) {
  const auto* const varying = region.find<VaryingArea>();
  const double weight = varying != nullptr ? varying->area : region.get_size();
  const double sum = varying != nullptr ? varying->index_sum[axis] : region.get_index_sum(axis);
  if (!region.get_context().wrap[axis]) return sum / weight;
  const auto period = static_cast<double>(region.get_context().shape[axis]);
  const double wrapped_weight = region.get<PeriodicExtents>().arcs[axis].wrapped_weight;
  return std::fmod((sum + period * wrapped_weight) / weight, period);
}

void write_centroids(const FinalizeArguments& out) {
  for (int axis = 0; axis < out.context.axis_count; ++axis) {
    const int scan_axis = out.context.scan_axes[axis];
    auto* const column = out.get_column<double>(axis);
    if (!out.context.spacing.varies() && !out.context.wrap[scan_axis]) {
      divide_columns(out.get_used(out.block.index_sum[scan_axis]), out.block.size.data(), column);
      continue;
    }
    for (std::size_t index = 0; index < out.block.count; ++index) {
      column[index] = compute_centroid({out, index}, scan_axis);
    }
  }
}

void write_areas(const FinalizeArguments& out) {
  auto* const column = out.get_column<double>();
  if (!out.context.spacing.varies()) {
    return scale_column(out.get_used(out.block.size), out.context.spacing.get_area(), column);
  }
  for (std::size_t index = 0; index < out.block.count; ++index) {
    column[index] = get_area({out, index});
  }
}

double count_box_cells(const Region& region) {
  double count = 1;
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    count *= region.get_high(axis) - region.get_low(axis);
  }
  return count;
}

constexpr Property size = define_property(
    {.name = "size", .type = ColumnType::integer}, [](const FinalizeArguments& out) {
      convert_column(out.get_used(out.block.size), out.get_column<std::int64_t>());
    });

constexpr std::array properties{
    define_property({.name = "label", .type = ColumnType::label},
                    [](const FinalizeArguments& out) {
                      auto* const labels = out.get_column<std::uint64_t>();
                      std::iota(labels, labels + out.block.count, out.block.first_label);
                    }),
    define_property(
        {.name = "first_cell", .core_needs = {.first_cell = true}, .type = ColumnType::integer},
        [](const FinalizeArguments& out) {
          convert_column(out.get_used(out.block.first_cell), out.get_column<std::int64_t>());
        }),
    define_property({.name = "value", .core_needs = {.key = true}, .type = ColumnType::value},
                    write_values),
    size,
    rename_property(size, "num_pixels"),
    define_property({.name = "bbox", .components = Components::box, .type = ColumnType::integer},
                    write_boxes),
    define_property<VaryingArea, PeriodicExtents>(
        {.name = "centroid", .components = Components::vector}, write_centroids),
    define_property<VaryingArea>({.name = "area"}, write_areas),
    define_property<VaryingArea>(
        {.name = "area_bbox"},
        [](const Region& region) { return to_area(region, count_box_cells(region)); }),
    define_property(
        {.name = "extent"},
        [](const Region& region) { return region.get_size() / count_box_cells(region); }),
    define_property<VaryingArea>({.name = "equivalent_diameter_area", .min_axis_count = 2},
                                 [](const Region& region) {
                                   const double ratio = get_area(region) / std::numbers::pi;
                                   return region.get_context().axis_count == 2
                                              ? std::sqrt(4 * ratio)
                                              : std::cbrt(6 * ratio);
                                 }),
};

}  // namespace

std::span<const Property> get_basic_properties() { return properties; }

}  // namespace gridreach::regions
