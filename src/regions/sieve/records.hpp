#pragma once

#include <array>
#include <cstdint>

#include "core/base/paged_vector.hpp"
#include "regions/sizes.hpp"
#include "regions/strip_lists.hpp"

/// What the first pass of `sieve` and `fill_holes` records about regions. Their decisions use only
/// these records, so strips, slabs and chunks give the same result.
namespace gridreach::regions {

/// Flags of a region's parts merge by bitwise OR.
namespace region_flag {
/// The region is not kept by `sieve`, or is not a hole.
inline constexpr std::uint8_t rejected = 1;
inline constexpr std::uint8_t seeded = 2;
}  // namespace region_flag

/// An edge of the region adjacency graph.
struct Adjacency {
  scan::RunId a, b;
};

/// The same with the least key on each side, for classes that have several values.
struct KeyedAdjacency {
  scan::RunId a, b;
  std::uint64_t a_key, b_key;
};

/// One item for each step rank, which is the number of axes on which two neighbors differ, less 1.
template <class T>
using ByStepRank = std::array<T, scan::scan_axes>;

/// The records of one strip or chunk, in its own labels.
struct StripRecords {
  /// By label. `flags` may be empty.
  base::Buffer<SizedRegion> regions;
  base::Buffer<std::uint8_t> flags;
  /// With duplicates. At most one of the two kinds is used.
  ByStepRank<base::Buffer<Adjacency>> adjacencies;
  ByStepRank<base::Buffer<KeyedAdjacency>> keyed_adjacencies;
};

/// By final label; entry 0 is unused.
using RegionList = base::PagedVector<SizedRegion>;
using FlagList = base::PagedVector<std::uint8_t>;

/// The records of all strips.
struct GridRecords {
  GridRecords(base::Pager& job_pager, const LabelMapSource& maps)
      : pager(job_pager),
        regions(pager, maps),
        flags(pager, maps),
        adjacencies{{{pager, maps}, {pager, maps}, {pager, maps}}},
        keyed_adjacencies{{{pager, maps}, {pager, maps}, {pager, maps}}} {}

  void add(StripRecords&& strip, bool is_last_slab) {
    regions.add(std::move(strip.regions), is_last_slab);
    flags.add(std::move(strip.flags), is_last_slab);
    for (std::size_t rank = 0; rank < adjacencies.size(); ++rank) {
      adjacencies[rank].add(std::move(strip.adjacencies[rank]), is_last_slab);
      keyed_adjacencies[rank].add(std::move(strip.keyed_adjacencies[rank]), is_last_slab);
    }
  }

  /// Merges the strips' flags into `totals`, which is first extended to `region_count` labels.
  void merge_flags(FlagList& totals, std::uint64_t region_count) {
    totals.grow(region_count + 1, 0);
    for_each_labeled(flags, [&](std::uint64_t label, std::uint8_t part) { totals[label] |= part; });
    flags.clear();
  }

  base::Pager& pager;
  StripLists<SizedRegion> regions;
  StripLists<std::uint8_t> flags;
  ByStepRank<StripLists<Adjacency>> adjacencies;
  ByStepRank<StripLists<KeyedAdjacency>> keyed_adjacencies;
};

}  // namespace gridreach::regions
