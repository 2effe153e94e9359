#include "regions/sieve/neighbor_fill.hpp"

#include <flat_set>

#include "gridreach/error.hpp"
#include "regions/sieve/path_search.hpp"

namespace gridreach::regions {
namespace {

int count_bits(std::uint64_t number) { return static_cast<int>(std::bit_width(number)); }

/// Numbers the kept regions so that the best has the least number: the rank of its size, largest
/// first, above its label. A grid of n cells has at most sqrt(2 n) distinct sizes.
class SourceOrder {
 public:
  SourceOrder(RegionList& regions, FlagList& flags) : label_bits_(count_bits(regions.size())) {
    std::uint64_t label = 0;
    regions.for_each(1, regions.size(), [&](const SizedRegion& region) {
      const bool is_kept = (flags[++label] & region_flag::rejected) == 0;
      rejected_count_ += !is_kept;
      if (region.size < min_large_size) {
        small_ranks_[region.size] |= is_kept;
      } else if (is_kept) {
        large_sizes_.insert(region.size);
      }
    });
    auto rank = static_cast<std::uint32_t>(large_sizes_.size());
    for (std::uint32_t& entry : small_ranks_ | std::views::reverse)
      rank += std::exchange(entry, rank);
    bit_count_ = label_bits_ + count_bits(rank);
    if (bit_count_ > 64)
      throw ArgumentError("grid", "may have at most 2^40 regions and 2^46 cells");
  }

  [[nodiscard]] std::uint64_t encode(std::uint64_t label, std::int64_t size) const {
    const std::uint64_t rank = size < min_large_size
                                   ? small_ranks_[size]
                                   : large_sizes_.lower_bound(size) - large_sizes_.begin();
    return rank << label_bits_ | label;
  }
  [[nodiscard]] std::uint64_t decode_label(std::uint64_t code) const {
    return code & ((std::uint64_t{1} << label_bits_) - 1);
  }

  [[nodiscard]] int bit_count() const { return bit_count_; }
  [[nodiscard]] std::uint64_t rejected_count() const { return rejected_count_; }

 private:
  static constexpr std::int64_t min_large_size = 1024;

  int label_bits_, bit_count_ = 0;
  std::array<std::uint32_t, min_large_size> small_ranks_{};
  std::flat_set<std::int64_t, std::greater<>> large_sizes_;
  std::uint64_t rejected_count_ = 0;
};

/// A path in one word, so that the best is the least number: its distance above its source's code.
struct PackedMetric {
  using Path = std::uint64_t;
  using Label = std::uint32_t;
  static constexpr Path unreached = Path{1} << 63;

  [[nodiscard]] static Path make_source(std::uint64_t code) { return code; }
  [[nodiscard]] static bool is_reached(Path path) { return path < unreached; }
  [[nodiscard]] Path extend(Path path, unsigned rank) const {
    return path + (std::uint64_t{face_weight + rank} << code_bits);
  }
  [[nodiscard]] std::uint64_t get_distance(Path path) const { return path >> code_bits; }
  /// The source's code, with other bits above it.
  [[nodiscard]] static std::uint64_t get_code(Path path) { return path; }

  unsigned face_weight;
  int code_bits;
};

/// For graphs too large for `PackedMetric`, and for paths that carry a key of their source.
struct WideMetric {
  struct Path {
    std::uint64_t distance, code, key;
    auto operator<=>(const Path&) const = default;
  };
  using Label = std::uint64_t;
  static constexpr Path unreached{std::uint64_t{1} << 63, 0, 0};

  [[nodiscard]] static Path make_source(std::uint64_t code) { return {0, code, 0}; }
  [[nodiscard]] static bool is_reached(const Path& path) { return path < unreached; }
  [[nodiscard]] Path extend(const Path& path, unsigned rank) const {
    return {path.distance + face_weight + rank, path.code, path.key};
  }
  [[nodiscard]] static std::uint64_t get_distance(const Path& path) { return path.distance; }
  [[nodiscard]] static std::uint64_t get_code(const Path& path) { return path.code; }

  unsigned face_weight;
};

/// Finds the best path from a kept region to each region. Bellman-Ford sweeps over the edge list
/// settle most regions, since most are near a kept one; `PathSearch` takes over if progress is
/// slow.
template <class Metric>
class NearestSources {
 public:
  using Path = Metric::Path;
  using Label = Metric::Label;
  using Edges = PathSearch<Metric>::Edges;

  NearestSources(const Metric& metric, const SourceOrder& order, RegionList& regions,
                 FlagList& flags, base::Pager& pager)
      : metric_(metric), pager_(pager), paths_(pager), edges_(pager) {
    paths_.grow(regions.size());
    std::uint64_t label = 0;
    regions.for_each(1, regions.size(), [&](const SizedRegion& region) {
      const Path source = metric.make_source(order.encode(++label, region.size));
      paths_[label] = (flags[label] & region_flag::rejected) == 0 ? source : Metric::unreached;
    });
    paths_[0] = Metric::unreached;
  }

