#include <algorithm>

#include "core/base/parallel.hpp"
#include "core/strips/batch.hpp"
#include "gridreach/stream.hpp"
#include "regions/measure/shape_sums.hpp"
#include "regions/measure/strip_sums.hpp"
#include "regions/schema/property.hpp"
#include "regions/schema/table_writer.hpp"

namespace gridreach {

// The worst case is a slab in which every cell is a run and a region.
std::int64_t working_bytes(const Shape& slab, DType dtype, const RegionOptions& options,
                           const MeasureOptions& extras) {
  using namespace regions;
  const auto cells = static_cast<double>(cell_count(slab));
  if (cells == 0) return 0;
  const strips::Batch batch(slab, options);
  const int axis_count = batch.drop_axes(slab).size();
  AnyGridView intensity = extras.intensity;
  if (intensity) intensity.shape = batch.drop_axes(intensity.shape);
  const MeasureRequest request(axis_count, options, extras.spacing, intensity);
  const Schema schema(select_properties(extras, request, /*has_labels=*/true), request);
  const auto row_bytes = static_cast<double>(schema.get_row_width() * sizeof(Slot));

  // A region's sums and states, and its first cell or its least key.
  double summed_bytes = sizeof(ShapeSums::Sums) + sizeof(ShapeSums::Bounds) +
                        sizeof(ShapeSums::Rows) + schema.get_empty_states().size_bytes() + 16;
  if (schema.has_region_pass()) summed_bytes += 2 * sizeof(RegionRun) + 3 * sizeof(scan::RunId);
  if (options.tolerance.to_double() > 0) summed_bytes += axis_count * sizeof(SharedBoundary);
  // The row of a region on a boundary exists as a part and merged. With batches all rows are kept.
  const bool keeps_all_rows = options.by == Grouping::value || !options.batch_axes.empty();
  if (keeps_all_rows) summed_bytes += 2 * row_bytes;
  // One more column for the copy that reordering makes, and one for a batch index.
  double column_count = 2;
  for (const Property* property : schema.get_properties()) {
    column_count += static_cast<double>(cell_count(property->get_shape(request)));
  }

  // Each strip sums a halo as well, and has two boundary slices.
  const double slice_cells = cells / static_cast<double>(slab[0]);
  const std::int64_t thread_count = base::choose_thread_count(options.threads, cell_count(slab));
  const auto strip_count = static_cast<double>(
      std::min(slab[0], std::max(thread_count, slab[0] / strips::min_strip_slices)) + 1);
  const double intensity_bytes =
      static_cast<double>(request.channel_count * size_of(intensity.dtype));
  constexpr double copied_slice_count = 5, class_table_bytes = 4 << 20;
  const double bytes = static_cast<double>(working_bytes(Job::label, slab, dtype, options)) +
                       cells * (summed_bytes + column_count * sizeof(double)) +
                       slice_cells * strip_count * (summed_bytes + 4 * row_bytes) +
                       slice_cells * copied_slice_count * intensity_bytes + class_table_bytes;
  return static_cast<std::int64_t>(std::min(bytes, 0x1p61));
}

}  // namespace gridreach
