#include "commands/regions/slab_flow.hpp"

#include <algorithm>
#include <cmath>

#include "modules/api/grid_formats.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// If no thread can be started, the task runs on the thread that waits for it.
constexpr std::launch background_launch = std::launch::async | std::launch::deferred;

void wait_if_started(std::future<void>& work) {
  if (work.valid()) work.get();
}

}  // namespace

/// With --by value, the library holds an entry for each distinct value outside the scratch. Under
/// --max-memory an extra pass counts the values, unless the type or the shape allows only a few.
SlabJob SlabFlow::reserve_value_memory(const RegionInput& input, SlabJob job,
                                       const app::Context& context) {
  RegionOptions options = input.options();
  if (options.by != Grouping::value || options.value_range || !context.max_memory) return job;
  const double bytes_per_value = job.job == Job::measure ? 800 : 150;
  double value_count = std::min(static_cast<double>(cell_count(input.metadata().shape)),
                                std::pow(256.0, size_of(input.metadata().dtype)));
  if (value_count * bytes_per_value > 1 << 20) {
    options.by = Grouping::region;
    SlabFlow flow(input, {}, context, Unreserved());
    flow.absent_values_.clear();
    const auto read_total = [&](const ClassCountPart& part) {
      value_count = static_cast<double>(part.class_count);
    };
    count_by_class(flow.source(), read_total, options);
  }
  job.reserved_bytes += value_count * bytes_per_value;
  return job;
}

SlabFlow::SlabFlow(const RegionInput& input, const SlabJob& job, const app::Context& context)
    : SlabFlow(input, reserve_value_memory(input, job, context), context, Unreserved()) {}

SlabFlow::SlabFlow(const RegionInput& input, const SlabJob& job, const app::Context& context,
                   Unreserved /*tag*/)
    : reader_(input.reader()),
      context_(context),
      absent_values_(input.get_expected_values()),
      job_(job),
      writer_(job.file != nullptr ? api::create_grid(*job.file, *job.output, context.threads)
                                  : nullptr),
      plan_(plan_slabs(input, job, context)),
      spill_(plan_.scratch_bytes),
      progress_("Scanning", context.quiet) {
  const std::int64_t slabs = input.metadata().shape[0] / plan_.slab_slices + 1;
  slots_.resize(plan_.caches_slabs ? static_cast<std::size_t>(slabs) : plan_.is_pipelined ? 2 : 1);
}

SlabFlow::Slot& SlabFlow::get_slot(std::int64_t first) {
  return slots_[static_cast<std::size_t>(first / plan_.slab_slices) % slots_.size()];
}

void SlabFlow::load_slab(std::int64_t first) {
  Slot& slot = get_slot(first);
  if (slot.first == first) return;
  const std::int64_t slices = std::min(plan_.slab_slices, reader_.metadata().shape[0] - first);
  reader_.release();
  slot.slab = reader_.read(first, slices, slot.cells);
  if (job_.intensity != nullptr) {
    job_.intensity->release();
    slot.slab.intensity = job_.intensity->read(first, slices, slot.intensity).cells;
  }
  slot.first = first;
}

Slab SlabFlow::read_slab(std::int64_t first) {
  const std::int64_t slices = reader_.metadata().shape[0];
  const double passes = job_.job == Job::count ? 1 : 2;
  progress_.show(static_cast<double>(slices_read_) / (passes * static_cast<double>(slices)));
  wait_if_started(reading_);
  load_slab(first);
  current_ = get_slot(first).slab;
  slices_read_ += current_.cells.shape[0];
  const std::int64_t next = first + plan_.slab_slices;
  if (plan_.is_pipelined && reader_.metadata().decodes && next < slices &&
      get_slot(next).first != next) {
    reading_ = std::async(background_launch, [this, next] { load_slab(next); });
  }
  check_expected_values(next >= slices);
  return current_;
}

void SlabFlow::check_expected_values(bool is_last_slab) {
  erase_present_values(absent_values_, current_.cells);
  if (!is_last_slab) return;
  for (const ExpectedValue& value : std::exchange(absent_values_, {})) {
    context_.print_note(support::format_text("{}: no cell of {} is {}", value.flag,
                                             reader_.metadata().name,
                                             support::quote_excerpt(value.term.text)));
  }
}

SlabSource SlabFlow::source() {
  return {.shape = reader_.metadata().shape,
          .dtype = reader_.metadata().dtype,
          .slab_layers = plan_.slab_slices,
          .read = [this](std::int64_t first, std::int64_t /*slices*/) { return read_slab(first); },
          .scratch = &spill_};
}

SlabSink SlabFlow::sink() {
  const auto lend = [this](std::int64_t first, std::int64_t slices) {
    Grid& result = results_.at(plan_.is_pipelined ? first / plan_.slab_slices % 2 : 0);
    return formats::reserve_grid(result, job_.output->dtype,
                                 formats::make_slab_shape(job_.output->shape, slices));
  };
  const auto write = [this](std::int64_t /*first*/, const AnyGridView& cells) {
    wait_if_started(writing_);
    // The input's mask is valid only until the next slab is read.
    if (job_.output->masked) return writer_->write({.cells = cells, .mask = current_.mask});
    if (!plan_.is_pipelined) return writer_->write({.cells = cells});
    writing_ = std::async(background_launch, [this, cells] { writer_->write({.cells = cells}); });
  };
  return {.lend = lend, .write = write};
}

void SlabFlow::finish() {
  wait_if_started(writing_);
  writer_->finish();
}

}  // namespace gridreach::cli::commands
