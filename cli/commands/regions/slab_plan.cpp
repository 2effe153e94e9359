#include "commands/regions/slab_plan.hpp"

#include <algorithm>
#include <thread>

#include "support/memory.hpp"
#include "support/spill.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

constexpr double mebibyte = 1 << 20;
/// Without --max-memory, the fraction of the available memory that a job may take.
constexpr double default_memory_fraction = 0.8;

/// A job's memory as a function of its slab size. In doubles, since a header may claim any shape.
class MemoryModel {
 public:
  MemoryModel(const RegionInput& input, const SlabJob& job, int threads)
      : metadata_(input.metadata()),
        job_(job),
        options_(input.options()),
        slice_cells_(
            static_cast<double>(cell_count(formats::make_slab_shape(metadata_.shape, 1)))) {
    options_.threads = threads;
  }

  [[nodiscard]] double get_slice_cells() const { return slice_cells_; }

  [[nodiscard]] double compute_input_bytes(std::int64_t slices) const {
    std::int64_t intensity_bytes = 0;
    if (job_.intensity != nullptr) {
      const formats::GridMetadata& intensity = job_.intensity->metadata();
      const int axis_count = metadata_.shape.size();
      const bool has_channels = intensity.shape.size() > axis_count;
      intensity_bytes = intensity.cell_bytes() * (has_channels ? intensity.shape[axis_count] : 1);
    }
    return slice_cells_ * static_cast<double>(slices) *
           static_cast<double>(metadata_.cell_bytes() + intensity_bytes);
  }

  [[nodiscard]] double compute_total_bytes(std::int64_t slices, bool is_pipelined) const {
    const double copies = is_pipelined ? 2 : 1;
    double bytes = job_.reserved_bytes + copies * compute_input_bytes(slices) +
                   static_cast<double>(metadata_.reader_bytes);
    if (job_.intensity != nullptr) {
      bytes += static_cast<double>(job_.intensity->metadata().reader_bytes);
    }
    if (job_.output != nullptr) bytes += compute_output_bytes(slices, copies);
    if (bytes > 0x1p50) return bytes;  // The library's integer arithmetic could overflow.
    if (slices < metadata_.shape[0]) bytes += support::Spill::window_bytes;
    const Shape slab = formats::make_slab_shape(metadata_.shape, slices);
    return bytes +
           static_cast<double>(job_.working_bytes
                                   ? job_.working_bytes(slab, options_)
                                   : working_bytes(job_.job, slab, metadata_.dtype, options_));
  }

 private:
  [[nodiscard]] double compute_output_bytes(std::int64_t slices, double copies) const {
    const std::int64_t slice_count = metadata_.shape[0], block_rows = job_.get_output_block_rows();
    const double slice_bytes = static_cast<double>(job_.output->cell_bytes()) * slice_cells_;
    double bytes = copies * slice_bytes * static_cast<double>(slices);
    if (block_rows == 1) return bytes;
    constexpr double index_bytes_per_cell =
        48.0 / formats::tiff_tile_size / formats::tiff_tile_size;
    bytes += index_bytes_per_cell * slice_cells_ * static_cast<double>(slice_count);
    const bool buffers_rows =
        metadata_.shape.size() == 2 && slices % block_rows != 0 && slices < slice_count;
    if (buffers_rows) bytes += slice_bytes * static_cast<double>(std::min(block_rows, slice_count));
    return bytes;
  }

  const formats::GridMetadata& metadata_;
  const SlabJob& job_;
  RegionOptions options_;
  double slice_cells_;
};

