#include <format>

#include "gridreach/error.hpp"
#include "regions/paged_sort.hpp"
#include "regions/sieve/adjacencies.hpp"
#include "regions/sieve/flags.hpp"
#include "regions/sieve/neighbor_fill.hpp"
#include "regions/sieve/replacement_rule.hpp"

namespace gridreach::regions {
namespace {

/// Selects the `count` largest regions of each group from a stream in label order. Candidates are
/// sorted and truncated whenever their number has doubled. A direct-mapped cache of the groups'
/// least selected sizes discards most later ones at once.
class LargestRegions {
 public:
  LargestRegions(std::int64_t count, base::Pager& pager)
      : count_(count), pager_(pager), candidates_(pager) {}

  void add(std::uint64_t group, std::int64_t size, std::uint64_t label) {
    const Cutoff& cutoff = get_cutoff(group);
    if (count_ == 0 || (cutoff.group == group && size <= cutoff.size)) return;
    candidates_.push_back({group, size, label});
    if (candidates_.size() > 2 * truncated_size_ + cutoffs_.size()) truncate();
  }

  /// Clears `region_flag::rejected` for the selected regions.
  void finish(FlagList& flags) {
    truncate();
    sort_paged(candidates_, pager_, [](const auto& a, const auto& b) { return a.label < b.label; });
    candidates_.for_each(0, candidates_.size(), [&](const Candidate& it) { flags[it.label] = 0; });
  }

 private:
  struct Candidate {
    std::uint64_t group;
    std::int64_t size;
    std::uint64_t label;
  };
  struct Cutoff {
    std::uint64_t group = 0;
    std::int64_t size = 0;
  };
  static constexpr int cache_bits = 8;

  Cutoff& get_cutoff(std::uint64_t group) { return cutoffs_[hash_key(group, cache_bits)]; }

  void truncate() {
    sort_paged(candidates_, pager_, [](const Candidate& a, const Candidate& b) {
      return std::tie(a.group, b.size, a.label) < std::tie(b.group, a.size, b.label);
    });
    truncated_size_ = 0;
    std::uint64_t group = 0;
    std::int64_t rank = 0;
    candidates_.for_each(0, candidates_.size(), [&](const Candidate candidate) {
      rank = std::exchange(group, candidate.group) == candidate.group ? rank + 1 : 1;
      if (rank <= count_) candidates_[truncated_size_++] = candidate;
      if (rank == count_) get_cutoff(group) = {group, candidate.size};
    });
    candidates_.shrink(truncated_size_);
  }

  std::int64_t count_;
  base::Pager& pager_;
  base::PagedVector<Candidate> candidates_;
  std::uint64_t truncated_size_ = 0;
  std::array<Cutoff, 1 << cache_bits> cutoffs_{};
};

void check_criteria(const SieveOptions& rule, const Shape& shape, bool has_fill) {
  if (rule.min_size < 0) {
    throw ArgumentError("min_size", std::format("must not be negative; got {}", rule.min_size));
  }
  if (rule.largest.value_or(0) < 0) {
    throw ArgumentError("largest", std::format("must not be negative; got {}", *rule.largest));
  }
  if (rule.per_class && !rule.largest) throw ArgumentError("per_class", "requires largest");
  if (rule.fill && rule.fill_from_neighbor) {
    throw ArgumentError("fill", "cannot be combined with fill_from_neighbor");
  }
  if (rule.seeds) check_seed_points(rule.seeds->points, shape);
  // These select few regions. Without a background, neighbors would spread them over the grid.
  const char* const selector = rule.largest        ? "largest"
                               : rule.clear_border ? "clear_border"
                               : rule.seeds        ? "seeds"
                                                   : nullptr;
  if (selector != nullptr && !has_fill) {
    throw ArgumentError(selector, "requires a background or a fill for the removed regions");
  }
}

class SieveRule : public ReplacementRule {
 public:
  SieveRule(const SieveOptions& rule, const Shape& shape, DType grid_dtype,
            const RegionOptions& options)
      : rule_(rule) {
    const DType dtype = options.value_range ? DType::boolean : grid_dtype;
    std::optional<Value> background = options.background;
    if (dtype == DType::boolean) background = background.value_or(0);
    const std::optional<Value> fill = rule.fill ? rule.fill : background;
    check_criteria(rule, shape, fill || rule.fill_from_neighbor);
    uses_neighbors_ = rule.fill_from_neighbor || !fill;
    if (fill) fill_key_ = scan::find_key(dtype, *fill);
    if (!uses_neighbors_ && !fill_key_) {
      throw ArgumentError(
          rule.fill ? "fill" : "background",
          std::format("{} is not a value of type {}", fill->to_double(), name_of(dtype)));
    }
  }

