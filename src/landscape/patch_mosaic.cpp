#include "landscape/patch_mosaic.hpp"

#include <algorithm>
#include <format>
#include <unordered_map>

#include "core/base/cell_key.hpp"
#include "core/strips/run_batches.hpp"
#include "core/strips/two_pass_driver.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"
#include "gridreach/stream.hpp"
#include "landscape/circles.hpp"
#include "landscape/core_areas.hpp"
#include "landscape/nearest_neighbors.hpp"

namespace gridreach::landscape {
namespace {

bool are_cells_square(const Spacing& spacing) {
  constexpr double tolerance = 1e-3;
  return !spacing.varies() && spacing.get_shear() == 0 &&
         std::abs(spacing.get_size(0) / spacing.get_size(1) - 1) < tolerance;
}

void measure_patches(const SlabSource& source, const RegionOptions& options, const Spacing& spacing,
                     PatchMosaic& mosaic) {
  std::unordered_map<std::uint64_t, std::uint32_t> class_indices;
  const auto add_patches = [&](const RegionTable& table) {
    if (mosaic.patches.size() + table.rows() >= std::numeric_limits<std::uint32_t>::max()) {
      throw ArgumentError("grid", "must have fewer than 2^32 patches");
    }
    for (std::size_t i = 0; i < table.rows(); ++i) {
      const std::uint64_t key = dispatch(source.dtype, [&]<class T>(T) -> std::uint64_t {
        return base::to_key(table.value.view().as<T>().data[i]);
      });
      const auto [entry, is_new] = class_indices.try_emplace(key, class_indices.size());
      if (is_new) mosaic.class_keys.push_back(key);
      if (std::ssize(mosaic.class_keys) > max_landscape_class_count) {
        throw ArgumentError("grid",
                            std::format("has more than {} values; expected a map of classes",
                                        max_landscape_class_count));
      }
      mosaic.patches.push_back({table.size[i], table.perimeter[i], table.area[i],
                                table.edge_length[i], table.centroid[0][i], table.centroid[1][i],
                                static_cast<std::int32_t>(table.bbox[2][i] - 1), entry->second});
    }
  };
  measure(source, add_patches, options, {.spacing = spacing});
}

/// Calls `visit(row, runs)` for every row in order, also for those without runs.
void for_each_row(const SlabSource& source, const RegionOptions& options, PatchTable& patches,
                  const std::function<void(std::int32_t, RunRow)>& visit) {
  strips::SlabReader reader(source);
  const strips::ScanConfig config =
      strips::make_two_pass_config(reader, options, /*keep_faces=*/false, /*row_major=*/true);
  strips::TwoPassDriver driver(reader, config);
  driver.first_pass();

  const std::int64_t column_count = source.shape[1];
  std::vector<Run> runs;
  std::int32_t row = 0;
  const auto finish_row = [&] {
    base::check_cancellation_after(row * column_count, column_count);
    visit(row++, runs);
    runs.clear();
  };
  driver.second_pass([&](const strips::TwoPassDriver::Part& part) {
    for (std::size_t index = 0; index < part.strips.size(); ++index) {
      const strips::Strip& strip = part.strips[index];
      const strips::LabelMap labels = driver.make_label_map(part.first_strip + index);
      const auto add_runs = [&](const strips::RunBatch& batch) {
        const std::int64_t first_cell = strip.cut.first_slice * column_count + batch.first;
        for (std::int64_t i = 0; i < batch.count; ++i) {
          while (first_cell + batch.begins[i] >= (row + 1) * column_count) finish_row();
          const std::int64_t offset = first_cell - row * column_count;
          const auto begin = static_cast<std::int32_t>(offset + batch.begins[i]);
          const auto end = static_cast<std::int32_t>(offset + batch.ends[i]);
          const auto patch =
              static_cast<std::uint32_t>(strips::map_label(labels, batch.labels[i]) - 1);
          if (i == 0 && !runs.empty() && runs.back().end == begin &&
              runs.back().patch_index == patch) {
            runs.back().end = end;
          } else {
            runs.push_back({begin, end, patch, patches[patch].class_index});
          }
        }
      };
      strips::for_each_run_batch(strip.scan, strip.own_begin(), strip.own_end(), add_runs);
    }
  });
  while (row < source.shape[0]) finish_row();
}

void add_centroid_distances(std::int32_t row, RunRow runs, const PatchPlanes& planes,
                            PatchTable& patches) {
  for (const Run& run : runs) {
    Patch& patch = patches[run.patch_index];
    const LocalPlane plane = planes.get_plane(patch);
    double sum = 0;
    for (std::int32_t column = run.begin; column < run.end; ++column) {
      sum += std::sqrt(
          plane.compute_squared_distance(row - patch.centroid_row, column - patch.centroid_column));
    }
    patch.centroid_distance_sum += sum;
  }
}

void add_diagonal_pairs(RunRow runs, RunRow previous_runs, PatchTable& patches) {
  for_each_overlap(runs, previous_runs, 1, [&](const Run& a, const Run& b) {
    if (a.patch_index != b.patch_index) return;
    const auto count_overlap = [&](std::int32_t shift) {
      return std::max(std::min(a.end, b.end + shift) - std::max(a.begin, b.begin + shift), 0);
    };
    patches[a.patch_index].diagonal_pair_count +=
        std::int64_t{count_overlap(-1)} + count_overlap(1);
  });
}

void measure_rows(const SlabSource& source, const RegionOptions& options,
                  const LandscapeOptions& extras, Requirements requirements, PatchMosaic& mosaic) {
  const auto needs = [&](Requirements flag) { return (requirements & flag) != 0; };
  const auto report_progress = [&](double fraction) {
    if (extras.report_progress) extras.report_progress(fraction);
  };
  const double row_pass_share = needs(needs_neighbors) ? 0.6 : 1;
  const Spacing& spacing = extras.spacing;
  const PatchPlanes planes(spacing);
  CircleFinder circles(mosaic.patches, spacing);
  NeighborFinder neighbors(mosaic.class_keys.size(), extras.max_nearest_neighbor_bytes);
  std::optional<CoreFinder> cores;
  if (needs(needs_cores)) {
    cores.emplace(mosaic.patches, mosaic.core_areas, source.shape, options, spacing,
                  extras.edge_depth);
  }

  std::vector<Run> previous_runs, foreground;
  for_each_row(source, options, mosaic.patches, [&](std::int32_t row, RunRow all_runs) {
    RunRow runs = all_runs;
    if (mosaic.background_index) {
      foreground.assign_range(all_runs);
      std::erase_if(foreground,
                    [&](const Run& run) { return run.class_index == mosaic.background_index; });
      runs = foreground;
    }
    if (mosaic.adjacency) mosaic.adjacency->add_row(row, all_runs, previous_runs, spacing);
    if (needs(needs_gyration)) add_centroid_distances(row, runs, planes, mosaic.patches);
    if (needs(needs_diagonals)) add_diagonal_pairs(runs, previous_runs, mosaic.patches);
    if (needs(needs_circles)) circles.add_row(row, runs);
    if (needs(needs_neighbors)) neighbors.add_row(row, runs);
    if (cores) cores->add_row(runs);
    previous_runs.assign_range(all_runs);
    report_progress(row_pass_share * row / static_cast<double>(source.shape[0]));
  });
  if (cores) cores->finish();
  if (!needs(needs_neighbors)) return;
  neighbors.finish(
      mosaic.patches, spacing, decode_connectivity(options.connectivity, 2) == 2,
      [&](double fraction) { report_progress(std::lerp(row_pass_share, 1.0, fraction)); });
}

}  // namespace

PatchMosaic::PatchMosaic(const SlabSource& source, const RegionOptions& options,
                         const LandscapeOptions& extras, Requirements requirements)
    : pager(source.scratch), patches(pager), has_square_cells(are_cells_square(extras.spacing)) {
  // The background is labeled as a class. A boolean grid is read as bytes to that end.
  SlabSource class_source = source;
  RegionOptions class_options = options;
  std::optional<Value> background = std::exchange(class_options.background, std::nullopt);
  if (source.dtype == DType::boolean) {
    background = background.value_or(0);
    class_source.dtype = DType::uint8;
    class_source.read = [&source](std::int64_t first, std::int64_t count) {
      Slab slab = source.read(first, count);
      slab.cells.dtype = DType::uint8;
      return slab;
    };
  }
  measure_patches(class_source, class_options, extras.spacing, *this);
  if (const auto key =
          background ? scan::find_key(class_source.dtype, *background) : std::nullopt) {
    const auto found = std::ranges::find(
        class_keys, scan::make_predicate(class_source.dtype, class_options).resolve_alias(*key));
    if (found != class_keys.end()) background_index = found - class_keys.begin();
  }
  core_areas.resize(class_keys.size());
  if ((requirements & needs_adjacency) != 0) adjacency.emplace(class_keys.size());
  if (requirements != 0 && patches.size() > 0) {
    measure_rows(class_source, class_options, extras, requirements, *this);
  }
}

}  // namespace gridreach::landscape
