#include "regions/sieve/replacement_writer.hpp"

#include <format>

#include "core/base/cell_key.hpp"
#include "core/base/layout.hpp"
#include "core/scan/compare.hpp"
#include "core/strips/run_batches.hpp"
#include "gridreach/error.hpp"

namespace gridreach::regions {
namespace {

/// `cells` begins at the batch's first cell.
template <class T>
void write_runs(const strips::RunBatch batch, const Replacements& replacements, T* const cells) {
  const std::uint8_t* const is_changed = replacements.is_changed.data();
  const std::uint64_t* const keys = replacements.keys.data();
  simd::BlockPositions indices;
  std::size_t count = 0;
#pragma GCC unroll 4
  for (std::int64_t i = 0; i < batch.count; ++i) {
    indices[count] = static_cast<std::uint16_t>(i);
    count += is_changed[batch.labels[i]];
  }
  // Most replaced runs are short: three stores cover them, and only the others need a loop.
  std::size_t long_count = 0;
  const auto write = [&](std::size_t i, const auto& store) {
    store(cells + (batch.begins[i] - batch.cells_begin),
          static_cast<std::size_t>(batch.ends[i] - batch.begins[i]),
          base::from_key<T>(keys[batch.labels[i]]));
  };
  for (const std::uint16_t i : std::span(indices.data(), count)) {
    write(i, [&](T* run, std::size_t length, T value) {
      run[0] = run[length / 2] = run[length - 1] = value;
      indices[long_count] = i;
      long_count += length > 3;
    });
  }
  for (const std::uint16_t i : std::span(indices.data(), long_count)) {
    write(i, [](T* run, std::size_t length, T value) { std::fill_n(run, length, value); });
  }
}

/// Calls `initialize(first, count, cells)` for each block, and then writes its changed runs.
template <class T, class Initialize>
void write_blocks(const strips::Strip& strip, const Replacements& replacements,
                  const AnyGridSpan& out, const Initialize& initialize) {
  base::Buffer<T> buffer(base::is_dense(out) ? 0 : simd::block_cells);
  strips::for_each_run_batch(
      strip.scan, strip.own_begin(), strip.own_end(), [&](const strips::RunBatch& batch) {
        const std::int64_t first = batch.first + batch.cells_begin;
        const std::int64_t count = batch.cells_end - batch.cells_begin;
        const std::int64_t position = first - strip.own_begin();
        T* const cells = buffer.empty() ? static_cast<T*>(out.data) + position : buffer.data();
        initialize(first, count, cells);
        write_runs(batch, replacements, cells);
        if (!buffer.empty()) base::scatter(cells, position, count, out);
      });
}

}  // namespace

Replacements list_replacements(RegionList& regions, const strips::LabelMap& map,
                               scan::RunId label_count) {
  const std::size_t size = label_count + 1UZ;
  Replacements replacements{base::Buffer<std::uint8_t>(size), base::Buffer<std::uint64_t>(size)};
  std::uint8_t* const is_changed = replacements.is_changed.data();
  std::uint64_t* const keys = replacements.keys.data();
  keys[0] = is_changed[0] = 0;
  base::for_each_cancellable(std::views::iota(1UZ, size), [&](std::size_t label) {
    const SizedRegion region = regions[strips::map_label(map, static_cast<scan::RunId>(label))];
    keys[label] = region.key;
    is_changed[label] = region.size > 0;
  });
  return replacements;
}

void check_output_type(const AnyGridSpan& out, DType dtype, const RegionOptions& options) {
  const DType expected = options.value_range ? DType::boolean : dtype;
  if (out.dtype == expected || (options.value_range && out.dtype == DType::uint8)) return;
  throw ArgumentError(
      "out", std::format("must have the type {}; got {}", name_of(expected), name_of(out.dtype)));
}

void write_replacements(const strips::Strip& strip, const scan::ConnectivityPredicate& predicate,
                        bool is_threshold, const Replacements& replacements,
                        const AnyGridSpan& out) {
  const Slab& slab = strip.cut.slab;
  const bool is_dense = base::is_dense(slab.cells);
  const auto get_address = [&](std::int64_t position) -> const void* {
    return static_cast<const std::byte*>(slab.cells.data) + position * size_of(slab.cells.dtype);
  };
  if (!is_threshold) {
    return dispatch(out.dtype, [&]<class T>(T) {
      write_blocks<T>(strip, replacements, out,
                      [&](std::int64_t first, std::int64_t count, T* cells) {
                        const bool is_in_place = is_dense && cells == get_address(first);
                        if (!is_in_place) base::gather(slab.cells, first, count, cells);
                      });
    });
  }
  scan::ConnectivityPredicate range = predicate;
  range.is_inverted = false;
  base::Buffer<std::uint64_t> buffer(simd::block_cells);
  write_blocks<std::uint8_t>(
      strip, replacements, out, [&](std::int64_t first, std::int64_t count, std::uint8_t* cells) {
        if (!is_dense) base::gather(slab.cells, first, count, buffer.data());
        scan::write_range_mask(range, is_dense ? get_address(first) : buffer.data(), count, cells);
        if (!slab.mask) return;
        base::gather(slab.mask, first, count, buffer.data());
        const auto* const is_masked = reinterpret_cast<const std::uint8_t*>(buffer.data());
        for (std::int64_t i = 0; i < count; ++i) cells[i] &= is_masked[i] == 0;
      });
}

}  // namespace gridreach::regions
