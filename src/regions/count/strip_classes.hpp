#pragma once

#include <cstdint>
#include <vector>

#include "regions/sizes.hpp"

namespace gridreach::regions {

struct ClassSum {
  std::uint64_t key = 0, regions = 0, cells = 0;
};

/// What a strip adds to the counts by class. Each of its own cells is in one of the three lists.
struct StripClasses {
  /// One for each region of the strip's boundary.
  std::vector<SizedRegion> open;
  /// The other regions, one by one or summed up. Entries of size 0 are unused.
  base::Buffer<SizedRegion> closed;
  std::vector<ClassSum> sums;
};

/// The strip must not be numbered yet. Its disjoint sets are invalid afterwards.
StripClasses count_strip_classes(strips::Strip& strip,
                                 const scan::ConnectivityPredicate& predicate);

}  // namespace gridreach::regions
