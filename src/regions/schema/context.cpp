#include "regions/schema/context.hpp"

#include <vector>

#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"

namespace gridreach::regions {
namespace {

int count_channels(const AnyGridView& intensity, int axis_count) {
  if (intensity.shape.size() <= axis_count) return intensity ? 1 : 0;
  constexpr std::int64_t max_channel_count = 1 << 16;
  const std::int64_t count = intensity.shape[axis_count];
  if (count < 1 || count > max_channel_count) {
    throw ArgumentError("intensity", "must have 1 to 65536 channels; got " + std::to_string(count));
  }
  return static_cast<int>(count);
}

Spacing make_unit_spacing(int axis_count) {
  decode_connectivity(1, axis_count);  // Rejects other numbers of axes than 1 to 3.
  return std::vector(static_cast<std::size_t>(axis_count), std::vector{1.0});
}

}  // namespace

MeasureRequest::MeasureRequest(int grid_axis_count, const RegionOptions& options,
                               const Spacing& cell_spacing, const AnyGridView& intensity)
    : axis_count(grid_axis_count),
      spacing_storage(std::make_shared<Spacing>(cell_spacing.empty() ? make_unit_spacing(axis_count)
                                                                     : cell_spacing)),
      spacing(*spacing_storage),
      is_periodic(!options.wrap.empty()),
      is_by_value(options.by == Grouping::value),
      channel_count(count_channels(intensity, axis_count)),
      has_channel_axis(intensity.shape.size() > axis_count),
      nodata(options.nodata),
      has_background(options.background || options.value_range) {}

bool MeasureRequest::is_isotropic() const {
  for (int axis = 1; axis < axis_count; ++axis) {
    if (spacing.get_size(axis) != spacing.get_size(0)) return false;
  }
  return !spacing.varies();
}

void MeasureRequest::check_intensity(const AnyGridView& intensity) const {
  if (count_channels(intensity, axis_count) != channel_count ||
      (intensity.shape.size() > axis_count) != has_channel_axis) {
    throw ArgumentError("intensity",
                        "must come with every slab or with none, in the same channels");
  }
}

MeasureContext::MeasureContext(const MeasureRequest& request, const strips::ScanConfig& config)
    : MeasureRequest(request),
      grid_axes(config.permutation.axes),
      shape{config.shape[0], config.shape[1], config.shape[2]},
      wrap(config.wrap),
      value_dtype(config.predicate.class_dtype()) {
  has_background |= value_dtype == DType::boolean;
  for (int axis = 0; axis < scan::scan_axes; ++axis) {
    if (has_axis(axis)) scan_axes[grid_axes[axis]] = axis;
  }
}

PerAxis<double> MeasureContext::get_cell_sizes(std::int64_t slice, std::int64_t column) const {
  PerAxis<double> sizes{1, 1, 1};
  for (int axis = 0; axis < axis_count; ++axis) {
    sizes[scan_axes[axis]] = spacing.get_size(axis, slice, column);
  }
  return sizes;
}

}  // namespace gridreach::regions
