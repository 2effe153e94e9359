#include "gridreach/landscape.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <ranges>

#include "core/base/cell_key.hpp"
#include "core/strips/slab_reader.hpp"
#include "gridreach/error.hpp"
#include "landscape/metrics.hpp"

namespace gridreach {
namespace landscape {
namespace {

enum class Statistic : std::uint8_t { none, mean, deviation, variation };

/// One column of a level's table.
struct ColumnDefinition {
  std::string name;
  /// The patch metric itself, or the one that `statistic` summarizes. Null for the disjunct cores.
  const PatchMetric* patch_metric = nullptr;
  const SummaryMetric* summary_metric = nullptr;
  Statistic statistic = Statistic::none;

  [[nodiscard]] Requirements get_requirements() const {
    return patch_metric != nullptr ? patch_metric->requirements : summary_metric->requirements;
  }
  [[nodiscard]] bool is_count() const {
    return summary_metric != nullptr ? summary_metric->is_count : patch_metric->is_count;
  }
};

using ColumnDefinitions = std::vector<ColumnDefinition>;

ColumnDefinitions define_columns(LandscapeLevel level) {
  ColumnDefinitions columns;
  const std::span<const PatchMetric> patch_metrics = get_patch_metrics();
  if (level == LandscapeLevel::patch) {
    for (const PatchMetric& metric : patch_metrics)
      columns.push_back({std::string(metric.name), &metric});
    return columns;
  }
  const auto other_level = level == LandscapeLevel::landscape ? SummaryMetric::Levels::classes
                                                              : SummaryMetric::Levels::landscape;
  for (const SummaryMetric& metric : get_summary_metrics()) {
    const std::string name(metric.name);
    if (metric.levels == other_level) continue;
    if (metric.compute != nullptr) {
      columns.push_back({name, nullptr, &metric});
      continue;
    }
    const auto found = std::ranges::find(patch_metrics, metric.name, &PatchMetric::name);
    const PatchMetric* const patch_metric = found == patch_metrics.end() ? nullptr : &*found;
    columns.push_back({name + "_mn", patch_metric, &metric, Statistic::mean});
    columns.push_back({name + "_sd", patch_metric, &metric, Statistic::deviation});
    columns.push_back({name + "_cv", patch_metric, &metric, Statistic::variation});
  }
  return columns;
}

[[noreturn]] void reject_metric(const std::string& name, LandscapeLevel level) {
  constexpr std::array level_names{"patch", "class", "landscape"};
  std::string message =
      std::format("'{}' is not a {} metric", name, level_names[std::to_underlying(level)]);
  for (std::size_t other = 0; other < level_names.size(); ++other) {
    if (!std::ranges::contains(list_landscape_metrics(static_cast<LandscapeLevel>(other)), name))
      continue;
    message += std::format(", but one of the {} level", level_names[other]);
    break;
  }
  const std::vector<std::string> names = list_landscape_metrics(level);
  const std::vector<std::string> nearest = find_nearest_names(name, names);
  message += nearest.empty() ? "; the names are " : "; the nearest names are ";
  message.append_range((nearest.empty() ? names : nearest) |
                       std::views::join_with(std::string_view(", ")));
  throw ArgumentError("metrics", message);
}

ColumnDefinitions select_columns(const LandscapeOptions& extras) {
  ColumnDefinitions all = define_columns(extras.level);
  if (extras.metrics.empty()) return all;
  ColumnDefinitions selected;
  for (std::string name : extras.metrics) {
    for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    const auto column = std::ranges::find(all, name, &ColumnDefinition::name);
    if (column == all.end()) reject_metric(name, extras.level);
    if (!std::ranges::contains(selected, name, &ColumnDefinition::name))
      selected.push_back(*column);
  }
  return selected;
}

void check_arguments(const Shape& shape, const RegionOptions& options,
                     const LandscapeOptions& extras) {
  if (shape.size() != 2) {
    throw ArgumentError("grid", std::format("must have 2 axes; got {}", shape.size()));
  }
  if (std::max(shape[0], shape[1]) >= std::numeric_limits<std::int32_t>::max()) {
    throw ArgumentError("grid", "each axis must be shorter than 2^31 - 1");
  }
  if (extras.spacing.empty()) throw ArgumentError("spacing", "the cell size in meters is required");
  extras.spacing.check_shape(shape);
  if (extras.edge_depth < 1) {
    throw ArgumentError("edge_depth", std::format("must be at least 1; got {}", extras.edge_depth));
  }
  if (options.tolerance.to_double() != 0 || !options.wrap.empty() || options.value_range ||
      options.by != Grouping::region || !options.batch_axes.empty()) {
    throw ArgumentError("options", "tolerance, wrap, by, value_range and batch_axes do not apply");
  }
}

/// Builds a table row by row.
class TableBuilder {
 public:
  TableBuilder(const ColumnDefinitions& columns, DType dtype) : dtype_(dtype) {
    for (const ColumnDefinition& column : columns) {
      table_.columns.push_back({column.name, {}});
      if (column.is_count()) table_.columns.back().values = std::vector<std::int64_t>();
    }
  }

