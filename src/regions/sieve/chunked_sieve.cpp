#include "gridreach/chunks.hpp"

#include <cstring>
#include <limits>

#include "core/base/disjoint_sets.hpp"
#include "core/scan/row_cursor.hpp"
#include "core/strips/run_batches.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"
#include "regions/output.hpp"
#include "regions/sieve/flags.hpp"
#include "regions/sieve/replacement_rule.hpp"
#include "regions/sieve/replacement_writer.hpp"

/// A chunk with its halo is scanned as one strip. Its last layer on an axis has the same cells as
/// the next chunk's halo, so comparing the labels of the two gives the boundary equivalences.
namespace gridreach {
namespace regions {
namespace {

/// Run-length encoded labels of a layer.
struct LabelRun {
  scan::RunId label, length;
};

struct ChunkRecord {
  /// Calls `visit` with each list, in the order of serialization.
  void for_each_list(const auto& visit) {
    visit(strip.regions);
    visit(strip.flags);
    visit(first_cells);
    for (int i = 0; i < scan::scan_axes; ++i) {
      visit(strip.adjacencies[i]);
      visit(strip.keyed_adjacencies[i]);
      visit(halo_layers[i]);
      visit(last_layers[i]);
    }
  }

  StripRecords strip;
  /// By label: the least row-major grid position of a cell outside the halo.
  base::Buffer<std::uint64_t> first_cells;
  /// By scan axis. Empty where the chunk has no neighbor.
  std::array<base::Buffer<LabelRun>, scan::scan_axes> halo_layers, last_layers;
};

template <class T>
void serialize_list(const base::Buffer<T>& list, std::vector<std::byte>& bytes) {
  const std::uint64_t size = list.size();
  bytes.append_range(std::as_bytes(std::span(&size, 1)));
  bytes.append_range(std::as_bytes(std::span(list)));
}

/// Advances `bytes`.
template <class T>
void deserialize_list(std::span<const std::byte>& bytes, base::Buffer<T>& list) {
  const auto read = [&](void* destination, std::size_t size) {
    if (size > bytes.size()) throw ArgumentError("records", "a record is truncated");
    std::copy_n(bytes.data(), size, static_cast<std::byte*>(destination));
    bytes = bytes.subspan(size);
  };
  std::uint64_t size = 0;
  read(&size, sizeof size);
  list.resize(std::min<std::uint64_t>(size, bytes.size()));
  read(list.data(), list.size() * sizeof(T));
}

/// The rule and the configuration of the whole grid.
struct ChunkedGrid {
  explicit ChunkedGrid(const ChunkedSieveJob& job)
      : rule(std::visit(
            [&](const auto& it) { return make_rule(it, job.shape, job.dtype, job.options); },
            job.rule)),
        config(make_config(job.shape, job.dtype, job.options)) {
    const auto* criteria = std::get_if<SieveOptions>(&job.rule);
    if (criteria != nullptr && !criteria->where.empty()) {
      throw ArgumentError("where",
                          "is not supported for chunks; pass a mask of the rejected regions");
    }
  }

  [[nodiscard]] strips::ScanConfig make_config(const Shape& shape, DType dtype,
                                               const RegionOptions& options) const {
    strips::check_axes({nullptr, dtype, shape});
    return {shape, dtype, strips::AxisPermutation::row_major(shape.size()), options,
            rule->get_requirements()};
  }