  /// The first sweep, which reads the strips' lists. Branch-free for `PackedMetric`.
  template <class Pair>
  void add_adjacencies(StripLists<Pair>& adjacencies, unsigned rank) {
    const Metric metric = metric_;
    std::array<WeightedEdge<Label>, 256> batch;
    std::size_t size = 0;
    for_each_pair(adjacencies, [&](std::uint64_t a, std::uint64_t b, const Pair& pair) {
      Path a_path = paths_[a], b_path = paths_[b];
      if constexpr (std::same_as<Pair, KeyedAdjacency>) {
        a_path.key = pair.a_key;
        b_path.key = pair.b_key;
      }
      batch[size] = {static_cast<Label>(a), static_cast<Label>(b << 2 | rank)};
      size += !relax_edge(metric, a, a_path, b, b_path, rank, 1);
      if (size == batch.size()) edges_.append({batch.data(), std::exchange(size, 0)});
    });
    edges_.append({batch.data(), size});
    adjacencies.clear();
  }

  base::PagedVector<Path>& find_paths() {
    constexpr std::uint64_t max_sweeps = 8;
    for (std::uint64_t sweep = 2; sweep <= max_sweeps && edges_.size() > 0; ++sweep) {
      const Metric metric = metric_;
      const std::uint64_t old_size = edges_.size();
      std::uint64_t size = 0;
      edges_.for_each(0, old_size, [&](const WeightedEdge<Label> edge) {
        const std::uint64_t a = edge.a, b = edge.b_and_rank >> 2;
        edges_[size] = edge;
        size += !relax_edge(metric, a, paths_[a], b, paths_[b], edge.b_and_rank & 3, sweep);
      });
      edges_.shrink(size);
      // With equal weights, a sweep without progress leaves only unreachable regions.
      if (size == old_size && metric.face_weight == 1) return paths_;
      if (size > old_size / 4 * 3 && size > paths_.size() / 64) break;
    }
    if (edges_.size() > 0) {
      PathSearch<Metric> search(metric_, paths_, std::move(edges_), pager_);
      search.run();
    }
    return paths_;
  }

 private:
  /// Each end whose path is final offers it to the other. In sweep n, those are the paths shorter
  /// than n face steps. Returns whether there was an offer, after which the edge is not needed.
  bool relax_edge(const Metric& metric, std::uint64_t a, const Path a_path, std::uint64_t b,
                  const Path b_path, unsigned rank, std::uint64_t sweep) {
    const bool is_a_final = metric.get_distance(a_path) < sweep * metric.face_weight;
    const bool is_b_final = metric.get_distance(b_path) < sweep * metric.face_weight;
    Path &a_best = paths_[a], &b_best = paths_[b];
    a_best = std::min(a_best, is_b_final ? metric.extend(b_path, rank) : Metric::unreached);
    b_best = std::min(b_best, is_a_final ? metric.extend(a_path, rank) : Metric::unreached);
    return is_a_final | is_b_final;
  }

  Metric metric_;
  base::Pager& pager_;
  base::PagedVector<Path> paths_;
  Edges edges_;
};

template <class Metric, class Pair>
void assign_keys(const Metric& metric, const SourceOrder& order,
                 ByStepRank<StripLists<Pair>>& adjacencies, FlagList& flags,
                 std::optional<std::uint64_t> fallback_key, RegionList& regions,
                 base::Pager& pager) {
  NearestSources<Metric> sources(metric, order, regions, flags, pager);
  for (unsigned rank = 0; rank < adjacencies.size(); ++rank) {
    sources.add_adjacencies(adjacencies[rank], rank);
  }
  auto& paths = sources.find_paths();
  std::uint64_t label = 0;
  regions.for_each(1, regions.size(), [&](SizedRegion& region) {
    const typename Metric::Path path = paths[++label];
    if (!metric.is_reached(path)) {
      region = {fallback_key.value_or(0), fallback_key ? region.size : 0};
      return;
    }
    region.size *= metric.get_distance(path) > 0;
    if constexpr (std::same_as<Pair, KeyedAdjacency>) {
      region.key = path.key;
    } else {
      region.key = regions[order.decode_label(metric.get_code(path))].key;
    }
  });
}

}  // namespace

void fill_from_neighbors(GridRecords& records, FlagList& flags,
                         std::optional<std::uint64_t> fallback_key, RegionList& regions) {
  const SourceOrder order(regions, flags);
  const auto assign = [&](const auto& metric, auto& adjacencies) {
    assign_keys(metric, order, adjacencies, flags, fallback_key, regions, records.pager);
  };
  auto& plain = records.adjacencies;
  auto& keyed = records.keyed_adjacencies;
  const bool has_diagonals =
      !(plain[1].empty() && plain[2].empty() && keyed[1].empty() && keyed[2].empty());
  const unsigned face_weight = has_diagonals ? 3 : 1, max_weight = has_diagonals ? 5 : 1;
  const int distance_bits =
      count_bits(std::max<std::uint64_t>(order.rejected_count() + 1, 32) * max_weight);
  if (!(keyed[0].empty() && keyed[1].empty() && keyed[2].empty())) {
    assign(WideMetric{face_weight}, keyed);
  } else if (count_bits(regions.size()) <= 30 && order.bit_count() + distance_bits < 64) {
    assign(PackedMetric{face_weight, order.bit_count()}, plain);
  } else {
    assign(WideMetric{face_weight}, plain);
  }
}

}  // namespace gridreach::regions