/// Small slabs let decoding, scanning and encoding overlap, and avoid page faults on new memory.
/// But a single slab saves a pass, and a mapped file has no decoding to overlap.
std::int64_t choose_fastest_slab_slices(const formats::GridMetadata& metadata, const SlabJob& job,
                                        double slice_cells) {
  const bool is_small = slice_cells * static_cast<double>(metadata.shape[0]) <= 0x1p25;
  if (job.needs_whole_grid || (is_small && job.job != Job::count)) {
    return std::max<std::int64_t>(metadata.shape[0], 1);
  }
  const double cells = metadata.decodes || job.output != nullptr ? 0x1p22 : 0x1p28;
  const std::int64_t rows = metadata.shape.size() == 2 ? job.get_output_block_rows() : 8;
  const std::int64_t step = std::max(metadata.block_slices, rows);
  const auto steps = static_cast<std::int64_t>(cells / std::max(slice_cells, 1.0)) / step;
  return std::clamp<std::int64_t>(metadata.shape[0], 1, std::max<std::int64_t>(steps, 1) * step);
}

}  // namespace

SlabPlan plan_slabs(const RegionInput& input, const SlabJob& job, const app::Context& context) {
  const formats::GridMetadata& metadata = input.metadata();
  const MemoryModel model(input, job, input.options().threads);
  // Slab boundaries set the order of measure's floating-point sums, so its slabs are sized for a
  // fixed thread count, and as if pipelined.
  constexpr int nominal_thread_count = 16;
  const MemoryModel nominal_model(input, job, nominal_thread_count);
  const auto compute_sizing_bytes = [&](std::int64_t slices, bool is_pipelined) {
    const double bytes = model.compute_total_bytes(slices, is_pipelined);
    if (job.job != Job::measure) return bytes;
    return std::max(bytes, nominal_model.compute_total_bytes(slices, slices < metadata.shape[0]));
  };

  SlabPlan plan{.slab_slices = choose_fastest_slab_slices(metadata, job, model.get_slice_cells())};
  const bool is_single_slab = plan.slab_slices >= metadata.shape[0];
  if (is_single_slab && !context.max_memory &&
      model.compute_total_bytes(plan.slab_slices, false) < 64 * mebibyte) {
    plan.scratch_bytes = std::int64_t{64} << 20;
    return plan;
  }

  // The process counts toward --max-memory, with the code, stacks and buffers that it will touch.
  const double overhead =
      (context.max_memory ? static_cast<double>(support::get_resident_memory()) : 0) +
      (metadata.decodes || job.get_output_block_rows() > 1 ? 12 : 4) * mebibyte;
  const double fraction = context.max_memory ? 1 : default_memory_fraction;
  const double budget = fraction * static_cast<double>(context.get_memory_limit()) - overhead;
  const std::int64_t min_slices = job.needs_whole_grid ? plan.slab_slices : 1;
  if (const double min_bytes = model.compute_total_bytes(min_slices, false); min_bytes > budget) {
    const char* cause = job.needs_whole_grid                 ? "holding the whole grid"
                        : 2 * job.reserved_bytes > min_bytes ? "this output"
                                                             : "even a single strip";
    context.require_memory((min_bytes + overhead + 2 * mebibyte) / fraction,
                           support::format_text("{}: {}", metadata.name, cause));
  }

  plan.is_pipelined = !is_single_slab && context.threads != 1 &&
                      std::thread::hardware_concurrency() > 1 &&
                      model.compute_total_bytes(1, true) <= budget;
  // Halving keeps slabs aligned with blocks and tiles, whose sizes are mostly powers of two.
  while (plan.slab_slices > min_slices &&
         compute_sizing_bytes(plan.slab_slices, plan.is_pipelined) > budget) {
    const std::int64_t step = std::max(job.get_output_block_rows(), metadata.block_slices);
    plan.slab_slices /= 2;
    if (plan.slab_slices > step) plan.slab_slices -= plan.slab_slices % step;
  }
  double unused = budget - model.compute_total_bytes(plan.slab_slices, plan.is_pipelined);
  // Caching is much faster than decoding twice, but one job must not take the whole machine.
  const double decoded_bytes = model.compute_input_bytes(metadata.shape[0]);
  plan.caches_slabs = metadata.decodes && job.job != Job::count && decoded_bytes < unused / 4;
  if (plan.caches_slabs) unused -= decoded_bytes;
  plan.scratch_bytes = static_cast<std::int64_t>(std::clamp(unused / 2, 0.0, 0x1p60));
  return plan;
}

}  // namespace gridreach::cli::commands
