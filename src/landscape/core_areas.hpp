#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "gridreach/stream.hpp"
#include "landscape/patch.hpp"
#include "landscape/statistics.hpp"

namespace gridreach::landscape {

/// Core areas by morphological erosion on runs: a pipeline of `edge_depth` stages, each of which
/// keeps the cells whose four neighbors are in their patch. A `RegionStream` then finds the
/// disjunct cores.
class CoreFinder {
 public:
  /// Adds to `Patch::core_area` and `core_count`, and each core's area to its class's distribution.
  CoreFinder(PatchTable& patches, std::span<Distribution> core_areas_by_class, const Shape& shape,
             const RegionOptions& options, const Spacing& spacing, int edge_depth);

  void add_row(RunRow runs) { erode(0, runs); }

  /// Call it after the last row.
  void finish();

 private:
  struct Stage {
    std::vector<Run> above, middle, result;
    bool has_middle = false;
  };

  void erode(std::size_t stage_index, RunRow below);
  void write_core_row(RunRow runs);
  void push_buffered_rows();
  void add_cores(const RegionTable& cores);

  PatchTable* patches_;
  std::span<Distribution> core_areas_by_class_;
  std::vector<Stage> stages_;
  std::vector<Run> narrowed_, intersection_;
  RegionStream stream_;
  /// Rows of patch indices plus one, and 0 outside the cores.
  Grid buffer_;
  std::int64_t buffered_row_count_ = 0;
};

}  // namespace gridreach::landscape
