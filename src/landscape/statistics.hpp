#pragma once

#include <cmath>
#include <cstdint>

#include "landscape/patch.hpp"

namespace gridreach::landscape {

/// Mean and population variance by Welford's algorithm. NaN samples are skipped.
struct Distribution {
  void add(double sample) {
    if (std::isnan(sample)) return;
    const double deviation = sample - mean;
    mean += deviation / static_cast<double>(++count);
    squared_deviation_sum += deviation * (sample - mean);
  }

  /// Chan's pairwise update.
  void merge(const Distribution& other) {
    if (other.count == 0) return;
    const double deviation = other.mean - mean;
    const double weight =
        static_cast<double>(other.count) / static_cast<double>(count + other.count);
    squared_deviation_sum +=
        other.squared_deviation_sum + deviation * deviation * static_cast<double>(count) * weight;
    mean += deviation * weight;
    count += other.count;
  }

  [[nodiscard]] double get_mean() const { return count > 0 ? mean : undefined; }
  [[nodiscard]] double compute_deviation() const {
    return std::sqrt(squared_deviation_sum / static_cast<double>(count));
  }

  std::int64_t count = 0;
  double mean = 0;
  double squared_deviation_sum = 0;
};

/// The least-squares slope of y on x.
struct Regression {
  void add(double x_sample, double y_sample) {
    const double x_deviation = x_sample - x.mean;
    x.add(x_sample);
    y.add(y_sample);
    product_sum += x_deviation * (y_sample - y.mean);
  }

  [[nodiscard]] double compute_slope() const { return product_sum / x.squared_deviation_sum; }

  Distribution x, y;
  double product_sum = 0;
};

}  // namespace gridreach::landscape
