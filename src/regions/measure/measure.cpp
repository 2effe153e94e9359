#include <limits>
#include <optional>
#include <utility>

#include "core/strips/batch.hpp"
#include "gridreach/stream.hpp"
#include "regions/contacts.hpp"
#include "regions/label.hpp"
#include "regions/measure/region_measurer.hpp"
#include "regions/output.hpp"
#include "regions/schema/table_writer.hpp"

namespace gridreach {
namespace regions {
namespace {

/// The table of all items of one slab, with labels from `first_label` on. `first_index` is the
/// slab's on axis 0.
RegionTable measure_batch(const Slab& slab, const strips::Batch& batch, const Schema& schema,
                          const MeasureRequest& request, const RegionOptions& batch_options,
                          std::int64_t first_index, std::uint64_t first_label) {
  std::vector<base::Buffer<Slot>> item_rows(static_cast<std::size_t>(batch.size()));
  // All items have the same shape and strides, and so the same context.
  std::optional<MeasureContext> context;
  batch.for_each([&](std::int64_t item, const RegionOptions& options) {
    const strips::InMemoryJob job(batch.select(slab.cells, item), options,
                                  batch.select(slab.intensity, item));
    strips::SlabReader reader(job.source);
    RegionMeasurer measurer(reader, job.options, schema, request);
    measurer.run_first_pass();
    item_rows[item] = measurer.collect_rows();
    if (item == 0) context.emplace(measurer.get_context());
  });
  if (!context) {
    context.emplace(request,
                    strips::ScanConfig(batch.drop_axes(slab.cells.shape), slab.cells.dtype,
                                       strips::AxisPermutation::row_major(request.axis_count),
                                       {.value_range = batch_options.value_range}));
  }

  std::vector<const Slot*> rows;
  std::vector<std::vector<std::int64_t>> indices(static_cast<std::size_t>(batch.axes().size()));
  for (std::int64_t item = 0; item < batch.size(); ++item) {
    rows.append_range(list_rows(item_rows[item], schema.get_row_width()));
    Extents item_indices = batch.get_indices(item);
    item_indices[0] += first_index;
    for (int i = 0; i < item_indices.size(); ++i) indices[i].resize(rows.size(), item_indices[i]);
  }
  TableWriter writer(schema, *context, rows.size());
  writer.write_rows(rows, first_label);
  RegionTable table = std::move(writer).finish();
  table.batch = std::move(indices);
  return table;
}

MeasureOptions remove_intensity(MeasureOptions extras) {
  extras.intensity = {};
  return extras;
}

}  // namespace
}  // namespace regions

void measure(const SlabSource& source, const std::function<void(RegionTable)>& take,
             const RegionOptions& options, const MeasureOptions& extras) {
  using namespace regions;
  strips::SlabReader reader(source);
  const MeasureRequest request = make_request(reader, options, extras);
  const Schema schema(select_properties(extras, request, /*has_labels=*/true), request);
  if (options.batch_axes.empty()) {
    RegionMeasurer measurer(reader, options, schema, request);
    measurer.run_first_pass();
    measurer.write_tables([&](RegionTable table) { take(fill_members(std::move(table), extras)); });
    return;
  }
  std::uint64_t next_label = 1;
  strips::for_each_batch_slab(
      source, options, [&](std::int64_t first, const Slab& slab, const strips::Batch& batch) {
        strips::check_companions(slab);
        RegionTable table = measure_batch(slab, batch, schema, request, options, first, next_label);
        next_label += table.rows();
        take(fill_members(std::move(table), extras));
      });
}

RegionTable measure(const AnyGridView& grid, const RegionOptions& options,
                    const MeasureOptions& extras) {
  const strips::InMemoryJob job(grid, options, extras.intensity);
  RegionTable result;
  measure(
      job.source, [&](RegionTable table) { result = std::move(table); }, job.options,
      regions::remove_intensity(extras));
  return result;
}

RegionAnalysis analyze_regions(const AnyGridView& grid, const RegionOptions& options,
                               const AnalysisOptions& analysis) {
  using namespace regions;
  using Part = RegionMeasurer::Part;
  const strips::InMemoryJob job(grid, options, analysis.measure.intensity);
  strips::SlabReader reader(job.source);
  const MeasureOptions extras = remove_intensity(analysis.measure);
  const MeasureRequest request = make_request(reader, job.options, extras);
  const Schema schema(select_properties(extras, request, /*has_labels=*/true), request);
  const AnyGridSpan labels =
      analysis.labels ? borrow_output(make_single_slab_sink(job.slab, analysis.labels), reader, 0)
                      : AnyGridSpan();

  RegionMeasurer measurer(reader, job.options, schema, request, analysis.contacts);
  ContactCollector contacts(measurer.get_driver(), measurer.get_config());
  measurer.run_first_pass([&](const Part& part) {
    if (analysis.contacts) contacts.add(part);
  });
  RegionAnalysis result;
  if (analysis.contacts) {
    contacts.finish(std::numeric_limits<std::size_t>::max(),
                    [&](ContactTable table) { result.contacts = std::move(table); });
  }
  measurer.run_second_pass([&](const Part& part) {
    result.table = fill_members(measurer.make_table(part), extras);
    if (!labels) return;
    write_part_labels(measurer.get_driver(), part, measurer.get_config(), labels,
                      /*first_slice=*/0, /*out_is_zero=*/false);
  });
  return result;
}

}  // namespace gridreach
