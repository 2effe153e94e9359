#include "regions/contacts.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "core/strips/batch.hpp"
#include "core/strips/faces.hpp"
#include "gridreach/stream.hpp"

namespace gridreach {
namespace regions {
namespace {

/// Lists a strip's contacts, possibly with duplicate pairs. A border recurs in every slice that it
/// crosses, so a direct-mapped cache of recent pairs merges most duplicates.
class ContactFinder {
 public:
  explicit ContactFinder(scan::RunId regions)
      : cache_bits_(std::clamp<int>(std::bit_width(regions), 4, 12)), cache_(1UZ << cache_bits_) {
    // A planar graph has at most 3 edges per node. Unused capacity is never paged in.
    contacts_.reserve(4 * std::size_t{regions} + cache_.size());
  }

  void add(std::span<const strips::Faces> found) {
    const std::size_t old_size = contacts_.size();
    contacts_.resize(old_size + found.size());
    StripContact* const first = contacts_.data() + old_size;
    const auto added = static_cast<std::size_t>(
        (mostly_hits_ ? add<true>(found, first) : add<false>(found, first)) - first);
    contacts_.resize(old_size + added);
    mostly_hits_ = added < found.size() / 8;
  }

  base::Buffer<StripContact> finish() {
    for (const CacheEntry& cached : cache_) {
      if (const StripContact rest = cached.unpack(); rest.a != rest.b) contacts_.push_back(rest);
    }
    return std::move(contacts_);
  }

 private:
  /// Written and read in result words, so that store-to-load forwarding succeeds.
  struct CacheEntry {
    std::uint64_t pair, faces;

    [[nodiscard]] StripContact unpack() const {
      return {static_cast<scan::RunId>(pair), static_cast<scan::RunId>(pair >> 32), faces};
    }
  };

  /// Evicted pairs go to `next`. Branching on a hit is faster only if misses are rare.
  template <bool MostlyHits>
  StripContact* add(std::span<const strips::Faces> found, StripContact* next) {
    CacheEntry* const cache = cache_.data();
    const int shift = 64 - cache_bits_;
    for (const strips::Faces& faces : found) {
      const std::uint64_t packed = std::uint64_t{faces.earlier_label} << 32 | faces.label;
      const std::uint64_t pair = std::max(packed, std::rotl(packed, 32));
      CacheEntry& cached = cache[pair * 0x9E3779B97F4A7C15 >> shift];
      const CacheEntry old = cached;
      const std::uint64_t is_new = old.pair != pair;
      cached = {pair, faces.count + (old.faces & (is_new - 1))};
      if (MostlyHits && is_new == 0) continue;
      const StripContact evicted = *next = old.unpack();
      next += is_new & (evicted.a != evicted.b);
    }
    return next;
  }

