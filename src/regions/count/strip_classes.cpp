#include "regions/count/strip_classes.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "regions/run_values.hpp"

namespace gridreach::regions {
namespace {

StripClasses count_by_label(strips::Strip& strip, const scan::ConnectivityPredicate& predicate) {
  strip.number();
  StripClasses classes{.closed = size_regions(strip, predicate)};
  for (const scan::RunId label : strip.boundary.regions) {
    classes.open.push_back(std::exchange(classes.closed[label], {}));
  }
  return classes;
}

using ByteClasses = std::array<std::uint64_t, 256>;

ByteClasses make_byte_classes(const scan::ConnectivityPredicate& predicate) {
  ByteClasses keys;
  for (std::size_t byte = 0; byte < keys.size(); ++byte) {
    keys[byte] = predicate.get_class_key(predicate.dtype == DType::int8
                                             ? base::to_key(static_cast<std::int8_t>(byte))
                                             : base::to_key(static_cast<std::uint8_t>(byte)));
  }
  return keys;
}

const std::uint8_t* get_batch_bytes(const strips::Strip& strip, const strips::RunBatch& batch) {
  return static_cast<const std::uint8_t*>(strip.cut.slab.cells.data) + batch.first;
}

/// The regions on the boundary, with their keys but no cells.
std::vector<SizedRegion> find_boundary_classes(const strips::Strip& strip,
                                               const ByteClasses& keys) {
  std::vector<SizedRegion> regions(strip.boundary.regions.size());
  const auto read_slice = [&](const base::Buffer<scan::RunId>& indices, std::int64_t begin) {
    if (indices.empty()) return;
    const scan::RunId* index = indices.data();
    strips::for_each_run_batch(
        strip.scan, begin, begin + strip.scan.slice_cells(), [&](const strips::RunBatch batch) {
          const std::uint8_t* const bytes = get_batch_bytes(strip, batch);
          for (std::int64_t i = batch.continues ? 1 : 0; i < batch.count; ++i) {
            regions[*index++].key = keys[bytes[batch.begins[i]]];
          }
        });
  };
  read_slice(strip.boundary.first, 0);
  read_slice(strip.boundary.last, strip.scan.cells() - strip.scan.slice_cells());
  return regions;
}

/// With few possible values, each run adds straight to its value's counter, and a root run adds a
/// region. That needs no labels and no list of regions.
StripClasses count_by_byte(strips::Strip& strip, const scan::ConnectivityPredicate& predicate) {
  const ByteClasses keys = make_byte_classes(predicate);
  StripClasses classes{.open = find_boundary_classes(strip, keys)};
  const scan::Runs& runs = strip.scan.runs();
  // These are counted once they are finished, so here they must not look like roots.
  for (const scan::RunId root : strip.boundary.regions) runs.sets[root] = ~root;

  // Each counter holds regions in its high 32 bits and cells in its low 32 bits. Consecutive runs
  // use different lanes, which breaks the dependency chain through memory.
  constexpr std::int64_t lane_count = 4;
  std::array<std::array<std::uint64_t, lane_count>, 256> counters{};
  strips::for_each_run_batch(
      strip.scan, strip.own_begin(), strip.own_end(), [&](const strips::RunBatch batch) {
        const std::int64_t first_run = batch.labels - runs.sets;
        const std::uint8_t* const bytes = get_batch_bytes(strip, batch);
        const auto add = [&](std::int64_t i, std::int64_t lane, bool may_be_root) {
          const std::uint64_t is_root = may_be_root && batch.labels[i] == first_run + i;
          counters[bytes[batch.begins[i]]][lane] +=
              (is_root << 32) + batch.ends[i] - batch.begins[i];
        };
        std::int64_t i = 0;
        if (batch.continues) add(i++, 0, false);
        for (; i + lane_count <= batch.count; i += lane_count) {
          for (std::int64_t lane = 0; lane < lane_count; ++lane) add(i + lane, lane, true);
        }
        for (; i < batch.count; ++i) add(i, 0, true);
      });
  for (std::size_t byte = 0; byte < counters.size(); ++byte) {
    const std::uint64_t packed = std::reduce(counters[byte].begin(), counters[byte].end());
    if (packed == 0) continue;
    classes.sums.push_back({keys[byte], packed >> 32, packed & ~0U});
  }
  return classes;
}

}  // namespace

StripClasses count_strip_classes(strips::Strip& strip,
                                 const scan::ConnectivityPredicate& predicate) {
  const bool has_byte_classes =
      size_of(predicate.dtype) == 1 && predicate.is_transitive() && !predicate.groups_by_value;
  return has_byte_classes && base::is_dense(strip.cut.slab.cells)
             ? count_by_byte(strip, predicate)
             : count_by_label(strip, predicate);
}

}  // namespace gridreach::regions
