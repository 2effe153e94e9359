#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/base/parallel.hpp"
#include "core/strips/boundary_merge.hpp"
#include "core/strips/slab_reader.hpp"
#include "core/strips/strips.hpp"

namespace gridreach::strips {

/// For each of a strip's own labels, the label in the whole grid; 0 stays 0. Empty if they are the
/// same.
using LabelMap = base::Buffer<std::uint64_t>;

inline std::uint64_t map_label(const LabelMap& map, scan::RunId label) {
  return map.empty() ? label : map[label];
}

/// Labels the regions of a whole grid in two passes. The first merges the strips' boundaries, and
/// the second visits each strip with its final labels. The strips of a single slab stay in memory
/// between the passes; otherwise each slab is scanned again.
class TwoPassDriver {
 public:
  /// The strips of one slab.
  struct Part {
    std::int64_t slab;
    std::span<Strip> strips;
    /// The index of the first among all strips.
    std::size_t first_strip;
  };

  TwoPassDriver(SlabReader& reader, const ScanConfig& config, bool mark_end = false);

  /// Stores the disjoint sets of a single slab in its dense output, which has one item per cell.
  void set_workspace(scan::RunId* output) { output_ = output; }

  /// Strips whose buffers are reused. Afterwards they hold the last slab.
  std::vector<Strip>& strips() { return strips_; }

  /// Visits each slab's strips, with their local labels, after their boundary merge.
  void first_pass(const std::function<void(const Part&)>& visit = {});

  /// Visits each slab's strips again. The accessors below are valid once `first_pass` has returned.
  void second_pass(const std::function<void(const Part&)>& visit);

  /// Calls `work(index)` for each strip of a part, in parallel.
  void for_each_strip(const Part& part, const std::function<void(std::size_t)>& work) const;

  [[nodiscard]] bool is_last(const Part& part) const { return part.slab + 1 == reader_->slabs(); }
  /// The thread count for the latest slab.
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] std::size_t strip_count() const { return records_.size(); }
  [[nodiscard]] BoundaryMerger::Node first_node(std::size_t strip) const {
    return records_[strip].first_node;
  }
  [[nodiscard]] scan::RunId regions_in(std::size_t strip) const { return records_[strip].regions; }
  /// Regions that begin in earlier strips. In row-major scans those are the labels 1 to this.
  [[nodiscard]] std::uint64_t labels_before(std::size_t strip) const {
    return strip < records_.size() ? records_[strip].labels_before : count_;
  }

  /// Thread-safe.
  [[nodiscard]] LabelMap make_label_map(std::size_t strip);

  /// For each label in scan order, the final label: in row-major order of first cells, or by rising
  /// value with `Grouping::value`. Empty if the two agree.
  [[nodiscard]] std::span<const std::int64_t> reordered() const { return reordered_; }

  BoundaryMerger& merger() { return merger_; }
  base::Pager& pager() { return pager_; }

 private:
  struct Record {
    scan::RunId regions;
    BoundaryMerger::Node first_node, end_node;
    std::uint64_t labels_before = 0;
  };
  struct NodeLabels {
    scan::RunId in_strip;
    std::uint64_t in_grid;
  };

  Part scan_slab(StripCutter& cutter, std::int64_t slab, std::size_t first_strip);
  void number_nodes();
  void renumber_by_value();
  void renumber_in_row_major_order(const Part& part);

  SlabReader* reader_;
  const ScanConfig* config_;
  /// Covers the whole job, since the work on regions can take longer than the scans.
  base::CancellationScope cancellation_;
  bool mark_end_;
  scan::RunId* output_ = nullptr;
  int threads_ = 1;
  /// A member, since strips borrow the slices that it copies.
  std::optional<StripCutter> cutter_;
  base::Pager pager_;
  BoundaryMerger merger_;
  std::vector<Strip> strips_;
  std::vector<Record> records_;
  base::PagedVector<NodeLabels> node_labels_;
  std::mutex node_labels_mutex_;
  base::Buffer<std::int64_t> reordered_;
  std::uint64_t count_ = 0;
};

/// The configuration for a `TwoPassDriver`.
ScanConfig make_two_pass_config(SlabReader& reader, const RegionOptions& options, bool keep_faces,
                                bool row_major = false);

}  // namespace gridreach::strips
