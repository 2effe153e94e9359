#include "landscape/core_areas.hpp"

#include <algorithm>

namespace gridreach::landscape {
namespace {

/// Small enough for the buffer to stay in the L2 cache.
constexpr std::int64_t buffer_cell_count = 1 << 17;

/// The cells of `a` that `b` has in the same column and patch.
void intersect_rows(RunRow a, RunRow b, std::vector<Run>& out) {
  out.clear();
  for_each_overlap(a, b, 0, [&](const Run& run, const Run& other) {
    if (run.patch_index != other.patch_index) return;
    out.push_back({std::max(run.begin, other.begin), std::min(run.end, other.end), run.patch_index,
                   run.class_index});
  });
}

}  // namespace

CoreFinder::CoreFinder(PatchTable& patches, std::span<Distribution> core_areas_by_class,
                       const Shape& shape, const RegionOptions& options, const Spacing& spacing,
                       int edge_depth)
    : patches_(&patches),
      core_areas_by_class_(core_areas_by_class),
      // More stages than half the shorter side leave no cell either.
      stages_(std::min<std::int64_t>(edge_depth, std::min(shape[0], shape[1]) / 2 + 1)),
      stream_({.connectivity = options.connectivity, .background = 0, .threads = 1},
              {.spacing = spacing}),
      buffer_(DType::uint32,
              {std::clamp<std::int64_t>(buffer_cell_count / shape[1], 1, shape[0]), shape[1]}) {}

void CoreFinder::erode(std::size_t stage_index, RunRow below) {
  for (; stage_index < stages_.size(); ++stage_index) {
    Stage& stage = stages_[stage_index];
    narrowed_.clear();
    for (const Run& run : stage.middle) {
      if (run.end - run.begin <= 2) continue;
      narrowed_.push_back({run.begin + 1, run.end - 1, run.patch_index, run.class_index});
    }
    intersect_rows(narrowed_, stage.above, intersection_);
    intersect_rows(intersection_, below, stage.result);
    std::swap(stage.above, stage.middle);
    stage.middle.assign_range(below);
    if (!std::exchange(stage.has_middle, true)) return;  // Its output lags by one row.
    below = stage.result;
  }
  write_core_row(below);
}

void CoreFinder::write_core_row(RunRow runs) {
  const std::int64_t column_count = buffer_.shape()[1];
  std::uint32_t* const cells =
      buffer_.as<std::uint32_t>().data + buffered_row_count_ * column_count;
  std::fill_n(cells, column_count, 0);
  for (const Run& run : runs) std::fill(cells + run.begin, cells + run.end, run.patch_index + 1);
  if (++buffered_row_count_ == buffer_.shape()[0]) push_buffered_rows();
}

void CoreFinder::push_buffered_rows() {
  if (buffered_row_count_ == 0) return;
  add_cores(stream_.push({buffer_.view().slice(0, 0, std::exchange(buffered_row_count_, 0))}));
}

void CoreFinder::add_cores(const RegionTable& cores) {
  for (std::size_t i = 0; i < cores.area.size(); ++i) {
    Patch& patch = (*patches_)[cores.value.view().as<std::uint32_t>().data[i] - 1];
    patch.core_area += cores.area[i];
    ++patch.core_count;
    core_areas_by_class_[patch.class_index].add(cores.area[i]);
  }
}

void CoreFinder::finish() {
  for (std::size_t stage_index = 0; stage_index < stages_.size(); ++stage_index) {
    erode(stage_index, {});
  }
  push_buffered_rows();
  add_cores(stream_.finish());
}

}  // namespace gridreach::landscape
