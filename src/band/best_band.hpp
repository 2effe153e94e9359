#pragma once

#include <optional>

#include "band/keys.hpp"

namespace gridreach::band {

/// All the bands that contain `inner` and lie within `outer`. Cells of the inner band are usable in
/// each of them, and the other cells of the outer band are uncertain.
struct BandBox {
  KeyRange outer;
  KeyRange inner;
};

/// The first band, by `KeyScale::precedes`, that is known to connect the terminals. Its ends need
/// not occur in the grid: the band tightened to values that do is narrower, so the search finds it.
class BestBand {
 public:
  explicit BestBand(KeyScale scale) : scale_(scale) {}

  [[nodiscard]] const std::optional<KeyRange>& band() const { return band_; }

  void offer(const KeyRange& band) {
    if (is_beaten_by(band)) band_ = band;
  }

  /// Shrinks a box to the bands that would be better; false if there are none. The box may be
  /// in any increasing numbers, which `to_key` converts to keys.
  template <class ToKey>
  bool clip(BandBox& box, ToKey to_key) const {
    const auto is_better = [&](Key from, Key to) {
      return is_beaten_by({to_key(from), to_key(to)});
    };
    const Key low = box.inner.low;
    const Key high = box.inner.high;
    if (!is_better(low, high)) return false;
    box.outer = {low - find_greatest_passing(
                           low - box.outer.low,
                           [&](Key extension) { return is_better(low - extension, high); }),
                 high + find_greatest_passing(box.outer.high - high, [&](Key extension) {
                   return is_better(low, high + extension);
                 })};
    return true;
  }

 private:
  [[nodiscard]] bool is_beaten_by(const KeyRange& band) const {
    return !band_ || scale_.precedes(band, *band_);
  }

  /// Bisects [0, limit]; `passes(0)` must be true.
  template <class Predicate>
  static Key find_greatest_passing(Key limit, Predicate passes) {
    if (passes(limit)) return limit;
    Key passing = 0;
    while (limit - passing > 1) {
      const Key middle = passing + (limit - passing) / 2;
      (passes(middle) ? passing : limit) = middle;
    }
    return passing;
  }

  KeyScale scale_;
  std::optional<KeyRange> band_;
};

}  // namespace gridreach::band
