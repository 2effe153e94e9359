#pragma once

#include "regions/sieve/records.hpp"

namespace gridreach::regions {

/// The new value of each of a strip's labels.
struct Replacements {
  base::Buffer<std::uint8_t> is_changed;
  base::Buffer<std::uint64_t> keys;
};

/// Looks up labels 1 to `label_count` of a strip in the result of `ReplacementRule::decide`.
Replacements list_replacements(RegionList& regions, const strips::LabelMap& map,
                               scan::RunId label_count);

/// Throws unless `out` can take the result for a grid of type `dtype`.
void check_output_type(const AnyGridSpan& out, DType dtype, const RegionOptions& options);

/// Writes the strip's own cells, with replacements, to `out`, which covers them on the scan's axes.
/// With `is_threshold`, it writes the mask of a value range instead of the cells.
void write_replacements(const strips::Strip& strip, const scan::ConnectivityPredicate& predicate,
                        bool is_threshold, const Replacements& replacements,
                        const AnyGridSpan& out);

}  // namespace gridreach::regions
