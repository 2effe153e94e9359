#include "core/strips/two_pass_driver.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "core/base/radix_sort.hpp"
#include "core/strips/first_cells.hpp"

namespace gridreach::strips {

ScanConfig make_two_pass_config(SlabReader& reader, const RegionOptions& options, bool keep_faces,
                                bool row_major) {
  return reader.config(options,
                       {.faces = keep_faces, .row_major = row_major, .ordered_labels = true});
}

TwoPassDriver::TwoPassDriver(SlabReader& reader, const ScanConfig& config, bool mark_end)
    : reader_(&reader),
      config_(&config),
      cancellation_(&config.checkpoint),
      mark_end_(mark_end),
      pager_(reader.source().scratch),
      merger_(pager_),
      node_labels_(pager_) {}

TwoPassDriver::Part TwoPassDriver::scan_slab(StripCutter& cutter, std::int64_t slab,
                                             std::size_t first_strip) {
  const Slab& cells = reader_->read(slab);
  threads_ = base::choose_thread_count(
      config_->threads, cell_count(cells.cells.shape) * config_->predicate.cells_per_item());
  // Several strips per thread balance the load, as long as boundary merges stay cheap.
  constexpr std::int64_t min_slices_per_strip = 128, strips_per_thread = 4;
  const std::int64_t slices =
      config_->permutation.permute_axes(cells.cells).shape[scan::slice_axis];
  const std::int64_t each = std::clamp<std::int64_t>(slices / min_slices_per_strip / threads_, 1,
                                                     threads_ > 1 ? strips_per_thread : 1);
  const auto cuts = cutter.cut(cells, each * threads_, slab + 1 == reader_->slabs());

  if (strips_.size() < cuts.size()) strips_.resize(cuts.size());
  const Part part{slab, {strips_.data(), cuts.size()}, first_strip};
  for_each_strip(part, [&](std::size_t index) {
    Strip& strip = strips_[index];
    const StripCut& cut = strip.cut = cuts[index];
    std::span<scan::RunId> workspace;
    if (output_ != nullptr && cut.role == StripCut::Role::body) {
      const std::int64_t slice = config_->shape[scan::row_axis] * config_->shape[scan::column_axis];
      scan::RunId* const first = output_ + cut.first_slice * slice;
      workspace = {first + (cut.has_halo ? slice : 0), first + cell_count(cut.slab.cells.shape)};
    }
    strip.scan_cells(*config_, workspace);
    strip.number();
  });
  return part;
}

void TwoPassDriver::first_pass(const std::function<void(const Part&)>& visit) {
  StripCutter& cutter = cutter_.emplace(*config_, mark_end_);
  Part part{};
  for (std::int64_t slab = 0; slab < reader_->slabs(); ++slab) {
    part = scan_slab(cutter, slab, records_.size());
    for (const Strip& strip : part.strips) {
      const BoundaryMerger::Node first_node = merger_.append(strip.cut, strip.boundary);
      records_.push_back({strip.scan.region_count(), first_node, merger_.nodes()});
      for (const scan::RunId label : strip.boundary.regions) node_labels_.push_back({label, 0});
    }
    if (visit) visit(part);
  }
  number_nodes();
  if (count_ < 2) return;
  if (config_->predicate.groups_by_value) return renumber_by_value();
  if (config_->retained.first_cell_candidates) renumber_in_row_major_order(part);
}

void TwoPassDriver::second_pass(const std::function<void(const Part&)>& visit) {
  if (reader_->slabs() == 1) return visit({0, {strips_.data(), records_.size()}, 0});
  StripCutter& cutter = cutter_.emplace(*config_, mark_end_);
  std::size_t next = 0;
  for (std::int64_t slab = 0; slab < reader_->slabs(); ++slab) {
    const Part part = scan_slab(cutter, slab, next);
    for (const Strip& strip : part.strips) {
      const Record& record = records_[next++];
      if (strip.scan.region_count() != record.regions ||
          strip.boundary.regions.size() != record.end_node - record.first_node) {
        throw std::runtime_error("the grid changed while being read");
      }
    }
    visit(part);
  }
}

void TwoPassDriver::for_each_strip(const Part& part,
                                   const std::function<void(std::size_t)>& work) const {
  base::parallel_for(std::ssize(part.strips), threads_, {},
                     [&](std::int64_t index) { work(static_cast<std::size_t>(index)); });
}

void TwoPassDriver::number_nodes() {
  for (Record& record : records_) {
    record.labels_before = count_;
    std::uint64_t repeats = 0;
    for (BoundaryMerger::Node node = record.first_node; node < record.end_node; ++node) {
      const BoundaryMerger::Node root = merger_.root(node);
      repeats += root != node;
      node_labels_[node].in_grid = root == node ? count_ + node_labels_[node].in_strip - repeats
                                                : node_labels_[root].in_grid;
    }
    count_ += record.regions - repeats;
  }
}

LabelMap TwoPassDriver::make_label_map(std::size_t strip) {
  const Record& record = records_[strip];
  if (record.labels_before == 0 && labels_before(strip + 1) == record.regions &&
      reordered_.empty()) {
    return {};
  }
  std::vector<NodeLabels> boundary(record.end_node - record.first_node);
  {
    const std::lock_guard lock(node_labels_mutex_);
    for (std::size_t i = 0; i < boundary.size(); ++i) {
      boundary[i] = node_labels_[record.first_node + i];
    }
  }
  // Writes the final labels of regions that the scan numbers from `label` on.
  const auto write_consecutive = [&](auto begin, auto end, std::uint64_t label) {
    if (reordered_.empty()) return std::iota(begin, end, label);
    std::copy_n(reordered_.data() + label, end - begin, begin);
  };
  LabelMap map(record.regions + 1UZ);
  map[0] = 0;
  std::uint64_t latest = record.labels_before;
  auto unset = map.begin() + 1;
  for (const NodeLabels& node : boundary) {
    const auto position = map.begin() + node.in_strip;
    write_consecutive(unset, position, latest + 1);
    latest = std::max(latest + static_cast<std::uint64_t>(position - unset), node.in_grid);
    write_consecutive(position, position + 1, node.in_grid);
    unset = position + 1;
  }
  write_consecutive(unset, map.end(), latest + 1);
  return map;
}

void TwoPassDriver::renumber_by_value() {
  const std::span<const std::uint64_t> keys = merger_.value_keys();
  base::Buffer<std::size_t> order(keys.size());
  std::ranges::iota(order, 0UZ);
  base::radix_sort(order, std::ranges::max(keys), [&](std::size_t index) { return keys[index]; });
  reordered_.assign(keys.size() + 1, 0);
  std::int64_t label = 0;
  for (const std::size_t index : order) reordered_[index + 1] = ++label;
}

void TwoPassDriver::renumber_in_row_major_order(const Part& part) {
  std::vector<base::Buffer<std::int64_t>> strip_first_cells(part.strips.size());
  for_each_strip(part, [&](std::size_t index) {
    strip_first_cells[index] = find_first_cells(part.strips[index], *config_);
  });
  base::Buffer<std::int64_t> firsts;
  if (part.strips.size() == 1) {
    firsts = std::move(strip_first_cells[0]);
  } else {
    firsts.assign(count_ + 1, std::numeric_limits<std::int64_t>::max());
    for (std::size_t index = 0; index < strip_first_cells.size(); ++index) {
      const LabelMap map = make_label_map(index);
      for (scan::RunId label = 1; label < strip_first_cells[index].size(); ++label) {
        std::int64_t& first = firsts[map_label(map, label)];
        first = std::min(first, strip_first_cells[index][label]);
      }
      base::check_cancellation();
    }
  }
  firsts[0] = 0;
  rank_positions(std::span(firsts).subspan(1), cell_count(config_->shape));
  reordered_ = std::move(firsts);
}

}  // namespace gridreach::strips
