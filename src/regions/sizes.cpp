#include "regions/sizes.hpp"

#include "regions/run_values.hpp"

namespace gridreach::regions {

base::Buffer<SizedRegion> size_regions(const strips::Strip& strip,
                                       const scan::ConnectivityPredicate& predicate) {
  const AnyGridView& cells = strip.cut.slab.cells;
  base::Buffer<SizedRegion> regions(strip.scan.region_count() + 1UZ);
  SizedRegion* const by_label = regions.data();
  strips::for_each_run_batch(
      strip.scan, strip.own_begin(), strip.own_end(), [&](const strips::RunBatch batch) {
        if (!predicate.is_transitive()) {
          lower_keys(cells, batch, [&](scan::RunId label) -> auto& { return by_label[label].key; });
        }
        const bool stores_position = predicate.is_transitive();
#pragma GCC unroll 4
        for (std::int64_t i = 0; i < batch.count; ++i) {
          SizedRegion& region = by_label[batch.labels[i]];
          region.size += batch.ends[i] - batch.begins[i];
          if (stores_position)
            region.key = static_cast<std::uint64_t>(batch.first + batch.begins[i]);
        }
      });
  if (!predicate.is_transitive()) return regions;
  // So far each key is the position of one of the region's cells.
  with_classes(cells, predicate, [&](const auto& class_at) {
    for (SizedRegion& region : regions) {
      if (region.size > 0) region.key = class_at(region.key);
    }
  });
  return regions;
}

}  // namespace gridreach::regions
