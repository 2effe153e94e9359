// Statistics of the intensity in each channel. NaN cells are left out.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr AccumulatorTraits channel_sum_traits{
    .is_exact = false, .is_per_channel = true, .supports_wrap = true};

/// Two lanes on every processor, so that the order of the additions is the same on all.
using Lanes [[gnu::vector_size(16)]] = double;
using LaneMask = decltype(Lanes{} < Lanes{});

/// Calls `visit(pair, is_sample)` for each two values. Whole groups keep the loop's trip count
/// predictable for short runs. Values past the end become NaN, whose bits are all ones.
template <class Visit>
[[gnu::always_inline]] inline void for_each_pair(std::span<const double> values,
                                                 const Visit& visit) {
  constexpr std::size_t group_size = intensity_padding;
  static constexpr auto tail_masks = [] {
    std::array<std::int64_t, 2 * group_size> masks{};
    std::fill(masks.begin() + group_size, masks.end(), -1);
    return masks;
  }();
  for (std::size_t first = 0; first < values.size(); first += group_size) {
    const std::int64_t* const masks =
        &tail_masks[group_size - std::min(group_size, values.size() - first)];
    for (std::size_t offset = 0; offset < group_size; offset += 2) {
      LaneMask bits, mask;
      std::memcpy(&bits, values.data() + first + offset, sizeof bits);
      std::memcpy(&mask, masks + offset, sizeof mask);
      const auto pair = std::bit_cast<Lanes>(bits | mask);
      visit(pair, pair == pair);  // NOLINT(misc-redundant-expression): false for NaN.
    }
  }
}

struct IntensitySums {
  static constexpr AccumulatorTraits traits = channel_sum_traits;

  void add_run(const Run& /*run*/, std::span<const double> values) {
    Lanes sums{}, minima{min, min}, maxima{max, max};
    LaneMask negated_counts{};
    for_each_pair(values, [&](Lanes pair, LaneMask is_sample) {
      sums += is_sample ? pair : 0;
      minima = pair < minima ? pair : minima;
      maxima = pair > maxima ? pair : maxima;
      negated_counts += is_sample;
    });
    merge({sums[0] + sums[1], std::min(minima[0], minima[1]), std::max(maxima[0], maxima[1]),
           -negated_counts[0] - negated_counts[1]});
  }

  void merge(const IntensitySums& other) {
    sum += other.sum;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
    count += other.count;
  }

  double sum = 0, min = infinity, max = -infinity;
  std::int64_t count = 0;
};

/// Sums about the first sample, since sums about 0 cancel where the mean dwarfs the deviation.
struct IntensityDeviations {
  static constexpr AccumulatorTraits traits = channel_sum_traits;

  void add_run(const Run& /*run*/, std::span<const double> values) {
    if (count == 0) {
      const auto first = std::ranges::find_if(values, [](double x) { return !std::isnan(x); });
      if (first == values.end()) return;
      origin = *first;
    }
    Lanes sums{}, square_sums{};
    LaneMask negated_counts{};
    for_each_pair(values, [&](Lanes pair, LaneMask is_sample) {
      const Lanes deviations = is_sample ? pair - origin : 0;
      sums += deviations;
      square_sums += deviations * deviations;
      negated_counts += is_sample;
    });
    sum += sums[0] + sums[1];
    square_sum += square_sums[0] + square_sums[1];
    count -= negated_counts[0] + negated_counts[1];
  }

  void merge(const IntensityDeviations& other) {
    if (other.count == 0) return;
    if (count == 0) origin = other.origin;
    const double shift = other.origin - origin;
    const double shifted_sum = other.sum + shift * static_cast<double>(other.count);
    square_sum += other.square_sum + shift * (other.sum + shifted_sum);
    sum += shifted_sum;
    count += other.count;
  }

  [[nodiscard]] double compute_deviation() const {
    if (count == 0) return not_a_number;
    const auto samples = static_cast<double>(count);
    return std::sqrt(std::max((square_sum - sum * sum / samples) / samples, 0.0));
  }

  double origin = 0, sum = 0, square_sum = 0;
  std::int64_t count = 0;
};

struct IntensityMedian {
  static constexpr AccumulatorTraits traits{
      .mergeability = Mergeability::none, .is_per_channel = true, .supports_wrap = true};
  using Workspace = std::vector<double>;

  void add_region(const RegionRuns& region, Workspace& values) {
    const AnyGridView channel = get_intensity_channel(region.strip, region.channel);
    values.clear();
    dispatch(channel.dtype, [&]<class T>(T) {
      const GridView<T> cells = channel.as<T>();
      for (const RegionRun& run : region.runs) {
        for (std::int64_t column = run.begin; column < run.end; ++column) {
          const T value = cells(run.get_slice(), run.get_row(), column);
          if (!std::isnan(value)) values.push_back(static_cast<double>(value));
        }
      }
    });
    if (values.empty()) return;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    median = values.size() % 2 == 1 ? *middle
                                    : (*std::max_element(values.begin(), middle) + *middle) / 2;
  }

  double median = not_a_number;
};

constexpr Property minimum =
    define_property<IntensitySums>({.name = "min"}, [](const Region& region) {
      const auto& sums = region.get<IntensitySums>();
      return sums.count > 0 ? sums.min : not_a_number;
    });

constexpr Property mean =
    define_property<IntensitySums>({.name = "mean"}, [](const Region& region) {
      const auto& sums = region.get<IntensitySums>();
      return sums.count > 0 ? sums.sum / static_cast<double>(sums.count) : not_a_number;
    });

constexpr Property maximum =
    define_property<IntensitySums>({.name = "max"}, [](const Region& region) {
      const auto& sums = region.get<IntensitySums>();
      return sums.count > 0 ? sums.max : not_a_number;
    });

constexpr std::array properties{
    minimum,
    mean,
    maximum,
    rename_property(minimum, "intensity_min"),
    rename_property(mean, "intensity_mean"),
    rename_property(maximum, "intensity_max"),
    define_property<IntensitySums>(
        {.name = "samples"},
        [](const Region& region) { return region.get<IntensitySums>().count; }),
    define_property<IntensitySums>(
        {.name = "intensity_sum"},
        [](const Region& region) { return region.get<IntensitySums>().sum; }),
    define_property<IntensityDeviations>(
        {.name = "intensity_std"},
        [](const Region& region) { return region.get<IntensityDeviations>().compute_deviation(); }),
    define_property<IntensityMedian>(
        {.name = "intensity_median"},
        [](const Region& region) { return region.get<IntensityMedian>().median; }),
};

}  // namespace

std::span<const Property> get_intensity_properties() { return properties; }

}  // namespace gridreach::regions
