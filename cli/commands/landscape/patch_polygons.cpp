#include "commands/landscape/patch_polygons.hpp"

#include "gridreach/stream.hpp"
#include "modules/api/geo_module.hpp"

namespace gridreach::cli::commands {

PatchPolygonWriter::PatchPolygonWriter(support::OutputFile& file,
                                       const formats::GridMetadata& metadata) {
  const formats::Georeference georeference = metadata.georeference.value_or({});
  writer_ = api::get_geo_module().create_features(file, georeference.crs,
                                                  {{.name = "patches",
                                                    .geometry = formats::GeometryType::polygons,
                                                    .shape = metadata.shape,
                                                    .georeference = georeference}});
}

void PatchPolygonWriter::trace_patches(const SlabSource& source, const Zone* zone,
                                       const RegionOptions& options, double max_bytes,
                                       const app::Context& context) {
  const SlabSource cropped = zone != nullptr ? crop_to_zone(source, *zone) : source;
  if (zone != nullptr) {
    origin_ = {static_cast<double>(zone->first_column), static_cast<double>(zone->first_row)};
  }
  constexpr double max_sort_bytes = 256 << 20;
  tracer_.emplace(cropped.shape[1],
                  static_cast<std::int64_t>(std::min(max_bytes / 2, max_sort_bytes)));
  Grid labels;
  const SlabSink sink{
      .lend =
          [&](std::int64_t /*first*/, std::int64_t count) {
            return formats::reserve_grid(labels, label_dtype(cropped.shape),
                                         {count, cropped.shape[1]});
          },
      .write = [&](std::int64_t /*first*/, const AnyGridView& rows) { tracer_->add_rows(rows); }};
  label(cropped, sink, options);
  const auto corner_count = static_cast<double>(tracer_->finish());
  const double bytes = render::OutlineTracer::bytes_per_corner * corner_count +
                       writer_->estimate_memory(corner_count);
  if (bytes <= max_bytes / 2) return;
  context.require_memory(static_cast<double>(context.get_memory_limit()) * bytes / (max_bytes / 2),
                         "writing the patch polygons");
}

void PatchPolygonWriter::add_rows(const std::vector<formats::Column>& columns,
                                  std::size_t row_count) {
  if (!std::exchange(has_fields_, true)) {
    std::vector<formats::Field> fields;
    fields.reserve(columns.size());
    for (const formats::Column& column : columns) fields.push_back(column.field);
    writer_->set_fields(0, std::move(fields));
  }
  for (std::size_t row = 0; row < row_count; ++row) {
    formats::Feature feature{.polygons = tracer_->trace_next_region()};
    formats::transform_points(feature.polygons, [&](formats::MapPoint point) {
      return formats::MapPoint{point.x + origin_.x, point.y + origin_.y};
    });
    for (const formats::Column& column : columns) feature.values.push_back(column.value(row));
    writer_->add(0, feature);
  }
}

}  // namespace gridreach::cli::commands