  std::unique_ptr<ReplacementRule> rule;
  strips::ScanConfig config;
};

RegionOptions remove_wrap(RegionOptions options) {
  options.wrap.clear();
  return options;
}

/// A chunk with its halo, scanned and numbered.
struct ScannedChunk {
  ScannedChunk(const ChunkedSieveJob& job, const ChunkedGrid& grid, const SieveChunk& chunk)
      : config(grid.make_config(chunk.cells.shape, job.dtype, remove_wrap(job.options))) {
    if (chunk.cells.dtype != job.dtype || chunk.cells.shape.size() != job.shape.size() ||
        chunk.origin.size() != job.shape.size() ||
        cell_count(chunk.cells.shape) > scan::max_scan_cells) {
      throw ArgumentError("chunk", "must have the grid's type and axes, and at most 4e9 cells");
    }
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      const int grid_axis = config.permutation.axes[axis];
      if (grid_axis == strips::AxisPermutation::added) continue;
      halo[axis] = chunk.origin[grid_axis] > 0 || grid.config.wrap[axis] ? 1 : 0;
      origin[axis] = chunk.origin[grid_axis] - halo[axis];
      if (chunk.origin[grid_axis] < 0 || config.shape[axis] <= halo[axis] ||
          origin[axis] + config.shape[axis] > grid.config.shape[axis]) {
        throw ArgumentError("chunk", "must be nonempty and lie within the grid");
      }
    }
    check_mask(job.options.mask, chunk.cells.shape);
    strip.cut = {{config.permutation.permute_axes(chunk.cells),
                  config.permutation.permute_axes(job.options.mask)}};
    strip.scan_cells(config);
    strip.number();
  }

  strips::ScanConfig config;
  /// On the scan's axes: the halo's thickness, and the grid index of its first cell.
  Extents halo{0, 0, 0}, origin{0, 0, 0};
  strips::Strip strip;
};

/// Replaces the sizes with those outside the halo, and finds the first cells.
void measure_own_cells(const ScannedChunk& chunk, const Strides& position_steps,
                       ChunkRecord& record) {
  for (SizedRegion& region : record.strip.regions) region.size = 0;
  record.first_cells.assign(record.strip.regions.size(), std::numeric_limits<std::uint64_t>::max());
  const scan::Scan& scan = chunk.strip.scan;
  scan::RowCursor cursor(scan.shape());
  strips::for_each_run_batch(scan, 0, scan.cells(), [&](const strips::RunBatch& batch) {
    for (std::int64_t i = 0; i < batch.count; ++i) {
      cursor.seek(batch.first + batch.begins[i]);
      const std::int64_t offset = batch.first - cursor.row_start;
      const std::int64_t begin = std::max(offset + batch.begins[i], chunk.halo[scan::column_axis]);
      const std::int64_t length = offset + batch.ends[i] - begin;
      if (cursor.slice < chunk.halo[scan::slice_axis] || cursor.row < chunk.halo[scan::row_axis] ||
          length == 0)
        continue;
      std::int64_t& size = record.strip.regions[batch.labels[i]].size;
      if (std::exchange(size, size + length) > 0) continue;
      const Extents index{cursor.slice, cursor.row, begin};
      std::uint64_t& position = record.first_cells[batch.labels[i]] = 0;
      for (int axis = 0; axis < scan::scan_axes; ++axis) {
        position += (chunk.origin[axis] + index[axis]) * position_steps[axis];
      }
    }
  });
}

base::Buffer<LabelRun> encode_layer(const scan::Scan& scan, int axis, std::int64_t index) {
  base::Buffer<LabelRun> runs;
  const std::int64_t step = row_major(scan.shape())[axis];
  for (std::int64_t start = index * step; start < scan.cells();
       start += step * scan.shape()[axis]) {
    for (std::int64_t cell = start; cell < start + step; ++cell) {
      const scan::RunId label = scan.runs().label_at(cell);
      if (runs.empty() || runs.back().label != label) runs.push_back({label, 0});
      ++runs.back().length;
    }
  }
  return runs;
}

/// Calls `visit(a, b)` with the labels that two encodings of one layer have for the same cells.
void for_each_overlap(base::Buffer<LabelRun> a_runs, base::Buffer<LabelRun> b_runs,
                      const auto& visit) {
  auto a = a_runs.begin(), b = b_runs.begin();
  while (a != a_runs.end() && b != b_runs.end()) {
    if (a->label != 0 && b->label != 0) visit(a->label, b->label);
    const scan::RunId length = std::min(a->length, b->length);
    a->length -= length;
    b->length -= length;
    if (a->length == 0) ++a;
    if (b->length == 0) ++b;
  }
  if (a != a_runs.end() || b != b_runs.end()) {
    throw ArgumentError("records", "neighboring chunks have layers of different sizes");
  }
}

/// Returns the final label of each node, in the order of `label`, and sets `region_count`. The
/// nodes of chunk i are its labels plus `offsets[i]`.
base::Buffer<std::uint64_t> label_nodes(std::vector<ChunkRecord>& records,
                                        std::span<const std::uint64_t> offsets,
                                        const Shape& chunk_counts, bool groups_by_value,
                                        std::uint64_t& region_count) {
  auto parents = base::make_singletons<std::uint64_t>(offsets.back());
  base::Buffer<std::uint64_t> order_keys;
  const Strides steps = row_major(chunk_counts);
  for (std::int64_t chunk = 0; chunk < std::ssize(records); ++chunk) {
    ChunkRecord& record = records[chunk];
    if (groups_by_value) {
      order_keys.append_range(record.strip.regions | std::views::transform(&SizedRegion::key));
      continue;
    }
    order_keys.append_range(record.first_cells);
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      const bool is_first = chunk / steps[axis] % chunk_counts[axis] == 0;
      const std::int64_t previous = chunk + steps[axis] * (is_first ? chunk_counts[axis] - 1 : -1);
      for_each_overlap(std::move(record.halo_layers[axis]),
                       std::move(records[previous].last_layers[axis]),
                       [&](scan::RunId a, scan::RunId b) {
                         base::unite(parents.data(), offsets[chunk] + a, offsets[previous] + b);
                       });
    }
  }

