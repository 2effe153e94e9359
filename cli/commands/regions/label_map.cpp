#include "commands/regions/label_map.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "commands/regions/region_columns.hpp"
#include "commands/regions/slab_flow.hpp"
#include "modules/api/geo_module.hpp"
#include "modules/api/image_module.hpp"
#include "render/regions/outlines.hpp"
#include "render/regions/region_image.hpp"

namespace gridreach::cli::commands {
namespace {

using ColumnVisitor = std::function<void(const std::vector<formats::Column>&, std::size_t rows)>;

void check_map_shape(const Shape& shape, const support::OutputFile& file) {
  if (shape.size() != 2 || cell_count(shape) == 0 || std::max(shape[0], shape[1]) >= 0x7fff'ffff) {
    support::fail("{}: a map needs a 2D grid with 1 to 2^31 cells on each axis; use .tif or .npy",
                  file.name());
  }
}

/// Passes the table of `measure` to `visit`, in parts.
void measure_regions(const RegionInput& input, const CellSizes& sizes, double reserved_bytes,
                     const app::Context& context, const ColumnVisitor& visit) {
  SlabFlow flow(input, {.job = Job::measure, .reserved_bytes = reserved_bytes}, context);
  const auto visit_part = [&](const RegionTable& part) {
    visit(make_region_columns(part, input.metadata()), part.rows());
  };
  measure(flow.source(), visit_part, input.options(),
          {.spacing = sizes.spacing,
           .properties = get_default_properties(!sizes.spacing.empty(), false)});
}

/// Whether a region's value exceeds int64, so that a vector format must store the values as text.
bool has_oversized_value(const RegionInput& input, const CellSizes& sizes,
                         const app::Context& context) {
  if (input.metadata().dtype != DType::uint64) return false;
  bool found = false;
  measure_regions(input, sizes, 0, context, [&](const auto& columns, std::size_t row_count) {
    for (std::size_t row = 0; row < row_count && !found; ++row) {
      found = std::holds_alternative<std::string>(columns[1].value(row));
    }
  });
  return found;
}

/// Without --max-memory, most grids need no temporary file.
std::int64_t choose_sort_bytes(const Shape& shape, const app::Context& context) {
  constexpr double min_bytes = 8 << 20, max_bytes = 1 << 30;
  constexpr double max_bytes_per_cell = 4 * 2 * sizeof(render::Corner);
  const double worst_case = max_bytes_per_cell * static_cast<double>(cell_count(shape));
  const double share = context.max_memory ? 0 : static_cast<double>(context.get_memory_limit()) / 8;
  return static_cast<std::int64_t>(std::min(worst_case, std::clamp(share, min_bytes, max_bytes)));
}

}  // namespace

std::uint64_t write_region_image(const RegionInput& input, support::OutputFile& file,
                                 const app::Context& context) {
  const Shape& shape = input.metadata().shape;
  check_map_shape(shape, file);
  if (label_dtype(shape) != DType::uint32) {
    support::fail("{}: an image needs a grid of under 2^32 cells; use .tif or .npy", file.name());
  }
  // The labels and the image, the adjacency graph, and the image module.
  constexpr double bytes_per_cell = 8, bytes_per_region = 300, module_bytes = 64 << 20;
  const double grid_bytes = module_bytes + bytes_per_cell * static_cast<double>(cell_count(shape));
  // Counting first lets a rejection name a limit that suffices.
  const std::uint64_t counted =
      context.max_memory ? count(SlabFlow(input, {}, context).source(), input.options()) : 0;
  SlabFlow flow(input,
                {.job = Job::contacts,
                 .reserved_bytes = grid_bytes + bytes_per_region * static_cast<double>(counted)},
                context);

  Grid labels(DType::uint32, shape);
  const SlabSink sink{
      .lend = [&](std::int64_t first,
                  std::int64_t rows) { return labels.span().slice(0, first, rows); },
      .write = [](std::int64_t /*first*/, const AnyGridView& /*cells*/) {}};
  const std::uint64_t region_count = label(flow.source(), sink, input.options());
  context.require_memory(bytes_per_region * static_cast<double>(region_count), file.name());
  ContactTable pairs;
  const auto append_pairs = [&](const ContactTable& part) {
    pairs.a.append_range(part.a);
    pairs.b.append_range(part.b);
  };
  contacts(flow.source(), append_pairs, input.options());
  const Grid image =
      render::draw_regions(std::as_const(labels).as<std::uint32_t>(), region_count, pairs);
  api::write_image(file, image.as<std::uint8_t>());
  return region_count;
}

std::uint64_t write_region_outlines(const RegionInput& input, const CellSizes& sizes,
                                    support::OutputFile& file, const app::Context& context) {
  const formats::GridMetadata& metadata = input.metadata();
  check_map_shape(metadata.shape, file);
  const formats::Georeference georeference =
      metadata.georeference.value_or(formats::Georeference());
  const std::unique_ptr<formats::FeatureWriter> writer =
      api::get_geo_module().create_features(file, georeference.crs,
                                            {{.name = "regions",
                                              .geometry = formats::GeometryType::polygons,
                                              .shape = metadata.shape,
                                              .georeference = georeference}});
  const bool stores_values_as_text = has_oversized_value(input, sizes, context);

  const std::int64_t sort_bytes = choose_sort_bytes(metadata.shape, context);
  const formats::GridMetadata labels{.shape = metadata.shape, .dtype = label_dtype(metadata.shape)};
  const double tracer_bytes =
      static_cast<double>(sort_bytes) +
      render::OutlineTracer::bytes_per_column * static_cast<double>(metadata.shape[1]);
  // Rejects at once a limit that is too low for the second pass, whatever the outlines are.
  plan_slabs(input,
             {.job = Job::measure, .reserved_bytes = tracer_bytes + writer->estimate_memory(0)},
             context);
  render::OutlineTracer tracer(metadata.shape[1], sort_bytes);
  std::uint64_t region_count = 0;
  {
    SlabFlow flow(input, {.job = Job::label, .output = &labels, .reserved_bytes = tracer_bytes},
                  context);
    SlabSink sink = flow.sink();
    sink.write = [&](std::int64_t /*first*/, const AnyGridView& rows) { tracer.add_rows(rows); };
    region_count = label(flow.source(), sink, input.options());
  }
  const auto max_corner_count = static_cast<double>(tracer.finish());
  const double outline_bytes = render::OutlineTracer::bytes_per_corner * max_corner_count +
                               writer->estimate_memory(max_corner_count);

  app::Progress progress("Outlining", context.quiet);
  std::uint64_t written_count = 0;
  formats::Feature feature;
  measure_regions(input, sizes, outline_bytes, context, [&](const auto& columns, std::size_t rows) {
    if (written_count == 0) {
      std::vector<formats::Field> fields;
      fields.reserve(columns.size());
      for (const formats::Column& column : columns) fields.push_back(column.field);
      if (stores_values_as_text) fields[1].type = formats::FieldType::text;
      writer->set_fields(0, std::move(fields));
    }
    for (std::size_t row = 0; row < rows; ++row) {
      feature.polygons = tracer.trace_next_region();
      feature.values.clear();
      for (const formats::Column& column : columns) feature.values.push_back(column.value(row));
      writer->add(0, feature);
      progress.show(static_cast<double>(++written_count) / static_cast<double>(region_count));
    }
  });
  writer->finish();
  return region_count;
}

}  // namespace gridreach::cli::commands
