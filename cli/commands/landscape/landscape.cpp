#include "gridreach/landscape.hpp"

#include <algorithm>
#include <cmath>

#include "app/json.hpp"
#include "app/terminal.hpp"
#include "commands/cell_sizes.hpp"
#include "commands/grid_input.hpp"
#include "commands/landscape/patch_polygons.hpp"
#include "commands/landscape/row_source.hpp"
#include "commands/landscape/zone_input.hpp"
#include "commands/regions/join_flags.hpp"
#include "commands/regions/region_columns.hpp"
#include "commands/regions/table_output.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/stream.hpp"
#include "support/memory.hpp"
#include "support/spill.hpp"

namespace gridreach::cli::commands {
namespace {

struct MemoryPlan {
  std::int64_t slab_row_count;
  /// The limit for each of: the cached grid, the cached zone raster, the patch table, the runs for
  /// nearest neighbors, and the outlines.
  double share_bytes;
};

MemoryPlan plan_memory(const formats::GridMetadata& metadata, const RegionOptions& options,
                       const Spacing& spacing, const app::Context& context) {
  // Code and libraries that load later, the scratch's window, and the adjacency table.
  constexpr double fixed_bytes = (16 << 20) + support::Spill::window_bytes;
  const double overhead =
      fixed_bytes + static_cast<double>(metadata.reader_bytes) +
      (context.max_memory ? static_cast<double>(support::get_resident_memory()) : 0);
  const auto compute_slab_bytes = [&](std::int64_t row_count) {
    // A zone's mask and raster, labels for outlines, and the rows of runs of the last pass.
    constexpr double extra_bytes_per_cell = 20, bytes_per_column = 400;
    const Shape slab{row_count, metadata.shape[1]};
    return static_cast<double>(working_bytes(slab, metadata.dtype, options, {.spacing = spacing})) +
           static_cast<double>(cell_count(slab)) *
               (static_cast<double>(metadata.cell_bytes()) + extra_bytes_per_cell) +
           bytes_per_column * static_cast<double>(metadata.shape[1]);
  };
  // The slab gets half of the budget.
  context.require_memory(overhead + 2 * compute_slab_bytes(1) + (1 << 20),
                         metadata.name + ": even a single row");
  const double budget = static_cast<double>(context.get_memory_limit()) - overhead;
  constexpr std::int64_t max_slab_cells = 1 << 25;
  std::int64_t row_count =
      std::min(metadata.shape[0], max_slab_cells / std::max<std::int64_t>(metadata.shape[1], 1));
  while (row_count > 1 && compute_slab_bytes(row_count) > budget / 2) row_count /= 2;
  if (row_count > metadata.block_slices && row_count < metadata.shape[0]) {
    row_count -= row_count % metadata.block_slices;
  }
  row_count = std::max<std::int64_t>(row_count, 1);
  // Without --max-memory, the shares are unlikely to be all used.
  return {row_count, (budget - compute_slab_bytes(row_count)) / (context.max_memory ? 5 : 2)};
}

bool is_nearest_neighbor_metric(const std::string& name) { return name.starts_with("enn"); }

/// An undefined metric is an empty field. Borrows `column`.
formats::Column make_metric_column(const LandscapeColumn& column) {
  const auto* reals = std::get_if<std::vector<double>>(&column.values);
  if (reals == nullptr) return formats::make_column(column.name, std::get<1>(column.values));
  return {{column.name, formats::FieldType::real}, [reals](std::size_t row) {
            const double value = (*reals)[row];
            return std::isnan(value) ? formats::FieldValue() : formats::FieldValue(value);
          }};
}

class LandscapeCommand : public app::Command {
 public:
  app::Usage usage() override {
    app::Target add_metrics([this](const std::string& text) {
      for (const std::string_view name : support::split_text(text, ',')) {
        extras_.metrics.emplace_back(support::trim_whitespace(name));
      }
    });
    add_metrics.repeats = true;
    std::vector<app::Flag> flags{
        {.name = "GRID",
         .help = "A map of classes. Several, such as years, give one table with a grid column.",
         .into = &paths_,
         .path = app::Path::input,
         .required = true},
        {.name = "--level",
         .value = "LEVEL",
         .help = "What a row describes: patch, class (the default) or landscape.",
         .into = &level_name_,
         .choices = {"patch", "class", "landscape"}},
        {.name = "--metrics",
         .value = "A,B,...",
         .help = "FRAGSTATS' names, such as pland,ed,area_mn. By default, all of the level.",
         .into = add_metrics},
        {.name = "--output",
         .value = "OUT",
         .help = "Write a .csv or .json table, or patch polygons as .gpkg or .geojson.",
         .into = &output_path_,
         .path = app::Path::output,
         .letter = 'o'},
        {.name = "--connectivity",
         .value = "N",
         .help = "The neighbors that join cells into patches: 8 (the default) or 4.",
         .into = &connectivity_},
        {.name = "--edge-depth",
         .value = "CELLS",
         .help =
             "Core cells are more than this many cells from their patch's edge. The default is 1.",
         .into = &extras_.edge_depth}};
    flags.append_range(zone_input_.get_flags());
    for (const app::Flag& flag : join_flags_.get_flags()) {
      if (flag.name == "--background" || flag.name == "--same") flags.push_back(flag);
    }
    flags.append_range(size_flags_.get_flags());
    flags.append_range(make_read_flags(read_options_));
    return {
        "Computes FRAGSTATS' metrics of area and edge, shape, core area, nearest-neighbor "
        "distance, aggregation and diversity, with its names and units: meters, hectares and "
        "percent. An undefined metric is an empty cell.\n"
        "Missing cells are outside the landscape. Background cells count toward its area.",
        std::move(flags),
        {{"gridreach landscape cover.tif --metrics pland,np,ed", "Three metrics of each class."},
         {"gridreach landscape cover.tif --level landscape --zones parks.gpkg --zone-field name",
          "A row for each park."},
         {"gridreach landscape cover.tif -o patches.gpkg", "Patch polygons with their metrics."}}};
  }