  /// `compute(i)` is the value of column i.
  void add_row(std::optional<std::uint64_t> label, std::optional<std::uint64_t> class_key,
               const auto& compute) {
    ++table_.row_count;
    if (label) table_.label.push_back(*label);
    if (class_key) class_keys_.push_back(*class_key);
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const double value = compute(i);
      if (auto* counts = std::get_if<std::vector<std::int64_t>>(&table_.columns[i].values)) {
        counts->push_back(static_cast<std::int64_t>(value));
      } else {
        std::get<0>(table_.columns[i].values).push_back(std::isfinite(value) ? value : undefined);
      }
    }
  }

  [[nodiscard]] std::size_t get_row_count() const { return table_.row_count; }

  LandscapeTable finish() && {
    table_.value = Grid(dtype_, {std::ssize(class_keys_)});
    dispatch(dtype_, [&]<class T>(T) {
      std::ranges::transform(class_keys_, table_.value.as<T>().data, base::from_key<T>);
    });
    return std::move(table_);
  }

 private:
  DType dtype_;
  LandscapeTable table_;
  std::vector<std::uint64_t> class_keys_;
};

void write_patch_table(PatchMosaic& mosaic, const ColumnDefinitions& columns, DType dtype,
                       std::size_t max_part_rows, const std::function<void(LandscapeTable)>& take) {
  TableBuilder builder(columns, dtype);
  std::uint64_t label = 0;
  mosaic.patches.for_each(0, mosaic.patches.size(), [&](const Patch& patch) {
    if (patch.class_index == mosaic.background_index) return;
    if (builder.get_row_count() == max_part_rows) {
      take(std::exchange(builder, TableBuilder(columns, dtype)).finish());
    }
    builder.add_row(++label, mosaic.class_keys[patch.class_index], [&](std::size_t i) {
      return columns[i].patch_metric->compute(patch, mosaic.has_square_cells);
    });
  });
  take(std::move(builder).finish());
}

LandscapeTable make_summary_table(PatchMosaic& mosaic, const ColumnDefinitions& columns,
                                  DType dtype, LandscapeLevel level) {
  std::vector<const PatchMetric*> summarized;
  for (const ColumnDefinition& column : columns) {
    if (column.patch_metric != nullptr && !std::ranges::contains(summarized, column.patch_metric)) {
      summarized.push_back(column.patch_metric);
    }
  }
  const LandscapeTotals landscape(
      mosaic, summarized, std::ranges::contains(columns, "pafrac", &ColumnDefinition::name));
  const auto compute = [&](const ColumnDefinition& column, const Totals& totals) {
    if (column.statistic == Statistic::none)
      return column.summary_metric->compute(totals, landscape);
    const bool is_core = column.patch_metric == nullptr;
    const auto index = std::ranges::find(summarized, column.patch_metric) - summarized.begin();
    const Distribution& distribution =
        is_core ? totals.disjunct_core_areas : totals.distributions[index];
    const double unit = is_core ? square_meters_per_hectare : 1;
    if (column.statistic == Statistic::mean) return distribution.get_mean() / unit;
    if (column.statistic == Statistic::deviation) return distribution.compute_deviation() / unit;
    return 100 * distribution.compute_deviation() / distribution.get_mean();
  };

  TableBuilder builder(columns, dtype);
  if (level == LandscapeLevel::landscape) {
    builder.add_row({}, {}, [&](std::size_t i) { return compute(columns[i], landscape.all); });
  } else {
    for (const Totals& totals : landscape.classes) {
      builder.add_row({}, mosaic.class_keys[totals.class_index],
                      [&](std::size_t i) { return compute(columns[i], totals); });
    }
  }
  return std::move(builder).finish();
}

}  // namespace
}  // namespace landscape

std::vector<std::string> list_landscape_metrics(LandscapeLevel level) {
  return landscape::define_columns(level) |
         std::views::transform(&landscape::ColumnDefinition::name) | std::ranges::to<std::vector>();
}

LandscapeTable measure_landscape(const AnyGridView& grid, const RegionOptions& options,
                                 const LandscapeOptions& extras) {
  const strips::InMemoryJob job(grid, options);
  LandscapeTable result;
  measure_landscape(
      job.source, [&](LandscapeTable table) { result = std::move(table); }, job.options, extras);
  return result;
}

void measure_landscape(const SlabSource& source, const std::function<void(LandscapeTable)>& take,
                       const RegionOptions& options, const LandscapeOptions& extras) {
  using namespace landscape;
  const ColumnDefinitions columns = select_columns(extras);
  check_arguments(source.shape, options, extras);
  Requirements requirements = 0;
  for (const ColumnDefinition& column : columns) requirements |= column.get_requirements();
  const base::CancellationScope cancellation(&options.checkpoint);
  PatchMosaic mosaic(source, options, extras, requirements);
  if (extras.level == LandscapeLevel::patch) {
    const std::size_t max_part_rows = source.scratch != nullptr ? 4096 : mosaic.patches.size();
    write_patch_table(mosaic, columns, source.dtype, max_part_rows, take);
  } else {
    take(make_summary_table(mosaic, columns, source.dtype, extras.level));
  }
}

}  // namespace gridreach
