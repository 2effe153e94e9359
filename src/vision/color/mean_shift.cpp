#include "vision/color/mean_shift.hpp"

#include <functional>
#include <unordered_map>

namespace gridreach::vision {
namespace {

void add_to_mean(WeightedColor& mean, const WeightedColor& sample) {
  mean.weight += sample.weight;
  mean.ycbcr += (sample.ycbcr - mean.ycbcr) * static_cast<float>(sample.weight / mean.weight);
}

void sort_by_weight(std::vector<WeightedColor>& ycbcr_colors) {
  std::ranges::stable_sort(ycbcr_colors, std::greater{}, &WeightedColor::weight);
}

/// The mean of each nonempty cubic bin of `size` levels, by descending weight.
std::vector<WeightedColor> bin_samples(const std::vector<WeightedColor>& samples, float size) {
  std::unordered_map<std::uint32_t, std::size_t> index;
  std::vector<WeightedColor> bins;
  for (const WeightedColor& sample : samples) {
    const auto step = [&](float level) { return static_cast<std::uint32_t>((level + 200) / size); };
    const auto [entry, inserted] = index.try_emplace(
        step(sample.ycbcr.y) << 20U | step(sample.ycbcr.u) << 10U | step(sample.ycbcr.v),
        bins.size());
    if (inserted) bins.push_back({.weight = 0});
    add_to_mean(bins[entry->second], sample);
  }
  sort_by_weight(bins);
  return bins;
}

}  // namespace

std::vector<YCbCr> drop_weights(const std::vector<WeightedColor>& ycbcr_colors) {
  std::vector<YCbCr> plain(ycbcr_colors.size());
  std::ranges::transform(ycbcr_colors, plain.begin(), &WeightedColor::ycbcr);
  return plain;
}

std::vector<WeightedColor> find_modes(std::vector<WeightedColor> samples, float radius,
                                      double min_weight, std::size_t max_count) {
  samples = bin_samples(samples, radius / 4);
  std::vector<WeightedColor> modes;
  std::size_t seed_count = 0;
  for (const WeightedColor& seed : bin_samples(samples, radius)) {
    if (++seed_count > 2 * max_count || modes.size() == max_count || seed.weight * 3 < min_weight)
      break;
    WeightedColor mode = seed;
    for (int iteration = 0; iteration < 4 && mode.weight > 0; ++iteration) {
      WeightedColor mean{.weight = 0};
      for (const WeightedColor& sample : samples) {
        if (is_within(sample.ycbcr, mode.ycbcr, radius)) add_to_mean(mean, sample);
      }
      mode = mean;
    }
    if (mode.weight < min_weight) continue;
    std::erase_if(samples, [&](const WeightedColor& sample) {
      return is_within(sample.ycbcr, mode.ycbcr, 1.25F * radius);
    });
    modes.push_back(mode);
  }
  sort_by_weight(modes);
  return modes;
}

}  // namespace gridreach::vision
