#include "band/keys.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "core/base/cell_key.hpp"
#include "core/scan/predicate.hpp"

namespace gridreach::band {
namespace {

/// `high - low` as its rounded value and the rounding error (Knuth's two-sum). A difference
/// that overflows is flagged and taken of the halves, which are exact at that size.
std::tuple<bool, double, double> compute_exact_width(double low, double high) {
  const bool overflows = std::isinf(high - low);
  if (overflows) {
    low /= 2;
    high /= 2;
  }
  const double rounded = high - low;
  const double from_low = rounded - high;
  return {overflows, rounded, (high - (rounded - from_low)) - (low + from_low)};
}

}  // namespace

Key KeyScale::get_key(const void* cells, std::int64_t offset) const {
  return dispatch(dtype_, [&]<class T>(T) -> Key {
    return base::to_key(static_cast<const T*>(cells)[offset]);
  });
}

Value KeyScale::to_value(Key key) const {
  // No cell has the key of -0, but a range may end there; adding 0 converts it to +0.
  return dispatch(dtype_, [&]<class T>(T) { return Value(base::from_key<T>(key) + T{0}); });
}

KeyRange KeyScale::get_finite_range() const {
  return dispatch(dtype_, []<class T>(T) {
    return KeyRange{base::to_key(std::numeric_limits<T>::lowest()),
                    base::to_key(std::numeric_limits<T>::max())};
  });
}

KeyRange KeyScale::to_key_range(const Band& band) const {
  const double low = band.low.to_double();
  const double high = band.high.to_double();
  if (!(low <= high)) {
    throw std::invalid_argument(std::format("band: low = {} must be at most high = {}", low, high));
  }

  // An end that the cell type cannot represent is rounded inward, or else is out of its range.
  std::optional<Key> first = scan::find_key(dtype_, band.low);
  std::optional<Key> last = scan::find_key(dtype_, band.high);
  if (!first && low != std::ceil(low)) first = scan::find_key(dtype_, std::ceil(low));
  if (!last && high != std::floor(high)) last = scan::find_key(dtype_, std::floor(high));
  if ((!first && low > 0) || (!last && high < 0)) return {1, 0};
  const KeyRange all = get_finite_range();
  return {std::max(first.value_or(all.low), all.low), std::min(last.value_or(all.high), all.high)};
}

bool KeyScale::precedes(const KeyRange& a, const KeyRange& b) const {
  if (!is_float(dtype_)) return std::pair(a.high - a.low, a.low) < std::pair(b.high - b.low, b.low);
  const auto width = [&](const KeyRange& range) {
    return dtype_ == DType::float32 ? compute_exact_width(base::from_key<float>(range.low),
                                                          base::from_key<float>(range.high))
                                    : compute_exact_width(base::from_key<double>(range.low),
                                                          base::from_key<double>(range.high));
  };
  return std::pair(width(a), a.low) < std::pair(width(b), b.low);
}

}  // namespace gridreach::band
