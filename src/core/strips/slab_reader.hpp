#pragma once

#include "core/strips/scan_config.hpp"
#include "gridreach/slab.hpp"

/// Every job runs on a `SlabSource`. A grid in memory is a source of one slab.
namespace gridreach::strips {

/// The slab must outlive the source.
SlabSource make_single_slab_source(const Slab& slab);

/// The arguments of a job on a grid in memory, converted to those of the job on a `SlabSource`: the
/// mask moves from the options to the slab.
struct InMemoryJob {
  InMemoryJob(const AnyGridView& grid, RegionOptions grid_options,
              const AnyGridView& intensity = {});
  InMemoryJob(const InMemoryJob&) = delete;
  InMemoryJob& operator=(const InMemoryJob&) = delete;
  ~InMemoryJob() = default;

  Slab slab;
  SlabSource source;
  RegionOptions options;
};

/// Reads a source slab by slab, and checks what it gets.
class SlabReader {
 public:
  explicit SlabReader(const SlabSource& source);

  [[nodiscard]] const SlabSource& source() const { return *source_; }
  [[nodiscard]] std::int64_t slabs() const { return slabs_; }
  [[nodiscard]] std::int64_t first_slice(std::int64_t slab) const {
    return slab * source_->slab_layers;
  }
  [[nodiscard]] std::int64_t slices(std::int64_t slab) const;

  /// Throws if the options have a mask, which belongs in the slabs.
  void check_options(const RegionOptions& options);

  /// A grid of one slab is scanned in its memory order, unless `requirements.row_major`.
  [[nodiscard]] ScanConfig config(const RegionOptions& options,
                                  const ScanRequirements& requirements = {});

  /// Consecutive calls for the same slab read it once.
  const Slab& read(std::int64_t slab);

 private:
  const SlabSource* source_;
  std::int64_t slabs_ = 1, current_ = -1;
  Slab slab_;
  Checkpoint between_slabs_;
};

}  // namespace gridreach::strips