  app::Exit run(app::Context& context) override {
    const int neighbor_count = count_neighbors(connectivity_, 2);
    for (const std::string& path : paths_) {
      const formats::GridMetadata& metadata =
          readers_.emplace_back(open_input(path, read_options_, context))->metadata();
      check_grid(metadata);
      sizes_.push_back(compute_sizes(metadata));
      has_class_names_ = has_class_names_ || !metadata.class_names.empty();
    }
    start_output(context);
    if (extras_.metrics.empty() && context.max_memory) omit_oversized_metrics(context);
    for (std::size_t index = 0; index < readers_.size(); ++index) {
      measure_grid(index, context);
      readers_[index].reset();
    }

    const bool has_map_units = std::ranges::any_of(
        sizes_, [](const CellSizes& sizes) { return sizes.unit == "map unit"; });
    const bool is_geodesic = std::ranges::any_of(sizes_, &CellSizes::is_geodesic);
    const std::string remark = support::format_text("{} neighbors; m and ha{}{}", neighbor_count,
                                                    is_geodesic ? " on the ground" : "",
                                                    has_map_units ? ", taking map units as m" : "");
    const app::Json details{{"connectivity", neighbor_count}, {"unit", "m"}, {"area_unit", "ha"}};
    if (!polygons_) {
      table_.finish(context, details, remark);
      if (!output_path_ && !context.json) context.print_note(remark);
      return app::Exit::success;
    }
    polygons_->finish();
    context.outputs.commit();
    app::Json summary{{"patches", row_count_}};
    summary.update(details);
    context.json ? app::print_json(summary)
                 : app::print_line("{} ({})", support::format_count(row_count_, "patch"), remark);
    return app::Exit::success;
  }

 private:
  void check_grid(const formats::GridMetadata& metadata) const {
    if (metadata.shape.size() != 2) {
      support::fail("{}: has {} axes, but a landscape has 2; use --select", metadata.name,
                    metadata.shape.size());
    }
    const formats::GridMetadata& first = readers_[0]->metadata();
    if ((metadata.notation == formats::Notation::numbers) !=
        (first.notation == formats::Notation::numbers)) {
      support::fail("{} and {}: one has numbers as classes, and the other does not", first.name,
                    metadata.name);
    }
  }

  [[nodiscard]] CellSizes compute_sizes(const formats::GridMetadata& metadata) const {
    CellSizes sizes = size_flags_.compute_sizes(metadata);
    if (sizes.unit != "m" && sizes.unit != "map unit" && sizes.unit != "unknown") {
      support::fail("{}: the metrics need the cell size in meters, not in {}; use --spacing",
                    metadata.name, sizes.describe_unit());
    }
    return sizes;
  }

  void start_output(app::Context& context) {
    const std::string extension = support::get_extension(output_path_.value_or(""));
    const bool has_polygons = extension == ".gpkg" || extension == ".geojson";
    const std::string level = level_name_.value_or(has_polygons ? "patch" : "class");
    extras_.level = level == "patch"   ? LandscapeLevel::patch
                    : level == "class" ? LandscapeLevel::patch_class
                                       : LandscapeLevel::landscape;
    if (!has_polygons) {
      if (output_path_) table_.flag().into.take(*output_path_);
      table_.start(context, level);
      return;
    }
    if (level != "patch") support::fail("--output: polygons need --level patch; use .csv or .json");
    for (const auto& reader : readers_)
      check_same_grid(readers_[0]->metadata(), reader->metadata());
    polygons_.emplace(context.outputs.add(output_path_.value_or(""), {extension}),
                      readers_[0]->metadata());
  }

