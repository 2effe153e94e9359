#pragma once

#include <cstdint>
#include <vector>

#include "regions/schema/runs.hpp"

namespace gridreach::regions {

/// A bit for each cell of a strip that is masked, nodata or NaN. Background is not missing.
class MissingCells {
 public:
  /// The strip must have cells outside its regions: `runs().inside` is not null.
  MissingCells(const strips::Strip& strip, const MeasureContext& context);

  /// Zeros are readable for one slice before the first cell, and one word after the last.
  [[nodiscard]] const simd::Word* get_bits() const { return words_.data() + margin_; }

 private:
  std::size_t margin_;
  std::vector<simd::Word> words_;
};

/// Sums the cells that are neither missing nor in a region.
class BackgroundArea {
 public:
  void add_strip(const strips::Strip& strip, const MeasureContext& context);

  [[nodiscard]] double get_area(const MeasureContext& context) const {
    return varying_area_ + static_cast<double>(cell_count_) * context.spacing.get_area();
  }

 private:
  /// Only one is in use: a count does not depend on the strips.
  std::int64_t cell_count_ = 0;
  double varying_area_ = 0;
};

}  // namespace gridreach::regions
