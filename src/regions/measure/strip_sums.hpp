#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "regions/measure/shape_sums.hpp"
#include "regions/schema/schema.hpp"

namespace gridreach::regions {

/// Faces between two regions, both sides counted. With a tolerance the two may yet join elsewhere,
/// and these faces then leave the perimeter.
struct SharedBoundary {
  std::uint64_t a, b;
  FaceSum faces;
};

/// Sorts them, and combines those between the same two regions on the same axis.
void merge_shared_boundaries(std::vector<SharedBoundary>& boundaries);

/// The rows of the regions on a strip's boundary, in the order of `Boundary::regions`, to which the
/// shared boundaries refer.
struct BoundaryParts {
  base::Buffer<Slot> rows;
  std::vector<SharedBoundary> shared_boundaries;
};

/// What all strips of one job have in common.
struct StripJob {
  const Schema& schema;
  const MeasureContext& context;
  const strips::ScanConfig& config;
};

/// The accumulator states of a strip's own cells, by region.
class StripSums {
 public:
  /// The strip must be numbered, and stay unchanged while this is read. `representatives` is as for
  /// `RunsByRegion`. `thread_count` is for accumulators that take whole regions.
  StripSums(const strips::Strip& strip, const StripJob& job,
            std::span<const scan::RunId> representatives = {}, int thread_count = 1);

  /// Fills the block with the regions from label `first` on, but at most `max_count`.
  void read_block(std::size_t first, std::size_t max_count, RegionBlock& block) const;

  [[nodiscard]] BoundaryParts get_boundary_parts() const;

 private:
  void add_batch(const strips::RunBatch& batch);
  void add_runs(const strips::RunBatch& batch, const RunLinks& links);
  void add_regions(std::span<const scan::RunId> representatives, int thread_count);
  [[nodiscard]] base::Buffer<scan::RunId> select_outer_regions() const;
  void remove_unlinked_faces();
  void remove_faces(scan::RunId label, const FaceSum& faces);
  [[nodiscard]] FaceSum sum_both_sides(int axis, std::int64_t position, std::int64_t count) const;
  [[nodiscard]] StateArray get_states(const Schema::Entry& entry) {
    return {states_.data() + entry.offset, state_width_};
  }

  const strips::Strip* strip_;
  StripJob job_;
  ShapeSums shapes_;
  std::size_t state_width_;
  /// By label: the slots after the `CoreSums`.
  base::Buffer<Slot> states_;
  /// One channel under some runs, while the constructor runs.
  base::Buffer<double> intensity_;
  /// With a tolerance.
  std::vector<std::uint64_t> least_keys_;
  /// Where the scan is not row-major.
  base::Buffer<std::int64_t> first_cells_;
  std::vector<SharedBoundary> shared_boundaries_;
};

}  // namespace gridreach::regions
