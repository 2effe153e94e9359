#include "regions/measure/region_measurer.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/disjoint_sets.hpp"
#include "core/strips/batch.hpp"
#include "gridreach/error.hpp"
#include "regions/schema/table_writer.hpp"

namespace gridreach::regions {
namespace {

strips::ScanConfig make_config(strips::SlabReader& reader, const RegionOptions& options,
                               const Schema& schema, bool needs_faces, bool is_chunk) {
  strips::ScanRequirements requirements = schema.get_scan_requirements();
  requirements.faces |= needs_faces;
  // All chunks must share their axes, and each is one task anyway.
  requirements.row_major |= is_chunk;
  // A single cell has no memory order, and 2D accumulators rely on slices and columns.
  requirements.row_major |= cell_count(reader.source().shape) <= 1;
  if (is_chunk) requirements.strip_cells = std::numeric_limits<std::int64_t>::max();
  if (reader.slabs() > 1) schema.check_mergeability(Mergeability::slabs, "slab by slab");
  if (cell_count(reader.source().shape) > scan::max_scan_cells / 2) {
    schema.check_mergeability(Mergeability::slabs, "on more than 2e9 cells");
  }
  return reader.config(options, requirements);
}

/// For each label of a strip, the least one with the same final label; empty if all differ.
base::Buffer<scan::RunId> find_representatives(const strips::Strip& strip,
                                               const strips::LabelMap& map) {
  if (map.empty()) return {};
  std::vector<scan::RunId> labels = strip.boundary.regions;
  std::ranges::stable_sort(labels, {}, [&](scan::RunId label) { return map[label]; });
  auto representatives = base::make_singletons<scan::RunId>(map.size());
  for (std::size_t i = 1; i < labels.size(); ++i) {
    if (map[labels[i]] == map[labels[i - 1]]) {
      representatives[labels[i]] = representatives[labels[i - 1]];
    }
  }
  return representatives;
}

}  // namespace

RegionMeasurer::RegionMeasurer(strips::SlabReader& reader, const RegionOptions& options,
                               const Schema& schema, const MeasureRequest& request,
                               bool needs_faces)
    : reader_(&reader),
      schema_(&schema),
      config_(make_config(reader, options, schema, needs_faces, /*is_chunk=*/false)),
      context_(request, config_),
      driver_(reader, config_, schema.needs_end_strip()) {}

RegionMeasurer::RegionMeasurer(strips::SlabReader& reader, const RegionOptions& options,
                               const Schema& schema, const MeasureContext& grid_context,
                               bool is_last_chunk)
    : reader_(&reader),
      schema_(&schema),
      config_(make_config(reader, options, schema, /*needs_faces=*/false, /*is_chunk=*/true)),
      context_(grid_context),
      driver_(reader, config_, is_last_chunk && schema.needs_end_strip()) {}

void RegionMeasurer::sum_strips(const Part& part) {
  context_.check_intensity(reader_->read(part.slab).intensity);
  strip_sums_.clear();
  strip_sums_.resize(part.strips.size());
  // The second of two strips is a closing strip, or else they are too few to keep threads busy.
  const int inner_threads = part.strips.size() <= 2 ? driver_.threads() : 1;
  driver_.for_each_strip(part, [&](std::size_t index) {
    const strips::Strip& strip = part.strips[index];
    base::Buffer<scan::RunId> representatives;
    if (needs_final_labels_ && !strip.boundary.regions.empty()) {
      representatives =
          find_representatives(strip, driver_.make_label_map(part.first_strip + index));
    }
    strip_sums_[index].emplace(strip, StripJob{*schema_, context_, config_}, representatives,
                               inner_threads);
  });
}

void RegionMeasurer::run_first_pass(const PartVisitor& visit) {
  const auto add_boundaries = [&](const Part& part) {
    sum_strips(part);
    for (const auto& sums : strip_sums_) boundary_rows_.append(sums->get_boundary_parts());
  };
  driver_.first_pass([&](const Part& part) {
    if (!needs_final_labels_) add_boundaries(part);
    if (visit) visit(part);
  });
  if (needs_final_labels_) driver_.second_pass(add_boundaries);
  boundary_rows_.reduce_to_roots(driver_.merger());
}

void RegionMeasurer::run_second_pass(const PartVisitor& visit) {
  driver_.second_pass([&](const Part& part) {
    if (reader_->slabs() > 1) sum_strips(part);
    merged_rows_.resize(part.strips.size());
    for (std::size_t index = 0; index < part.strips.size(); ++index) {
      const std::size_t count = part.strips[index].boundary.regions.size();
      merged_rows_[index].resize(count * schema_->get_row_width());
      boundary_rows_.read_rows(driver_.first_node(part.first_strip + index), count,
                               merged_rows_[index].data());
    }
    visit(part);
  });
}

void RegionMeasurer::for_each_block(const Part& part, std::size_t strip_index,
                                    const std::function<void(const RegionBlock&)>& visit) const {
  const strips::Strip& strip = part.strips[strip_index];
  const Slot* merged_row = merged_rows_[strip_index].data();
  auto spanning = strip.boundary.regions.begin();
  RegionBlock block;
  block.first_label = driver_.labels_before(part.first_strip + strip_index) + 1;
  for (std::size_t first = 1; first <= strip.scan.region_count(); first += RegionBlock::capacity) {
    strip_sums_[strip_index]->read_block(first, RegionBlock::capacity, block);
    bool has_empty_region = false;
    for (; spanning != strip.boundary.regions.end() && *spanning < first + block.count;
         ++spanning, merged_row += schema_->get_row_width()) {
      block.set_row(*spanning - first, merged_row);
      has_empty_region |= block.size[*spanning - first] == 0;  // It begins in an earlier strip.
    }
    if (has_empty_region) block.remove_empty_regions();
    visit(block);
    block.first_label += block.count;
    base::check_cancellation_after(first, RegionBlock::capacity);
  }
}

RegionTable RegionMeasurer::make_table(const Part& part) {
  const std::uint64_t labels_before = driver_.labels_before(part.first_strip);
  TableWriter writer(*schema_, context_,
                     driver_.labels_before(part.first_strip + part.strips.size()) - labels_before);
  if (driver_.threads() > 1 && part.strips.size() > 1) writer.allocate_rows();
  driver_.for_each_strip(part, [&](std::size_t index) {
    for_each_block(part, index, [&](const RegionBlock& block) {
      writer.write_block(block, block.first_label - 1 - labels_before);
    });
  });
  if (!driver_.reordered().empty()) writer.permute_rows(driver_.reordered().subspan(1));
  return std::move(writer).finish();
}

void RegionMeasurer::write_tables(const std::function<void(RegionTable)>& take) {
  if (reader_->slabs() > 1 && config_.predicate.groups_by_value) return write_tables_by_value(take);
  run_second_pass([&](const Part& part) { take(make_table(part)); });
}

/// Every region is then a boundary region, so no second pass is needed.
void RegionMeasurer::write_tables_by_value(const std::function<void(RegionTable)>& take) {
  strip_sums_.clear();
  std::vector<BoundaryRows::Node> roots(driver_.count());
  const std::span<const std::int64_t> labels = driver_.reordered();
  for (BoundaryRows::Node node = 0, count = 0; node < driver_.merger().nodes(); ++node) {
    if (driver_.merger().root(node) != node) continue;
    ++count;
    roots[(labels.empty() ? count : labels[count]) - 1] = node;
  }
  const std::size_t width = schema_->get_row_width();
  constexpr std::size_t max_row_count = 1024;
  std::size_t first = 0;
  do {
    const std::size_t count = std::min(max_row_count, roots.size() - first);
    base::Buffer<Slot> rows(count * width);
    for (std::size_t i = 0; i < count; ++i) {
      boundary_rows_.read_rows(roots[first + i], 1, &rows[i * width]);
    }
    TableWriter writer(*schema_, context_, count);
    writer.write_rows(list_rows(rows, width), first + 1);
    take(std::move(writer).finish());
    first += count;
  } while (first < roots.size());
}

base::Buffer<Slot> RegionMeasurer::collect_rows() {
  const std::size_t width = schema_->get_row_width();
  const std::span<const std::int64_t> labels = driver_.reordered();
  base::Buffer<Slot> rows(driver_.count() * width);
  run_second_pass([&](const Part& part) {
    driver_.for_each_strip(part, [&](std::size_t index) {
      for_each_block(part, index, [&](const RegionBlock& block) {
        for (std::size_t i = 0; i < block.count; ++i) {
          const std::uint64_t label = block.first_label + i;
          block.copy_row(i, width, &rows[((labels.empty() ? label : labels[label]) - 1) * width]);
        }
      });
    });
  });
  return rows;
}

MeasureRequest make_request(strips::SlabReader& reader, const RegionOptions& options,
                            const MeasureOptions& extras) {
  if (extras.intensity) {
    throw ArgumentError("intensity", "must come with each slab, not with the options");
  }
  const Slab& slab = reader.read(0);
  strips::check_companions(slab);
  Shape shape = reader.source().shape;
  AnyGridView intensity = slab.intensity;
  if (options.batch_axes.empty()) {
    strips::check_axes(slab.cells);
  } else {
    RegionOptions unmasked = options;
    unmasked.mask = {};
    const strips::Batch batch(shape, unmasked);
    intensity = batch.select(intensity, 0);
    shape = batch.drop_axes(shape);
  }
  extras.spacing.check_shape(shape);
  return {shape.size(), options, extras.spacing, intensity};
}

std::vector<const Slot*> list_rows(std::span<const Slot> slots, std::size_t row_width) {
  std::vector<const Slot*> rows(slots.size() / row_width);
  for (std::size_t index = 0; index < rows.size(); ++index) rows[index] = &slots[index * row_width];
  return rows;
}

}  // namespace gridreach::regions
