#include "regions/measure/strip_sums.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/base/parallel.hpp"
#include "core/scan/row_cursor.hpp"
#include "core/strips/faces.hpp"
#include "core/strips/first_cells.hpp"
#include "regions/run_values.hpp"

namespace gridreach::regions {
namespace {

/// Writes the cells of `channel` under `runs` as doubles, each at its distance from the first.
void convert_intensity(const AnyGridView& channel, std::span<const Run> runs,
                       const PerAxis<std::int64_t>& strip_origin, double* out) {
  const std::int64_t first = runs.front().position;
  const std::int64_t extent = runs.back().position + runs.back().get_length() - first;
  // For runs this close together, one loop over all cells is faster than a loop for each run.
  constexpr std::int64_t max_mean_distance = 32;
  dispatch(channel.dtype, [&]<class T>(T) {
    const T* const cells = static_cast<const T*>(channel.data);
    if (extent < max_mean_distance * std::ssize(runs) && base::is_dense(channel)) {
      std::copy_n(cells + first, extent, out);
      return;
    }
    const Strides& strides = channel.strides;
    const std::int64_t stride = strides[scan::column_axis];
    const auto find_first_cell = [&](const Run& run) {
      return cells + (run.slice - strip_origin[0]) * strides[0] +
             (run.row - strip_origin[1]) * strides[1] + (run.begin - strip_origin[2]) * stride;
    };
    // Each loop below ends in a mispredicted branch, which would serialize the cache misses.
    for (const Run& run : runs) {
      __builtin_prefetch(find_first_cell(run));
      __builtin_prefetch(find_first_cell(run) + (run.get_length() - 1) * stride);
    }
    for (const Run& run : runs) {
      const T* const source = find_first_cell(run);
      double* const target = out + (run.position - first);
      const std::int64_t length = run.get_length();
      for (std::int64_t i = 0; i < length; ++i) target[i] = static_cast<double>(source[i * stride]);
    }
  });
  if (channel.dtype != DType::boolean) return;
  for (const Run& run : runs) {
    for (double& value : std::span(out + (run.position - first), run.get_length())) {
      value = std::min(value, 1.0);  // Any nonzero byte is true.
    }
  }
}

/// Fills `states` with copies of `empty`, in pieces that double in length.
void fill_states(std::span<const Slot> empty, base::Buffer<Slot>& states) {
  std::ranges::copy(empty, states.begin());
  for (std::size_t filled = empty.size(); filled < states.size();) {
    const std::size_t count = std::min({filled, 256 * empty.size(), states.size() - filled});
    std::copy_n(states.data(), count, states.data() + filled);
    filled += count;
  }
}

}  // namespace

void merge_shared_boundaries(std::vector<SharedBoundary>& boundaries) {
  const auto get_key = [](const SharedBoundary& boundary) {
    return std::tuple(boundary.a, boundary.b, boundary.faces.axis);
  };
  std::ranges::sort(boundaries, {}, get_key);
  std::size_t count = 0;
  for (const SharedBoundary boundary : boundaries) {
    if (count > 0 && get_key(boundaries[count - 1]) == get_key(boundary)) {
      boundaries[count - 1].faces.count += boundary.faces.count;
      boundaries[count - 1].faces.length += boundary.faces.length;
    } else {
      boundaries[count++] = boundary;
    }
  }
  boundaries.resize(count);
}

StripSums::StripSums(const strips::Strip& strip, const StripJob& job,
                     std::span<const scan::RunId> representatives, int thread_count)
    : strip_(&strip),
      job_(job),
      shapes_(strip),
      state_width_(job.schema.get_empty_states().size()),
      states_(shapes_.sums.size() * state_width_),
      intensity_(job.context.channel_count > 0 ? simd::block_cells + intensity_padding : 0) {
  const CoreNeeds& needs = job.schema.get_core_needs();
  fill_states(job.schema.get_empty_states(), states_);
  if (needs.key && !job.config.predicate.is_transitive()) {
    least_keys_.assign(shapes_.sums.size(), ~std::uint64_t{0});
  }
  if (needs.first_cell && !job.config.is_row_major()) {
    first_cells_ = strips::find_first_cells(strip, job.config);
  }
  strips::for_each_run_batch(strip.scan, strip.own_begin(), strip.own_end(),
                             [&](const strips::RunBatch& batch) {
                               if (batch.count > 0) add_batch(batch);
                             });
  intensity_ = base::Buffer<double>();
  shapes_.initialize_through(strip.scan.region_count());
  if (job.config.retained.faces) remove_unlinked_faces();
  for (const Schema::Entry& entry : job.schema.get_entries()) {
    if (entry.accumulator->add_strip == nullptr) continue;
    entry.accumulator->add_strip(strip, job.context, get_states(entry));
  }
  if (job.schema.has_region_pass() && strip.cut.role == strips::StripCut::Role::body) {
    add_regions(representatives, thread_count);
  }
}

void StripSums::add_batch(const strips::RunBatch& batch) {
  const scan::Scan& scan = strip_->scan;
  RunLinks links;
  for (const int axis : {scan::slice_axis, scan::row_axis}) {
    if (scan.shape()[axis] > 1 && job_.config.retained.faces) {
      strips::count_in_runs(batch, scan.plane(scan::plane::link(axis)), links[axis].data());
    } else {
      std::fill_n(links[axis].data(), batch.count, 0);
    }
  }
  add_shapes(*strip_, job_.context, batch, links, shapes_);
  if (std::ranges::any_of(job_.schema.get_entries(), [](const Schema::Entry& entry) {
        return entry.accumulator->add_runs != nullptr;
      })) {
    add_runs(batch, links);
  }
  if (!least_keys_.empty()) {
    lower_keys(strip_->cut.slab.cells, batch,
               [&](scan::RunId label) -> auto& { return least_keys_[label]; });
  }
  if (batch.continues) {
    remove_faces(batch.labels[0], sum_both_sides(scan::column_axis, batch.first, 1));
  }
}

void StripSums::add_runs(const strips::RunBatch& batch, const RunLinks& links) {
  const MeasureContext& context = job_.context;
  PerAxis<std::int64_t> origin = context.origin;
  origin[scan::slice_axis] += strip_->cut.first_slice;
  scan::RowCursor cursor(strip_->scan.shape());
  // Few enough for the runs and their intensity to stay in the first-level cache.
  std::array<Run, 128> buffer;
  for (std::int64_t next = 0; next < batch.count;) {
    const std::span runs(buffer.data(), std::min<std::size_t>(buffer.size(), batch.count - next));
    for (Run& run : runs) {
      const std::int64_t position = batch.first + batch.begins[next];
      cursor.seek(position);
      const std::int64_t begin = origin[scan::column_axis] + position - cursor.row_start;
      run = {origin[scan::slice_axis] + cursor.slice,
             origin[scan::row_axis] + cursor.row,
             begin,
             begin + batch.ends[next] - batch.begins[next],
             &strip_->scan,
             static_cast<std::uint32_t>(position),
             batch.labels[next],
             {links[scan::slice_axis][next], links[scan::row_axis][next]}};
      ++next;
    }
    const RunList list{runs, context, intensity_.data(), runs.front().position};
    int converted_channel = -1;
    for (const Schema::Entry& entry : job_.schema.get_entries()) {
      if (entry.accumulator->add_runs == nullptr) continue;
      if (entry.accumulator->traits.is_per_channel &&
          std::exchange(converted_channel, entry.channel) != entry.channel) {
        convert_intensity(get_intensity_channel(*strip_, entry.channel), runs, origin,
                          intensity_.data());
      }
      entry.accumulator->add_runs(list, get_states(entry));
    }
  }
}

/// For each label, itself if the region touches a side of the strip, and else 0.
base::Buffer<scan::RunId> StripSums::select_outer_regions() const {
  const Shape& shape = strip_->scan.shape();
  const auto slice_cells = static_cast<std::uint32_t>(strip_->scan.slice_cells());
  base::Buffer<scan::RunId> labels(shapes_.bounds.size());
  for (scan::RunId label = 0; label < labels.size(); ++label) {
    const ShapeSums::Bounds& bounds = shapes_.bounds[label];
    bool is_outer = ~bounds.not_first_cell < slice_cells ||
                    bounds.slice_end == shape[scan::slice_axis] || ~bounds.not_first_column == 0 ||
                    bounds.column_end == shape[scan::column_axis];
    if (job_.context.has_axis(scan::row_axis)) {
      is_outer |= shapes_.rows.empty() || ~shapes_.rows[label].not_first == 0 ||
                  shapes_.rows[label].end == shape[scan::row_axis];
    }
    labels[label] = is_outer ? label : 0;
  }
  for (const scan::RunId label : strip_->boundary.regions) labels[label] = label;
  return labels;
}

void StripSums::add_regions(std::span<const scan::RunId> representatives, int thread_count) {
  const auto needs_interior = [](const Schema::Entry& entry) {
    return entry.accumulator->add_regions != nullptr &&
           !entry.accumulator->traits.skips_interior_regions;
  };
  base::Buffer<scan::RunId> selection;
  if (!job_.context.is_by_value &&
      std::ranges::none_of(job_.schema.get_entries(), needs_interior)) {
    representatives = selection = select_outer_regions();
  }
  const RunsByRegion runs(*strip_, representatives);
  constexpr std::size_t regions_per_task = 256;
  const std::size_t end = shapes_.sums.size();
  const auto task_count = static_cast<std::int64_t>((end - 1) / regions_per_task + 1);
  base::parallel_for(task_count, thread_count, {}, [&](std::int64_t task) {
    const std::size_t first = static_cast<std::size_t>(task) * regions_per_task;
    for (const Schema::Entry& entry : job_.schema.get_entries()) {
      if (entry.accumulator->add_regions == nullptr) continue;
      entry.accumulator->add_regions({runs, first, std::min(first + regions_per_task, end),
                                      job_.schema, job_.context, entry.channel},
                                     get_states(entry));
      base::check_cancellation();
    }
  });
}

/// The faces between `count` cells from `position` on and the cells before them on `axis`.
FaceSum StripSums::sum_both_sides(int axis, std::int64_t position, std::int64_t count) const {
  if (!job_.context.spacing.varies()) return {axis, 2 * count, 0};
  const Shape& shape = strip_->scan.shape();
  const std::int64_t step = row_major(shape)[axis], period = step * shape[axis];
  const std::int64_t earlier = position - step + (position % period < step ? period : 0);
  return {axis, 2 * count,
          sum_cell_faces(*strip_, job_.context, axis, position, count, false).length +
              sum_cell_faces(*strip_, job_.context, axis, earlier, count, true).length};
}

void StripSums::remove_faces(scan::RunId label, const FaceSum& faces) {
  shapes_.sums[label].perimeter -= faces.count;
  job_.schema.remove_state_faces(states_.data() + label * state_width_, faces);
}

/// Takes the inner faces that the scan's links do not show out of the perimeters.
void StripSums::remove_unlinked_faces() {
  const strips::Strip& strip = *strip_;
  const bool may_join_later = !job_.config.predicate.is_transitive();
  if (!may_join_later && !job_.context.is_periodic) return;
  const std::vector<scan::RunId>& boundary = strip.boundary.regions;
  // By label: the index in `boundary` plus 1, or 0.
  std::vector<scan::RunId> ranks(may_join_later ? shapes_.sums.size() : 0);
  for (scan::RunId index = 0; may_join_later && index < boundary.size(); ++index) {
    ranks[boundary[index]] = index + 1;
  }
  const strips::FaceVisitor visit = [&](int axis, std::span<const strips::Faces> found) {
    for (const strips::Faces& faces : found) {
      if (faces.label == faces.earlier_label) {
        remove_faces(faces.label, sum_both_sides(axis, faces.position, faces.count));
      } else if (may_join_later && ranks[faces.label] != 0 && ranks[faces.earlier_label] != 0) {
        const auto [a, b] = std::minmax(ranks[faces.label], ranks[faces.earlier_label]);
        shared_boundaries_.push_back(
            {a - 1, b - 1, sum_both_sides(axis, faces.position, faces.count)});
      }
    }
  };
  strips::for_each_wrapped_face(strip, job_.config.wrap, visit);
  if (may_join_later) strips::for_each_face(strip, strips::FaceChoice::unlinked, visit);
  merge_shared_boundaries(shared_boundaries_);
}

void StripSums::read_block(std::size_t first, std::size_t max_count, RegionBlock& block) const {
  const std::size_t count = block.count = std::min(max_count, shapes_.sums.size() - first);
  read_shapes(*strip_, shapes_, static_cast<scan::RunId>(first), block);
  const auto fill = [&](auto& column, const auto& get_value) {
    for (std::size_t i = 0; i < count; ++i) column[i] = get_value(first + i);
  };
  if (!first_cells_.empty()) {
    fill(block.first_cell,
         [&](std::size_t label) { return static_cast<double>(first_cells_[label]); });
  }
  if (!job_.schema.get_core_needs().key) {
    std::fill_n(block.key.data(), count, 0);
  } else if (least_keys_.empty()) {
    const auto last_cell = static_cast<std::uint32_t>(strip_->scan.cells() - 1);
    with_classes(strip_->cut.slab.cells, job_.config.predicate, [&](const auto& get_key) {
      fill(block.key, [=, bounds = shapes_.bounds.data()](std::size_t label) {
        return get_key(std::min(~bounds[label].not_first_cell, last_cell));
      });
    });
  } else {
    fill(block.key, [&](std::size_t label) { return least_keys_[label]; });
  }
  fill(block.states, [states = states_.data(), width = state_width_](std::size_t label) {
    return states + label * width;
  });
}

BoundaryParts StripSums::get_boundary_parts() const {
  const std::size_t width = job_.schema.get_row_width();
  const std::vector<scan::RunId>& labels = strip_->boundary.regions;
  BoundaryParts parts{base::Buffer<Slot>(labels.size() * width), shared_boundaries_};
  RegionBlock block;
  Slot* row = parts.rows.data();
  for (auto label = labels.begin(); label != labels.end();) {
    const scan::RunId first = *label;
    const auto end = std::lower_bound(label, labels.end(), first + RegionBlock::capacity);
    read_block(first, end[-1] - first + 1, block);
    for (; label != end; ++label, row += width) block.copy_row(*label - first, width, row);
  }
  return parts;
}

}  // namespace gridreach::regions
