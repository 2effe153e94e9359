#include <atomic>

#include "core/strips/batch.hpp"
#include "core/strips/boundary_merge.hpp"
#include "core/strips/single_pass_driver.hpp"
#include "core/strips/slab_reader.hpp"
#include "gridreach/stream.hpp"

namespace gridreach {
namespace {

std::uint64_t count_batches(const SlabSource& source, const RegionOptions& options) {
  std::atomic<std::uint64_t> total = 0;
  strips::for_each_batch_slab(
      source, options, [&](std::int64_t, const Slab& slab, const strips::Batch& batch) {
        batch.for_each([&](std::int64_t item, const RegionOptions& item_options) {
          total += count(batch.select(slab.cells, item), item_options);
        });
      });
  return total;
}

}  // namespace

std::uint64_t count(const SlabSource& source, const RegionOptions& options) {
  if (!options.batch_axes.empty()) return count_batches(source, options);
  strips::SlabReader reader(source);
  const strips::ScanConfig config = reader.config(options);
  base::Pager pager(nullptr);
  strips::BoundaryMerger merger(pager);
  strips::SinglePassDriver driver(config, false);
  std::uint64_t in_strips = 0;
  const strips::SinglePassDriver::Work count_strip = [&](strips::Strip& strip) {
    return [&, regions = strip.scan.region_count(), cut = strip.cut,
            boundary = std::move(strip.boundary)] {
      in_strips += regions;
      merger.append(cut, boundary);
      merger.forget_finished();
    };
  };
  for (std::int64_t slab = 0; slab < reader.slabs(); ++slab) {
    driver.push(reader.read(slab), slab + 1 == reader.slabs(), count_strip);
  }
  return in_strips - merger.joins();
}

std::uint64_t count(const AnyGridView& grid, const RegionOptions& options) {
  const strips::InMemoryJob job(grid, options);
  return count(job.source, job.options);
}

}  // namespace gridreach