  // Roots with equal keys get one label, which joins the regions of a value.
  base::Buffer<std::uint64_t> roots;
  for (std::size_t chunk = 0; chunk < records.size(); ++chunk) {
    for (std::uint64_t node = offsets[chunk] + 1; node < offsets[chunk + 1]; ++node) {
      const std::uint64_t root = parents[node] = parents[parents[node]];
      order_keys[root] = std::min(order_keys[root], order_keys[node]);
      if (root == node) roots.push_back(node);
    }
  }
  std::ranges::sort(roots, {}, [&](std::uint64_t root) { return order_keys[root]; });
  base::Buffer<std::uint64_t> labels(parents.size(), 0);
  region_count = 0;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    region_count += i == 0 || order_keys[roots[i]] != order_keys[roots[i - 1]];
    labels[roots[i]] = region_count;
  }
  for (std::uint64_t node = 0; node < labels.size(); ++node) labels[node] = labels[parents[node]];
  return labels;
}

}  // namespace
}  // namespace regions

std::vector<std::byte> record_chunk(const ChunkedSieveJob& job, const SieveChunk& chunk) {
  using namespace regions;
  const base::CancellationScope cancellation(&job.options.checkpoint);
  const ChunkedGrid grid(job);
  const ScannedChunk scanned(job, grid, chunk);
  const strips::Strip& strip = scanned.strip;
  ChunkRecord record;
  record.strip.regions = size_regions(strip, scanned.config.predicate);
  measure_own_cells(scanned, grid.config.position_steps, record);

  const auto flag_mask = [&](const AnyGridView& mask, std::string_view name, std::uint8_t flag) {
    check_mask(mask, chunk.cells.shape, name);
    if (mask)
      flag_masked_regions(strip, scanned.config.permutation.permute_axes(mask), flag, record.strip);
  };
  flag_mask(chunk.rejected, "rejected", region_flag::rejected);
  if (const auto* criteria = std::get_if<SieveOptions>(&job.rule);
      criteria != nullptr && criteria->seeds) {
    flag_mask(criteria->seeds->mask, "seeds", region_flag::seeded);
    flag_seeded_regions(strip, scanned.origin, grid.config, criteria->seeds->points, record.strip);
  }
  if (grid.rule->rejects_edge_regions())
    flag_edge_regions(strip, scanned.origin, grid.config, record.strip);
  grid.rule->record(strip, scanned.config, record.strip);

  for (int axis = 0; axis < scan::scan_axes && !grid.config.predicate.groups_by_value; ++axis) {
    const std::int64_t length = strip.scan.shape()[axis];
    if (scanned.halo[axis] > 0) record.halo_layers[axis] = encode_layer(strip.scan, axis, 0);
    if (grid.config.wrap[axis] || scanned.origin[axis] + length < grid.config.shape[axis]) {
      record.last_layers[axis] = encode_layer(strip.scan, axis, length - 1);
    }
  }
  std::vector<std::byte> bytes;
  record.for_each_list([&](const auto& list) { serialize_list(list, bytes); });
  return bytes;
}