  /// The nearest-neighbor metrics are the only ones whose memory is not bounded.
  void omit_oversized_metrics(const app::Context& context) {
    for (std::size_t index = 0; index < readers_.size(); ++index) {
      const formats::GridMetadata& metadata = readers_[index]->metadata();
      if (static_cast<double>(cell_count(metadata.shape)) * nearest_neighbor_bytes_per_run <=
          plan_memory(metadata, {.threads = context.threads}, sizes_[index].spacing, context)
                  .share_bytes /
              2) {
        continue;
      }
      extras_.metrics = list_landscape_metrics(extras_.level);
      std::erase_if(extras_.metrics, is_nearest_neighbor_metric);
      context.print_note(
          "the nearest-neighbor metrics (enn) are omitted, since they may exceed --max-memory");
      return;
    }
  }

  void measure_grid(std::size_t index, app::Context& context) {
    formats::GridReader& reader = *readers_[index];
    const formats::GridMetadata& metadata = reader.metadata();
    RegionOptions options{.nodata = metadata.nodata, .threads = context.threads};
    join_flags_.apply(metadata, options);
    options.connectivity = connectivity_;
    extras_.spacing = sizes_[index].spacing;
    const MemoryPlan plan = plan_memory(metadata, options, extras_.spacing, context);
    extras_.max_nearest_neighbor_bytes = static_cast<std::int64_t>(plan.share_bytes);
    const std::optional<formats::ZoneLayer> layer =
        zone_input_.read_zones(metadata, plan.slab_row_count, plan.share_bytes, context);
    SlabSource source = make_row_source(reader, plan.slab_row_count, plan.share_bytes);
    support::Spill spill(static_cast<std::int64_t>(plan.share_bytes));
    source.scratch = &spill;

    app::Progress progress(metadata.name, context.quiet);
    const std::size_t zone_count = layer ? layer->zones.size() : 1;
    for (std::size_t zone_index = 0; zone_index < zone_count; ++zone_index) {
      std::vector<formats::Column> keys;
      if (readers_.size() > 1)
        keys.push_back(make_constant_column({"grid", formats::FieldType::text}, metadata.name));
      if (layer)
        keys.push_back(make_constant_column({"zone", layer->id_type}, layer->ids[zone_index]));
      extras_.report_progress = [&](double fraction) {
        progress.show((static_cast<double>(zone_index) + fraction) /
                      static_cast<double>(zone_count));
      };
      const auto take = [&](const LandscapeTable& table) { add_rows(keys, table, metadata); };
      const Zone* const zone = layer ? &layer->zones[zone_index] : nullptr;
      if (polygons_) polygons_->trace_patches(source, zone, options, plan.share_bytes, context);
      zone != nullptr ? measure_landscape(source, *zone, take, options, extras_)
                      : measure_landscape(source, take, options, extras_);
    }
  }

  static formats::Column make_constant_column(formats::Field field, formats::FieldValue value) {
    return {std::move(field), [value = std::move(value)](std::size_t /*row*/) { return value; }};
  }

  void add_rows(std::vector<formats::Column> columns, const LandscapeTable& table,
                const formats::GridMetadata& metadata) {
    const auto get_value = [&](std::size_t row) {
      return value_at(table.value, static_cast<std::int64_t>(row));
    };
    if (extras_.level == LandscapeLevel::patch)
      columns.push_back(formats::make_column("label", table.label));
    if (extras_.level != LandscapeLevel::landscape) {
      columns.push_back(make_value_column(metadata, get_value));
      if (has_class_names_) columns.push_back(make_class_name_column(table.value, metadata));
    }
    for (const LandscapeColumn& column : table.columns) {
      columns.push_back(make_metric_column(column));
    }
    polygons_ ? polygons_->add_rows(columns, table.row_count)
              : table_.add(columns, table.row_count);
    row_count_ += table.row_count;
  }

  std::vector<std::string> paths_;
  std::optional<std::string> level_name_, output_path_;
  int connectivity_ = 8;
  LandscapeOptions extras_;
  formats::ReadOptions read_options_;
  JoinFlags join_flags_;
  CellSizeFlags size_flags_;
  ZoneInput zone_input_;

  std::vector<std::unique_ptr<formats::GridReader>> readers_;
  std::vector<CellSizes> sizes_;
  bool has_class_names_ = false;
  TableOutput table_;
  std::optional<PatchPolygonWriter> polygons_;
  std::uint64_t row_count_ = 0;
};

}  // namespace

std::unique_ptr<app::Command> make_landscape() { return std::make_unique<LandscapeCommand>(); }

}  // namespace gridreach::cli::commands
