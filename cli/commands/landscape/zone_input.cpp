#include "commands/landscape/zone_input.hpp"

#include "commands/cell_sizes.hpp"
#include "commands/grid_input.hpp"
#include "commands/landscape/row_source.hpp"
#include "commands/regions/region_columns.hpp"
#include "modules/api/geo_module.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {

std::vector<app::Flag> ZoneInput::get_flags() {
  return {
      {.name = "--zones",
       .value = "FILE",
       .help = "Measure each zone as its own landscape: a polygon layer in any CRS, or a raster "
               "on the same grid.",
       .into = &path_,
       .path = app::Path::input},
      {.name = "--zone-field",
       .value = "NAME",
       .help = "The field that names the zones. Polygons with one name form one zone. By "
               "default, they are numbered from 1.",
       .into = &field_name_},
      {.name = "--zone-layer",
       .value = "NAME",
       .help = "The layer or band of --zones, if it has several.",
       .into = &layer_name_}};
}

std::optional<formats::ZoneLayer> ZoneInput::read_zones(const formats::GridMetadata& grid,
                                                        std::int64_t slab_row_count,
                                                        double cache_bytes, app::Context& context) {
  if (!path_) {
    if (field_name_ || layer_name_) support::fail("--zone-field and --zone-layer need --zones");
    return std::nullopt;
  }
  const std::string extension = support::get_extension(*path_);
  if (extension != ".npy" && extension != ".txt" && extension != ".asc") {
    if (auto layer = api::get_geo_module().read_zones(*path_, layer_name_, field_name_, grid)) {
      return layer;
    }
  }
  raster_ = open_input(*path_, {.layer = layer_name_}, context);
  const formats::GridMetadata& metadata = raster_->metadata();
  if (field_name_) support::fail("--zone-field: {} is a raster, and has no fields", metadata.name);
  check_same_grid(grid, metadata);
  if (grid.georeference && !grid.georeference->crs.empty() && metadata.georeference &&
      metadata.georeference->crs.empty()) {
    support::fail("{}: has no CRS, but {} has one; assign one to the zones", metadata.name,
                  grid.name);
  }
  RegionOptions options{.nodata = metadata.nodata, .threads = context.threads};
  if (metadata.is_label_grid) options.background = 0;
  ZoneList list = find_zones(make_row_source(*raster_, slab_row_count, cache_bytes), options);
  if (list.zones.empty())
    support::fail("{}: every cell is missing, so there is no zone", metadata.name);
  const formats::Column ids = make_value_column(metadata, [&](std::size_t row) {
    return value_at(list.value, static_cast<std::int64_t>(row));
  });
  formats::ZoneLayer layer{ids.field.type, {}, std::move(list.zones)};
  for (std::size_t row = 0; row < layer.zones.size(); ++row) layer.ids.push_back(ids.value(row));
  return layer;
}

}  // namespace gridreach::cli::commands
