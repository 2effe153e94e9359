#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/base/key_index.hpp"
#include "core/scan/predicate.hpp"
#include "core/scan/runs.hpp"

namespace gridreach::scan {

/// Replaces the unions under `Grouping::value`: the parent of each run is the first run of its
/// value, found in a hash table.
class ValueGroups {
 public:
  /// Sets the parents of the runs that start in one block. `cells` points at the block's class
  /// values, and is unused if the predicate compares none.
  void add_block(const Runs& runs, std::int64_t first_word, std::int64_t words,
                 const ConnectivityPredicate& predicate, const void* cells);

  /// The class key of each group, in order of first runs.
  [[nodiscard]] std::span<const std::uint64_t> keys() const { return index_.keys(); }

 private:
  base::KeyIndex index_;
  std::vector<RunId> first_runs_;
};

}  // namespace gridreach::scan
