#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "landscape/patch.hpp"

namespace gridreach::landscape {

/// The distance from each patch to the nearest other patch of its class, between cell centers.
///
/// The runs of a class are sorted in Morton order and grouped into a bounding volume hierarchy.
/// Each run searches it from its own leaf upward, skipping the boxes that hold only its own patch
/// or are farther than the patch's best distance so far. The time does not depend on the distances.
class NeighborFinder {
 public:
  struct Segment {
    std::uint64_t morton_key;
    std::int32_t row, first_column, last_column;
    std::uint32_t patch_index;
  };

  NeighborFinder(std::size_t class_count, std::int64_t max_bytes);

  void add_row(std::int32_t row, RunRow runs);

  /// Sets `Patch::neighbor_distance`. `has_diagonal_steps` is true for 8 neighbors.
  void finish(PatchTable& patches, const Spacing& spacing, bool has_diagonal_steps,
              const std::function<void(double)>& report_progress);

 private:
  std::vector<base::Buffer<Segment>> segments_by_class_;
  std::int64_t segment_count_ = 0;
  std::int64_t max_segment_count_;
};

}  // namespace gridreach::landscape