  int cache_bits_;
  std::vector<CacheEntry> cache_;
  base::Buffer<StripContact> contacts_;
  bool mostly_hits_ = true;
};

base::Buffer<StripContact> find_contacts(const strips::Strip& strip, const scan::Wrap& wrap) {
  ContactFinder finder(strip.scan.region_count());
  const strips::FaceVisitor add = [&](int, std::span<const strips::Faces> found) {
    finder.add(found);
  };
  strips::for_each_face(strip, strips::FaceChoice::unlinked, add);
  strips::for_each_wrapped_face(strip, wrap, add);
  return finder.finish();
}

struct Contact {
  std::uint64_t a, b, faces;
};

/// An exclusive prefix sum, in place. Returns the total.
std::uint64_t convert_counts_to_offsets(base::PagedVector<std::uint64_t>& counts) {
  std::uint64_t total = 0;
  counts.for_each(0, counts.size(),
                  [&](std::uint64_t& count) { total += std::exchange(count, total); });
  return total;
}

/// Two counting sorts, by b and then by a: linear time, and only paged memory.
base::PagedVector<Contact> sort_contacts(StripLists<StripContact>& lists,
                                         strips::TwoPassDriver& driver) {
  base::Pager& pager = driver.pager();
  base::PagedVector<std::uint64_t> a_offsets(pager, driver.count() + 1, 0);
  base::PagedVector<std::uint64_t> b_offsets(pager, driver.count() + 1, 0);
  const auto for_each_contact = [&](const auto& visit) {
    for_each_pair(lists, [&](std::uint64_t a, std::uint64_t b, const StripContact& contact) {
      const std::uint64_t lower = std::min(a, b);
      visit(Contact{lower, lower ^ a ^ b, contact.faces});
    });
  };
  for_each_contact([&](const Contact& contact) {
    ++a_offsets[contact.a];
    ++b_offsets[contact.b];
  });
  convert_counts_to_offsets(a_offsets);
  const std::uint64_t total = convert_counts_to_offsets(b_offsets);
  base::PagedVector<Contact> by_b(pager), by_a(pager);
  by_b.grow(total);
  for_each_contact([&](const Contact& contact) { by_b[b_offsets[contact.b]++] = contact; });
  lists.clear();
  by_a.grow(total);
  by_b.for_each(0, total, [&](const Contact& contact) { by_a[a_offsets[contact.a]++] = contact; });
  return by_a;
}

void emit_tables(base::PagedVector<Contact>& sorted, std::size_t max_rows,
                 const std::function<void(ContactTable)>& take) {
  ContactTable part;
  std::size_t rows = 0;
  const auto resize = [&](std::size_t size) {
    base::resize_with_huge_pages(part.a, size);
    base::resize_with_huge_pages(part.b, size);
    base::resize_with_huge_pages(part.faces, size);
  };
  resize(std::min<std::uint64_t>(sorted.size(), max_rows));
  Contact current{0, 0, 0};
  sorted.for_each(0, sorted.size(), [&](const Contact& contact) {
    const bool is_repeat = ((contact.a ^ current.a) | (contact.b ^ current.b)) == 0;
    if (rows == max_rows && !is_repeat) {
      take(std::exchange(part, {}));
      resize(max_rows);
      rows = 0;
    }
    current = {contact.a, contact.b, contact.faces + current.faces * is_repeat};
    rows += !is_repeat;
    part.a[rows - 1] = current.a;
    part.b[rows - 1] = current.b;
    part.faces[rows - 1] = static_cast<std::int64_t>(current.faces);
  });
  resize(rows);
  take(std::move(part));
}

}  // namespace

void ContactCollector::add(const strips::TwoPassDriver::Part& part) {
  std::vector<base::Buffer<StripContact>> lists(part.strips.size());
  driver_->for_each_strip(part, [&](std::size_t index) {
    lists[index] = find_contacts(part.strips[index], config_->wrap);
  });
  for (auto& list : lists) contacts_.add(std::move(list), driver_->is_last(part));
}

void ContactCollector::finish(std::size_t max_rows, const std::function<void(ContactTable)>& take) {
  base::PagedVector<Contact> sorted = sort_contacts(contacts_, *driver_);
  emit_tables(sorted, max_rows, take);
}

namespace {

/// Returns the number of regions.
std::uint64_t list_contacts(const SlabSource& source, const std::function<void(ContactTable)>& take,
                            const RegionOptions& options) {
  strips::SlabReader reader(source);
  const strips::ScanConfig config =
      strips::make_two_pass_config(reader, options, /*keep_faces=*/true);
  strips::TwoPassDriver driver(reader, config);
  ContactCollector collector(driver, config);
  driver.first_pass([&](const strips::TwoPassDriver::Part& part) { collector.add(part); });
  constexpr std::size_t streamed_rows = 1 << 14;
  collector.finish(reader.slabs() > 1 ? streamed_rows : std::numeric_limits<std::size_t>::max(),
                   take);
  return driver.count();
}

void list_batch_contacts(const SlabSource& source, const std::function<void(ContactTable)>& take,
                         const RegionOptions& options) {
  std::uint64_t label_offset = 0;
  strips::for_each_batch_slab(
      source, options, [&](std::int64_t first, const Slab& slab, const strips::Batch& batch) {
        std::vector<ContactTable> tables(batch.size());
        std::vector<std::uint64_t> counts(batch.size());
        batch.for_each([&](std::int64_t item, const RegionOptions& item_options) {
          const strips::InMemoryJob job(batch.select(slab.cells, item), item_options);
          counts[item] = list_contacts(
              job.source, [&](ContactTable table) { tables[item] = std::move(table); },
              job.options);
        });
        ContactTable result;
        result.batch.resize(batch.axes().size());
        for (std::int64_t item = 0; item < batch.size(); label_offset += counts[item++]) {
          const ContactTable table = std::move(tables[item]);
          for (const std::uint64_t label : table.a) result.a.push_back(label + label_offset);
          for (const std::uint64_t label : table.b) result.b.push_back(label + label_offset);
          result.faces.append_range(table.faces);
          Extents indices = batch.get_indices(item);
          indices[0] += first;
          for (int i = 0; i < indices.size(); ++i)
            result.batch[i].resize(result.a.size(), indices[i]);
        }
        take(std::move(result));
      });
}

}  // namespace
}  // namespace regions

void contacts(const SlabSource& source, const std::function<void(ContactTable)>& take,
              const RegionOptions& options) {
  if (!options.batch_axes.empty()) return regions::list_batch_contacts(source, take, options);
  regions::list_contacts(source, take, options);
}

ContactTable contacts(const AnyGridView& grid, const RegionOptions& options) {
  const strips::InMemoryJob job(grid, options);
  ContactTable result;
  contacts(job.source, [&](ContactTable table) { result = std::move(table); }, job.options);
  return result;
}

}  // namespace gridreach
