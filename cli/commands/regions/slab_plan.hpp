#pragma once

#include <cstdint>
#include <functional>

#include "app/command.hpp"
#include "commands/regions/region_input.hpp"
#include "gridreach/stream.hpp"

namespace gridreach::cli::commands {

struct SlabJob {
  Job job = Job::count;
  /// A second grid that is read together with the first, or null.
  formats::GridReader* intensity = nullptr;
  /// The grid that the job produces, or null.
  const formats::GridMetadata* output = nullptr;
  /// Where `output` is written, or null if the command consumes it.
  support::OutputFile* file = nullptr;
  /// Replaces `gridreach::working_bytes` for a job whose memory depends on more options.
  std::function<std::int64_t(const Shape& slab, const RegionOptions& options)> working_bytes{};
  /// Memory that the command will allocate during the job, apart from slabs and scratch.
  double reserved_bytes = 0;
  /// Whether the grid must be a single slab.
  bool needs_whole_grid = false;

  /// Rows that the writer buffers before it writes any.
  [[nodiscard]] std::int64_t get_output_block_rows() const {
    return file != nullptr && file->extension().starts_with(".tif") ? formats::tiff_tile_size : 1;
  }
};

/// How a job reads and writes its files within the memory limit.
struct SlabPlan {
  std::int64_t slab_slices = 1;
  /// Decode the next slab, and write the previous one, while the scan runs.
  bool is_pipelined = false;
  /// Keep the decoded slabs for the second pass.
  bool caches_slabs = false;
  /// RAM for the tables that grow with the whole grid; beyond it they spill to disk.
  std::int64_t scratch_bytes = 0;
};

/// Throws if not even the smallest slab fits, and names a sufficient limit.
SlabPlan plan_slabs(const RegionInput& input, const SlabJob& job, const app::Context& context);

}  // namespace gridreach::cli::commands
