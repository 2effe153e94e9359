#include "regions/label.hpp"

#include <algorithm>
#include <format>
#include <limits>
#include <numeric>
#include <stdexcept>
#include <string>

#include "core/base/disjoint_sets.hpp"
#include "core/base/layout.hpp"
#include "core/base/parallel.hpp"
#include "core/strips/batch.hpp"
#include "core/strips/two_pass_driver.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/stream.hpp"
#include "regions/output.hpp"

namespace gridreach {
namespace regions {
namespace {

std::uint64_t get_max_label(DType dtype) {
  return dispatch(dtype, [&]<class T>(T) -> std::uint64_t {
    if constexpr (std::is_integral_v<T>) {
      if (dtype != DType::boolean) return std::numeric_limits<T>::max();
    }
    throw std::invalid_argument("out: must hold integers, not " + std::string(name_of(dtype)));
  });
}

void check_label_count(std::uint64_t count, const AnyGridSpan& out) {
  if (count > get_max_label(out.dtype)) {
    throw std::invalid_argument(
        std::format("out: {} cannot hold the labels of {} regions", name_of(out.dtype), count));
  }
}

bool is_dense_32_bit(const AnyGridSpan& out) {
  return size_of(out.dtype) == sizeof(scan::RunId) && base::is_dense(out);
}

/// Maps the labels of the strip's own runs to final ones and moves them to the front of the array,
/// so that writing backwards in place never overwrites an unread label. Returns the first own run.
scan::RunId relabel_runs(const strips::Strip& strip, const strips::LabelMap& map) {
  const scan::Runs& runs = strip.scan.runs();
  const scan::RunId first = runs.before(strip.own_begin());
  scan::RunId* const end = runs.sets + strip.scan.run_count();
  if (!map.empty()) {
    std::transform(runs.sets + first, end, runs.sets, [labels = map.data()](scan::RunId label) {
      return static_cast<scan::RunId>(labels[label]);
    });
  } else if (first > 0) {
    std::copy(runs.sets + first, end, runs.sets);
  }
  return first;
}

void write_strip_labels(const strips::Strip& strip, const strips::LabelMap& map, bool fits_32_bits,
                        const AnyGridSpan& out, bool out_is_zero) {
  const scan::Runs& runs = strip.scan.runs();
  const scan::RunId first_run = fits_32_bits ? relabel_runs(strip, map) : 0;
  const std::int64_t cells = strip.own_end() - strip.own_begin();
  const auto write_cells = [&](std::int64_t first, const scan::LabelOutput& output) {
    scan::write_labels(runs, runs.sets, first_run, strip.own_begin() + first, output);
  };

  if (is_dense_32_bit(out)) {
    // The sets may have used one cell of the output for each run.
    const std::int64_t zeros_from = out_is_zero ? strip.scan.run_count() : cells;
    constexpr std::int64_t max_cached_cells = std::int64_t{6} << 20;
    const bool is_cold = !out_is_zero && cells > max_cached_cells;
    constexpr std::int64_t batch_cells = base::cancellation_interval;
    for (std::int64_t first = (cells - 1) / batch_cells * batch_cells; first >= 0;
         first -= batch_cells) {
      write_cells(first, {static_cast<scan::RunId*>(out.data) + first,
                          std::min(batch_cells, cells - first), zeros_from - first, is_cold});
      if (first > 0) base::check_cancellation();
    }
    return;
  }
  dispatch(out.dtype, [&]<class T>(T) {
    constexpr std::int64_t batch_cells = 2048;
    std::array<std::uint32_t, batch_cells> labels;
    std::array<T, batch_cells> converted;
    for (std::int64_t first = 0; first < cells; first += batch_cells) {
      const std::int64_t count = std::min(batch_cells, cells - first);
      write_cells(first, {labels.data(), count});
      for (std::int64_t i = 0; i < count; ++i) {
        converted[i] = static_cast<T>(fits_32_bits ? labels[i] : strips::map_label(map, labels[i]));
      }
      base::scatter(converted.data(), first, count, out);
      if (first / batch_cells % batch_cells == batch_cells - 1) base::check_cancellation();
    }
  });
}

std::uint64_t label_slabs(const SlabSource& source, const SlabSink& sink,
                          const RegionOptions& options, bool out_is_zero,
                          std::uint64_t label_offset = 0) {
  strips::SlabReader reader(source);
  const strips::ScanConfig config =
      strips::make_two_pass_config(reader, options, /*keep_faces=*/false);
  strips::TwoPassDriver driver(reader, config);

  AnyGridSpan out;
  if (reader.slabs() == 1) {
    out = borrow_output(sink, reader, 0);
    // Keeping the disjoint sets in the output saves memory and page faults. That modifies `out`
    // before the count is known, so it requires a type that no count can overflow.
    if (std::cmp_less_equal(cell_count(source.shape), get_max_label(out.dtype)) &&
        is_dense_32_bit(config.permutation.permute_axes(out))) {
      driver.set_workspace(static_cast<scan::RunId*>(out.data));
    }
  }
  driver.first_pass();

  driver.second_pass([&](const strips::TwoPassDriver::Part& part) {
    if (reader.slabs() > 1) out = borrow_output(sink, reader, part.slab);
    write_part_labels(driver, part, config, out, reader.first_slice(part.slab), out_is_zero,
                      label_offset);
    sink.write(reader.first_slice(part.slab), out);
  });
  return driver.count();
}

/// Labels the items of one slab from `label_offset + 1` on, and returns the last label.
std::uint64_t label_batch(const Slab& slab, const strips::Batch& batch, const AnyGridSpan& out,
                          bool out_is_zero, std::uint64_t label_offset) {
  // An item's offset is the count of all earlier items. Items that run concurrently, or whose
  // labels could overflow `out`, are therefore counted first.
  const bool counts_first = batch.count_item_threads() > 1 ||
                            label_offset + cell_count(out.shape) > get_max_label(out.dtype);
  std::vector<std::uint64_t> offsets(batch.size() + 1, label_offset);
  if (counts_first) {
    batch.for_each([&](std::int64_t item, const RegionOptions& options) {
      offsets[item + 1] = count(batch.select(slab.cells, item), options);
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    check_label_count(offsets.back(), out);
  }
  batch.for_each([&](std::int64_t item, const RegionOptions& options) {
    const strips::InMemoryJob job(batch.select(slab.cells, item), options);
    const AnyGridSpan item_out = batch.select(out, item);
    const std::uint64_t item_count =
        label_slabs(job.source, make_single_slab_sink(job.slab, item_out), job.options, out_is_zero,
                    offsets[item]);
    if (!counts_first) offsets[item + 1] = offsets[item] + item_count;
  });
  return offsets.back();
}

std::uint64_t label_source(const SlabSource& source, const SlabSink& sink,
                           const RegionOptions& options, bool out_is_zero) {
  if (options.batch_axes.empty()) return label_slabs(source, sink, options, out_is_zero);
  std::uint64_t label_count = 0;
  strips::for_each_batch_slab(
      source, options, [&](std::int64_t first, const Slab& slab, const strips::Batch& batch) {
        const AnyGridSpan out = sink.lend(first, slab.cells.shape[0]);
        check_shape(out, slab.cells.shape, "out");
        label_count = label_batch(slab, batch, out, out_is_zero, label_count);
        sink.write(first, out);
      });
  return label_count;
}

std::uint64_t label_grid(const AnyGridView& grid, const AnyGridSpan& out,
                         const RegionOptions& options, bool out_is_zero) {
  const strips::InMemoryJob job(grid, options);
  return label_source(job.source, make_single_slab_sink(job.slab, out), job.options, out_is_zero);
}

}  // namespace

void write_part_labels(strips::TwoPassDriver& driver, const strips::TwoPassDriver::Part& part,
                       const strips::ScanConfig& config, const AnyGridSpan& out,
                       std::int64_t first_slice, bool out_is_zero, std::uint64_t label_offset) {
  const std::uint64_t count = label_offset + driver.count();
  check_label_count(count, out);
  driver.for_each_strip(part, [&](std::size_t index) {
    const strips::Strip& strip = part.strips[index];
    if (strip.cut.role != strips::StripCut::Role::body) return;
    strips::LabelMap map = driver.make_label_map(part.first_strip + index);
    if (label_offset > 0) {
      if (map.empty()) map = base::make_singletons<std::uint64_t>(strip.scan.region_count() + 1UZ);
      for (std::uint64_t& label : std::span(map).subspan(1)) label += label_offset;
    }
    write_strip_labels(strip, map, std::in_range<scan::RunId>(count),
                       get_own_slices(config.permutation.permute_axes(out), first_slice, strip),
                       out_is_zero);
  });
}

}  // namespace regions

DType label_dtype(const Shape& shape) {
  return std::in_range<std::uint32_t>(cell_count(shape)) ? DType::uint32 : DType::uint64;
}

std::uint64_t label(const SlabSource& source, const SlabSink& sink, const RegionOptions& options) {
  return regions::label_source(source, sink, options, false);
}

std::uint64_t label(const AnyGridView& grid, const AnyGridSpan& out, const RegionOptions& options) {
  return regions::label_grid(grid, out, options, false);
}

Labels label(const AnyGridView& grid, const RegionOptions& options) {
  // Large allocations are newly mapped zero pages, so background cells need no write.
  constexpr std::int64_t min_mapped_cells = std::int64_t{8} << 20;
  const bool is_zeroed = cell_count(grid.shape) >= min_mapped_cells;
  const DType dtype = label_dtype(grid.shape);
  Labels result{is_zeroed ? Grid::zeros(dtype, grid.shape, grid.strides)
                          : Grid(dtype, grid.shape, grid.strides)};
  result.count = regions::label_grid(grid, result.labels.span(), options, is_zeroed);
  return result;
}

}  // namespace gridreach
