#include <algorithm>
#include <array>
#include <mutex>

#include "core/base/cell_key.hpp"
#include "core/strips/batch.hpp"
#include "core/strips/boundary_merge.hpp"
#include "core/strips/single_pass_driver.hpp"
#include "core/strips/slab_reader.hpp"
#include "gridreach/stream.hpp"
#include "regions/count/strip_classes.hpp"
#include "regions/paged_sort.hpp"

namespace gridreach {
namespace regions {
namespace {

/// Sums by key. A direct-mapped cache serves few classes; evicted entries go to a paged list, which
/// is sorted and combined whenever its length has doubled.
class ClassTally {
 public:
  explicit ClassTally(Scratch* scratch) : pager_(scratch) {}

  void add(const ClassSum& sum) {
    ClassSum& entry = cache_[hash_key(sum.key, cache_bits)];
    if (entry.key != sum.key) [[unlikely]]
      evict(std::exchange(entry, {sum.key, 0, 0}));
    entry.regions += sum.regions;
    entry.cells += sum.cells;
  }

  void add_region(const SizedRegion& region) {
    add({region.key, 1, static_cast<std::uint64_t>(region.size)});
  }

  void finish(DType dtype, const std::function<void(const ClassCountPart&)>& take) {
    for (const ClassSum& entry : cache_) evict(entry);
    combine();
    ClassCountPart part{.class_count = sums_.size()};
    sums_.for_each(0, sums_.size(), [&](const ClassSum& sum) { part.region_count += sum.regions; });
    constexpr std::uint64_t max_part_size = 4096;
    std::vector<ClassCount> classes;
    do {
      classes.clear();
      const std::uint64_t end = std::min(part.first_index + max_part_size, sums_.size());
      sums_.for_each(part.first_index, end, [&](const ClassSum& sum) {
        const Value value =
            dispatch(dtype, [&]<class T>(T) { return Value(base::from_key<T>(sum.key)); });
        classes.push_back({value, sum.regions, sum.cells});
      });
      part.classes = classes;
      take(part);
      part.first_index = end;
    } while (part.first_index < sums_.size());
  }

 private:
  static constexpr int cache_bits = 10;

  void evict(const ClassSum& entry) {
    if (entry.regions > 0 || entry.cells > 0) sums_.push_back(entry);
    if (sums_.size() > 2 * combined_size_ + cache_.size()) combine();
  }

  void combine() {
    sort_paged(sums_, pager_, [](const ClassSum& a, const ClassSum& b) { return a.key < b.key; });
    combined_size_ = 0;
    sums_.for_each(0, sums_.size(), [&](const ClassSum entry) {
      if (combined_size_ > 0 && sums_[combined_size_ - 1].key == entry.key) {
        sums_[combined_size_ - 1].regions += entry.regions;
        sums_[combined_size_ - 1].cells += entry.cells;
      } else {
        sums_[combined_size_++] = entry;
      }
    });
    sums_.shrink(combined_size_);
  }

  std::array<ClassSum, 1 << cache_bits> cache_;
  base::Pager pager_;
  base::PagedVector<ClassSum> sums_{pager_};
  std::uint64_t combined_size_ = 0;
};

/// The regions that a later strip may still join, one for each node of the boundary merger.
class OpenRegions {
 public:
  /// Takes the regions on the next strip's boundary, and counts those that this finishes.
  void advance(const strips::StripCut& cut, const strips::Boundary& boundary,
               std::span<const SizedRegion> parts, ClassTally& tally) {
    merger_.append(cut, boundary);
    open_.append_range(parts);
    const base::Buffer<strips::BoundaryMerger::Node> roots = merger_.all_roots();
    const std::vector<strips::BoundaryMerger::Node> new_nodes = merger_.forget_finished();
    base::Buffer<strips::BoundaryMerger::Node> distinct_roots(roots.size());
    std::size_t count = 0;
    for (strips::BoundaryMerger::Node node = 0; node < roots.size(); ++node) {
      const SizedRegion part = std::exchange(open_[node], {});
      open_[roots[node]].add(part);
      distinct_roots[count] = node;
      count += roots[node] == node;
    }
    for (const strips::BoundaryMerger::Node root : std::span(distinct_roots.data(), count)) {
      if (new_nodes[root] == strips::BoundaryMerger::finished) {
        tally.add_region(open_[root]);
      } else {
        open_[new_nodes[root]] = open_[root];
      }
    }
    open_.resize(merger_.nodes());
  }

 private:
  base::Pager pager_{nullptr};
  strips::BoundaryMerger merger_{pager_};
  std::vector<SizedRegion> open_;
};

void tally_classes(const SlabSource& source, const RegionOptions& options, ClassTally& tally,
                   std::mutex& tally_mutex) {
  strips::SlabReader reader(source);
  const strips::ScanConfig config = reader.config(options);
  strips::SinglePassDriver driver(config, false);
  OpenRegions open;
  const strips::SinglePassDriver::Work count_strip = [&](strips::Strip& strip) {
    StripClasses classes = count_strip_classes(strip, config.predicate);
    return [&, found = std::move(classes), cut = strip.cut, boundary = std::move(strip.boundary)] {
      const std::scoped_lock lock(tally_mutex);
      open.advance(cut, boundary, found.open, tally);
      for (const SizedRegion& region : found.closed) {
        if (region.size > 0) tally.add_region(region);
      }
      for (const ClassSum& sum : found.sums) tally.add(sum);
    };
  };
  for (std::int64_t slab = 0; slab < reader.slabs(); ++slab) {
    driver.push(reader.read(slab), slab + 1 == reader.slabs(), count_strip);
  }
}

}  // namespace
}  // namespace regions

void count_by_class(const SlabSource& source,
                    const std::function<void(const ClassCountPart&)>& take,
                    const RegionOptions& options) {
  regions::ClassTally tally(source.scratch);
  std::mutex mutex;
  const auto tally_batch = [&](std::int64_t, const Slab& slab, const strips::Batch& batch) {
    batch.for_each([&](std::int64_t item, const RegionOptions& item_options) {
      const strips::InMemoryJob job(batch.select(slab.cells, item), item_options);
      regions::tally_classes(job.source, job.options, tally, mutex);
    });
  };
  if (options.batch_axes.empty()) {
    regions::tally_classes(source, options, tally, mutex);
  } else {
    strips::for_each_batch_slab(source, options, tally_batch);
  }
  tally.finish(options.value_range ? DType::boolean : source.dtype, take);
}

std::vector<ClassCount> count_by_class(const SlabSource& source, const RegionOptions& options) {
  std::vector<ClassCount> classes;
  const auto append = [&](const ClassCountPart& part) {
    classes.reserve(part.class_count);
    classes.append_range(part.classes);
  };
  count_by_class(source, append, options);
  return classes;
}

std::vector<ClassCount> count_by_class(const AnyGridView& grid, const RegionOptions& options) {
  const strips::InMemoryJob job(grid, options);
  return count_by_class(job.source, job.options);
}

}  // namespace gridreach
