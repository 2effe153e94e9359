#include <algorithm>
#include <format>
#include <optional>
#include <stdexcept>
#include <utility>

#include "core/strips/single_pass_driver.hpp"
#include "gridreach/error.hpp"
#include "gridreach/stream.hpp"
#include "regions/measure/boundary_rows.hpp"
#include "regions/schema/property.hpp"
#include "regions/schema/table_writer.hpp"

namespace gridreach {
namespace regions {
namespace {

/// The rows of the regions that lie wholly within a strip.
base::Buffer<Slot> copy_inner_rows(const strips::Strip& strip, const StripSums& sums,
                                   std::size_t width) {
  const std::vector<scan::RunId>& boundary = strip.boundary.regions;
  base::Buffer<Slot> rows((strip.scan.region_count() - boundary.size()) * width);
  Slot* next = rows.data();
  RegionBlock block;
  auto spanning = boundary.begin();
  for (std::size_t first = 1; first <= strip.scan.region_count(); first += RegionBlock::capacity) {
    sums.read_block(first, RegionBlock::capacity, block);
    for (std::size_t index = 0; index < block.count; ++index) {
      if (spanning != boundary.end() && *spanning == first + index) {
        ++spanning;
      } else {
        block.copy_row(index, width, std::exchange(next, next + width));
      }
    }
  }
  return rows;
}

std::vector<const Slot*> sort_by_first_cell(const std::vector<base::Buffer<Slot>>& lists,
                                            std::size_t width) {
  std::vector<std::pair<double, const Slot*>> regions;
  for (const base::Buffer<Slot>& rows : lists) {
    for (std::size_t first = 0; first < rows.size(); first += width) {
      regions.emplace_back(get_state<CoreSums>(&rows[first]).first_cell, &rows[first]);
    }
  }
  std::ranges::stable_sort(regions, {}, [](const auto& region) { return region.first; });
  std::vector<const Slot*> rows(regions.size());
  std::ranges::transform(regions, rows.begin(), [](const auto& region) { return region.second; });
  return rows;
}

Shape replace_slice_count(Shape shape, std::int64_t slice_count) {
  shape[0] = slice_count;
  return shape;
}

/// A stream once its first slab has given the type and the shape of a slice.
class RunningStream {
 public:
  RunningStream(const Slab& first, const RegionOptions& options, const MeasureOptions& extras)
      : shape_(replace_slice_count(first.cells.shape, 0)),
        request_(shape_.size(), options, extras.spacing, first.intensity),
        schema_(select_properties(extras, request_, /*has_labels=*/false), request_,
                {.first_cell = true}),
        // The scan only needs to know that there may be several slices.
        config_(replace_slice_count(shape_, 2), first.cells.dtype,
                strips::AxisPermutation::row_major(shape_.size()), options,
                schema_.get_scan_requirements()),
        context_(request_, config_),
        driver_(config_, schema_.needs_end_strip()),
        open_rows_(schema_, context_, pager_) {
    context_.shape[scan::slice_axis] = MeasureContext::unknown_length;
    schema_.check_mergeability(Mergeability::slabs, "in a stream");
    if (context_.is_by_value && context_.wrap[scan::slice_axis]) {
      throw ArgumentError("wrap", "a stream that groups by value cannot wrap axis 0");
    }
    if (const Property* const property = schema_.find_final_label_user(config_)) {
      throw ArgumentError("properties",
                          std::format("in a stream, {} needs connectivity {} and no tolerance",
                                      property->name, shape_.size() == 2 ? 8 : 26));
    }
  }

  RegionTable push(const Slab& slab) {
    if (replace_slice_count(slab.cells.shape, shape_[0]) != shape_ ||
        slab.cells.dtype != config_.predicate.dtype) {
      throw ArgumentError("slab", "must have the type and the slice shape of the first");
    }
    strips::check_companions(slab);
    context_.check_intensity(slab.intensity);
    const Shape extended = replace_slice_count(shape_, shape_[0] + slab.cells.shape[0]);
    context_.spacing.check_shape(extended, /*is_partial=*/true);
    shape_ = extended;
    return advance(slab, /*is_last=*/false);
  }

  RegionTable finish() {
    context_.spacing.check_shape(shape_);
    context_.shape[scan::slice_axis] = shape_[0];
    return advance({}, /*is_last=*/true);
  }

 private:
  RegionTable advance(const Slab& slab, bool is_last) {
    if (is_interrupted_) throw std::logic_error("the stream was interrupted and cannot continue");
    is_interrupted_ = true;
    const std::size_t width = schema_.get_row_width();
    std::vector<base::Buffer<Slot>> finished;
    driver_.push(slab, is_last, [&](strips::Strip& strip) {
      strip.number();
      const StripSums sums(strip, {schema_, context_, config_});
      return [&, inner = copy_inner_rows(strip, sums, width), parts = sums.get_boundary_parts(),
              cut = strip.cut, boundary = strip.boundary]() mutable {
        merger_.append(cut, boundary);
        open_rows_.append(parts);
        open_rows_.reduce_to_roots(merger_);
        finished.push_back(std::move(inner));
        finished.push_back(open_rows_.take_finished(merger_.forget_finished()));
      };
    });
    if (is_last) {
      // The last strip was scanned before it was known to be the last, so regions are still open.
      finished.push_back(
          open_rows_.take_finished(std::vector(merger_.nodes(), strips::BoundaryMerger::finished)));
    }
    const std::vector<const Slot*> rows = sort_by_first_cell(finished, width);
    TableWriter writer(schema_, context_, rows.size());
    writer.write_rows(rows);
    is_interrupted_ = false;
    return std::move(writer).finish();
  }

  /// Of the slabs so far.
  Shape shape_;
  MeasureRequest request_;
  Schema schema_;
  strips::ScanConfig config_;
  MeasureContext context_;
  strips::SinglePassDriver driver_;
  base::Pager pager_{nullptr};
  strips::BoundaryMerger merger_{pager_};
  BoundaryRows open_rows_;
  bool is_interrupted_ = false;
};

}  // namespace
}  // namespace regions

class RegionStream::State {
 public:
  RegionOptions options;
  MeasureOptions extras;
  std::optional<regions::RunningStream> running;
  bool is_finished = false;
};

RegionStream::RegionStream(const RegionOptions& options, const MeasureOptions& extras)
    : state_(std::make_unique<State>()) {
  if (options.mask || extras.intensity) {
    throw ArgumentError(options.mask ? "mask" : "intensity",
                        "must come with each slab, not with the options");
  }
  state_->options = options;
  state_->extras = extras;
}

RegionStream::RegionStream(RegionStream&&) noexcept = default;
RegionStream& RegionStream::operator=(RegionStream&&) noexcept = default;
RegionStream::~RegionStream() = default;

RegionTable RegionStream::push(const Slab& slab) {
  if (state_->is_finished) throw ArgumentError("slab", "the stream is finished");
  strips::check_axes(slab.cells);
  if (!state_->running) state_->running.emplace(slab, state_->options, state_->extras);
  return regions::fill_members(state_->running->push(slab), state_->extras);
}

RegionTable RegionStream::finish() {
  if (state_->is_finished) throw ArgumentError("stream", "is already finished");
  RegionTable table = state_->running
                          ? regions::fill_members(state_->running->finish(), state_->extras)
                          : RegionTable{.value = Grid(DType::uint8, {0})};
  state_->is_finished = true;
  state_->running.reset();
  return table;
}

}  // namespace gridreach
