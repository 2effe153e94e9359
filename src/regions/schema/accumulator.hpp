#pragma once

#include <cstddef>
#include <new>
#include <span>
#include <type_traits>
#include <vector>

#include "regions/schema/runs.hpp"

/// An accumulator is a trivially copyable struct that summarizes some of a region's cells. Its
/// default value summarizes none. It has `static constexpr AccumulatorTraits traits`, and any of:
///
///     static bool is_needed(const MeasureRequest&);             // by default, always
///     void add_run(const Run&, const MeasureContext&);
///     void add_run(const Run&, std::span<const double> intensity);        // with `is_per_channel`
///     void add_region(const RegionRuns&, Workspace&);           // `Workspace`: a nested type
///     static void add_strip(const strips::Strip&, const MeasureContext&, StateArray);
///     void remove_faces(const FaceSum&);      // faces inside the region that no link shows
///     void merge(const Self&);                // the state of other cells of the same region
///     void merge_all(std::span<const Self>, const MeasureContext&);    // instead: all at once
///
/// Strips, slabs, streams, chunks and class totals all combine states through that one merge.
namespace gridreach::regions {

/// The unit of storage for states. Rows of slots begin on multiples of 16 bytes.
struct Slot {
  alignas(8) std::byte bytes[8];  // NOLINT(modernize-avoid-c-arrays): storage for any state.
};

template <class State>
inline constexpr std::size_t slot_count = (sizeof(State) + 15) / 16 * 2;

template <class State>
State& get_state(Slot* slots) {
  return *std::launder(reinterpret_cast<State*>(slots));
}

template <class State>
const State& get_state(const Slot* slots) {
  return *std::launder(reinterpret_cast<const State*>(slots));
}

/// The states of one accumulator for all regions of a strip.
struct StateArray {
  template <class State>
  [[nodiscard]] State& get(std::size_t label) const {
    return get_state<State>(first + label * stride);
  }

  Slot* first;
  std::size_t stride;
};

struct AccumulatorTraits {
  /// With `Mergeability::none` it needs no merge: `add_region` gets the whole region.
  Mergeability mergeability = Mergeability::chunks;
  /// If false, rounding depends on the order of merges, so the strips are made independent of the
  /// thread count. They always are if the spacing varies.
  bool is_exact = true;
  /// There is a state for each channel of the intensity.
  bool is_per_channel = false;
  /// Whether the result is right for a region that crosses a periodic edge.
  bool supports_wrap = false;
  bool needs_faces = false;
  /// `add_region` reads diagonal neighbors, which may join only by way of other strips.
  bool needs_final_labels = false;
  /// `add_strip` must see a `StripCut::Role::end` strip.
  bool needs_end_strip = false;
  /// `add_region` may be skipped for a connected region that touches no side of its strip.
  bool skips_interior_regions = false;
};

inline constexpr std::size_t intensity_padding = 8;

/// Consecutive runs of a strip.
struct RunList {
  std::span<const Run> runs;
  const MeasureContext& context;
  /// One channel of the intensity under the runs, from the strip's `first_position` on. Each run
  /// may be read `intensity_padding` values past its end.
  const double* intensity;
  std::int64_t first_position;
};

/// The runs of a strip, sorted by region.
class RunsByRegion {
 public:
  /// `representatives`, unless empty, names for each label the label that gets its runs, or 0 to
  /// leave them out.
  RunsByRegion(const strips::Strip& strip, std::span<const scan::RunId> representatives);

  [[nodiscard]] RunSpan get_runs(std::size_t label) const {
    return {runs_.data() + begins_[label], runs_.data() + ends_[label]};
  }
  [[nodiscard]] const strips::Strip& get_strip() const { return *strip_; }

 private:
  const strips::Strip* strip_;
  base::Buffer<RegionRun> runs_;
  base::Buffer<scan::RunId> begins_, ends_;
};

/// The regions with labels from `begin` to `end - 1`.
struct RegionRange {
  const RunsByRegion& runs;
  std::size_t begin, end;
  const Schema& schema;
  const MeasureContext& context;
  int channel;
};

/// An accumulator's type, erased. The functions that it lacks are null.
struct Accumulator {
  AccumulatorTraits traits;
  std::size_t slot_count;
  bool merges_all_at_once;
  void (*initialize)(Slot* state);
  bool (*is_needed)(const MeasureRequest& request) = nullptr;
  void (*add_runs)(const RunList& runs, StateArray states) = nullptr;
  void (*add_regions)(const RegionRange& regions, StateArray states) = nullptr;
  void (*add_strip)(const strips::Strip& strip, const MeasureContext& context,
                    StateArray states) = nullptr;
  void (*remove_faces)(Slot* state, const FaceSum& faces) = nullptr;
  /// Merges the states at `offset` in each of `parts` into that of `row`.
  void (*merge)(Slot* row, std::span<const Slot* const> parts, std::size_t offset,
                const MeasureContext& context) = nullptr;
};

template <class State>
void add_runs(const RunList& list, StateArray states) {
  for (const Run& run : list.runs) {
    if constexpr (State::traits.is_per_channel) {
      states.get<State>(run.label).add_run(
          run, std::span(list.intensity + (run.position - list.first_position),
                         static_cast<std::size_t>(run.get_length())));
    } else {
      states.get<State>(run.label).add_run(run, list.context);
    }
  }
}

template <class State>
void add_regions(const RegionRange& range, StateArray states) {
  typename State::Workspace workspace;
  const strips::Strip& strip = range.runs.get_strip();
  for (std::size_t label = range.begin; label < range.end; ++label) {
    const RunSpan runs = range.runs.get_runs(label);
    if (runs.empty()) continue;
    std::size_t halo_count = 0;
    while (strip.cut.has_halo && halo_count < runs.size() && runs[halo_count].get_slice() == 0) {
      ++halo_count;
    }
    states.get<State>(label).add_region(
        {runs, halo_count, strip, range.schema, range.context, range.channel}, workspace);
  }
}

template <class State>
void merge_states(Slot* row, std::span<const Slot* const> parts, std::size_t offset,
                  const MeasureContext& context) {
  State& state = get_state<State>(row + offset);
  if constexpr (requires { &State::merge_all; }) {
    std::vector<State> others;
    others.reserve(parts.size());
    for (const Slot* part : parts) others.push_back(get_state<State>(part + offset));
    state.merge_all(others, context);
  } else {
    for (const Slot* part : parts) state.merge(get_state<State>(part + offset));
  }
}

template <class State>
  requires std::is_trivially_copyable_v<State>
consteval Accumulator describe_accumulator() {
  Accumulator result{.traits = State::traits,
                     .slot_count = slot_count<State>,
                     .merges_all_at_once = requires { &State::merge_all; },
                     .initialize = [](Slot* state) { ::new (state) State{}; }};
  if constexpr (requires { &State::is_needed; }) result.is_needed = &State::is_needed;
  if constexpr (requires { &State::add_run; }) result.add_runs = &add_runs<State>;
  if constexpr (requires { &State::add_region; }) result.add_regions = &add_regions<State>;
  if constexpr (requires { &State::add_strip; }) result.add_strip = &State::add_strip;
  if constexpr (requires { &State::remove_faces; }) {
    result.remove_faces = [](Slot* state, const FaceSum& faces) {
      get_state<State>(state).remove_faces(faces);
    };
  }
  if constexpr (State::traits.mergeability != Mergeability::none) {
    result.merge = &merge_states<State>;
  }
  return result;
}

/// Its address identifies the accumulator.
template <class State>
inline constexpr Accumulator accumulator = describe_accumulator<State>();

}  // namespace gridreach::regions