std::vector<std::vector<std::byte>> merge_chunk_records(
    const ChunkedSieveJob& job, std::span<const std::span<const std::byte>> records,
    const Shape& chunk_counts) {
  using namespace regions;
  const base::CancellationScope cancellation(&job.options.checkpoint);
  const ChunkedGrid grid(job);
  if (chunk_counts.size() != job.shape.size() || cell_count(chunk_counts) != std::ssize(records)) {
    throw ArgumentError("chunk_counts",
                        "must have the grid's axes, and the record count as product");
  }
  std::vector<ChunkRecord> chunks(records.size());
  std::vector<std::uint64_t> offsets{0};
  for (auto [bytes, chunk] : std::views::zip(records, chunks)) {
    std::span rest = bytes;
    chunk.for_each_list([&](auto& list) { deserialize_list(rest, list); });
    offsets.push_back(offsets.back() + chunk.first_cells.size());
  }
  std::uint64_t region_count = 0;
  const base::Buffer<std::uint64_t> labels = label_nodes(
      chunks, offsets,
      grid.config.permutation.permute_axes(AnyGridView(nullptr, job.dtype, chunk_counts)).shape,
      grid.config.predicate.groups_by_value, region_count);
  const LabelMapSource make_label_map = [&](std::size_t chunk) {
    return strips::LabelMap(labels.data() + offsets[chunk], labels.data() + offsets[chunk + 1]);
  };

  base::Pager pager(nullptr);
  GridRecords all_records(pager, make_label_map);
  for (ChunkRecord& chunk : chunks) all_records.add(std::move(chunk.strip), /*is_last_slab=*/true);
  FlagList flags(pager);
  all_records.merge_flags(flags, region_count);
  RegionList decisions = grid.rule->decide(all_records, flags, grid.config);

  std::vector<std::vector<std::byte>> tables(chunks.size());
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    const strips::LabelMap map = make_label_map(chunk);
    const Replacements replacements =
        list_replacements(decisions, map, static_cast<scan::RunId>(map.size() - 1));
    serialize_list(replacements.is_changed, tables[chunk]);
    serialize_list(replacements.keys, tables[chunk]);
  }
  return tables;
}

void write_chunk(const ChunkedSieveJob& job, const SieveChunk& chunk,
                 std::span<const std::byte> table, const AnyGridSpan& out) {
  using namespace regions;
  const base::CancellationScope cancellation(&job.options.checkpoint);
  check_output({chunk.cells, job.options.mask}, out, /*allows_in_place=*/true);
  check_output_type(out, job.dtype, job.options);
  const ScannedChunk scanned(job, ChunkedGrid(job), chunk);
  Replacements replacements;
  deserialize_list(table, replacements.is_changed);
  deserialize_list(table, replacements.keys);
  if (replacements.keys.size() != scanned.strip.scan.region_count() + 1UZ) {
    throw std::runtime_error("grid: a chunk was different when it was read again");
  }
  write_replacements(scanned.strip, scanned.config.predicate, job.options.value_range.has_value(),
                     replacements, scanned.config.permutation.permute_axes(out));
}

}  // namespace gridreach
