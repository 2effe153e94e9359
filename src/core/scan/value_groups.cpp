#include "core/scan/value_groups.hpp"

#include "core/base/cell_key.hpp"

namespace gridreach::scan {

void ValueGroups::add_block(const Runs& runs, std::int64_t first_word, std::int64_t words,
                            const ConnectivityPredicate& predicate, const void* cells) {
  simd::BlockPositions positions;
  const std::int64_t count =
      simd::list_bits({runs.starts + first_word, static_cast<std::size_t>(words)}, positions);
  const auto set_parents = [&](const auto& get_key) {
    RunId run = runs.ranks[first_word];
    for (const unsigned position : std::span(positions.data(), count)) {
      const std::size_t group = index_.insert(get_key(position));
      if (group == first_runs_.size()) [[unlikely]]
        first_runs_.push_back(run);
      runs.sets[run++] = first_runs_[group];
    }
  };
  if (!predicate.compares_values()) return set_parents([](unsigned) { return 1U; });
  dispatch(predicate.dtype, [&]<class T>(T) {
    set_parents(
        [&](unsigned position) { return base::to_key(static_cast<const T*>(cells)[position]); });
  });
}

}  // namespace gridreach::scan