  [[nodiscard]] strips::ScanRequirements get_requirements() const override {
    // Label order breaks ties between regions, and matches the rows of `where`.
    return {.faces = uses_neighbors_,
            .ordered_labels = uses_neighbors_ || rule_.largest || !rule_.where.empty()};
  }

  [[nodiscard]] bool rejects_edge_regions() const override { return rule_.clear_border; }

  void record(const strips::Strip& strip, const strips::ScanConfig& config,
              StripRecords& records) const override {
    if (!uses_neighbors_) return;
    const bool has_only_min_size = !rule_.largest && rule_.where.empty() && records.flags.empty() &&
                                   !rule_.clear_border && !rule_.seeds;
    base::Buffer<std::uint8_t> is_removable(records.regions.size());
    std::ranges::transform(records.regions, is_removable.begin(),
                           [=, min_size = rule_.min_size](const SizedRegion& region) {
                             return !has_only_min_size || region.size < min_size;
                           });
    record_adjacencies(strip, config, is_removable, records);
  }

  RegionList decide(GridRecords& records, FlagList& flags,
                    const strips::ScanConfig& /*config*/) const override {
    RegionList regions(records.pager, flags.size(), {});
    for_each_labeled(records.regions, [&](std::uint64_t label, const SizedRegion& part) {
      regions[label].add(part);
    });
    records.regions.clear();
    reject_regions(regions, flags, records.pager);
    if (uses_neighbors_) {
      fill_from_neighbors(records, flags, fill_key_, regions);
    } else {
      std::uint64_t label = 0;
      regions.for_each(1, regions.size(), [&, key = *fill_key_](SizedRegion& region) {
        region = {key, region.size * flags[++label]};
      });
    }
    return regions;
  }

 private:
  /// Reduces each region's flags to `region_flag::rejected` or 0.
  void reject_regions(RegionList& regions, FlagList& flags, base::Pager& pager) const {
    const std::uint8_t kept_flags = rule_.seeds ? region_flag::seeded : 0;
    std::optional<LargestRegions> largest;
    if (rule_.largest) largest.emplace(*rule_.largest, pager);
    std::uint64_t label = 0;
    regions.for_each(1, regions.size(), [&, min_size = rule_.min_size](const SizedRegion& region) {
      std::uint8_t& flag = flags[++label];
      flag = (flag != kept_flags) | (region.size < min_size);
      if (largest && std::exchange(flag, region_flag::rejected) == 0) {
        largest->add(rule_.per_class ? region.key : 0, region.size, label);
      }
    });
    if (largest) largest->finish(flags);
  }

  const SieveOptions& rule_;
  bool uses_neighbors_ = false;
  /// With `uses_neighbors_`, only for the regions that reach no kept one.
  std::optional<std::uint64_t> fill_key_;
};

}  // namespace

std::unique_ptr<ReplacementRule> make_rule(const SieveOptions& rule, const Shape& shape,
                                           DType dtype, const RegionOptions& options) {
  if (rule.per_class && options.tolerance.to_double() > 0) {
    throw ArgumentError("per_class", "cannot be combined with a tolerance");
  }
  return std::make_unique<SieveRule>(rule, shape, dtype, options);
}

}  // namespace gridreach::regions
