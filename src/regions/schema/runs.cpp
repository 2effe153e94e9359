#include "regions/schema/runs.hpp"

namespace gridreach::regions {

PerAxis<std::int64_t> to_grid_index(const strips::Strip& strip, const MeasureContext& context,
                                    std::int64_t position) {
  const std::int64_t width = strip.scan.shape()[scan::column_axis];
  const std::int64_t slice = position / strip.scan.slice_cells();
  const std::int64_t offset = position % strip.scan.slice_cells();
  const bool is_first_slice = strip.cut.role == strips::StripCut::Role::wrap && slice == 1;
  return {context.origin[scan::slice_axis] + (is_first_slice ? 0 : strip.cut.first_slice + slice),
          context.origin[scan::row_axis] + offset / width,
          context.origin[scan::column_axis] + offset % width};
}

AnyGridView get_intensity_channel(const strips::Strip& strip, int channel) {
  const AnyGridView& all = strip.cut.slab.intensity;
  if (all.shape.size() == scan::scan_axes) return all;
  return {all.slice(scan::scan_axes, channel, 1).data,
          all.dtype,
          {all.shape[0], all.shape[1], all.shape[2]},
          {all.strides[0], all.strides[1], all.strides[2]}};
}

}  // namespace gridreach::regions
