#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>

#include "gridreach/dtype.hpp"

namespace gridreach {

/// A cell value of any type, held without loss. It converts from any number.
class Value {
 public:
  using Number = std::variant<std::int64_t, std::uint64_t, double>;

  constexpr Value() = default;

  template <Cell T>
  constexpr Value(T number) {
    if constexpr (std::is_floating_point_v<T>) {
      number_ = static_cast<double>(number);
    } else if constexpr (std::is_signed_v<T>) {
      number_ = static_cast<std::int64_t>(number);
    } else if (std::in_range<std::int64_t>(static_cast<std::uint64_t>(number))) {
      number_ = static_cast<std::int64_t>(number);
    } else {
      number_ = static_cast<std::uint64_t>(number);
    }
  }

  /// Holds `uint64_t` only for values that `int64_t` cannot.
  [[nodiscard]] constexpr const Number& number() const { return number_; }

  [[nodiscard]] constexpr double to_double() const {
    return std::visit([](auto number) { return static_cast<double>(number); }, number_);
  }

  /// The cell of type T that this value names, if there is one. Floats round to the nearest, so
  /// 0.1 names a float32 cell; integers never do, so neither 1.5 nor 300 names a uint8 cell.
  template <Cell T>
  [[nodiscard]] std::optional<T> as() const {
    return std::visit([](auto number) { return convert<T>(number); }, number_);
  }

  friend constexpr bool operator==(const Value&, const Value&) = default;

 private:
  template <class T, class From>
  static std::optional<T> convert(From number) {
    bool fits = false;
    if constexpr (std::is_floating_point_v<T>) {
      fits = std::isinf(static_cast<T>(number)) == std::isinf(static_cast<double>(number));
    } else if constexpr (std::is_floating_point_v<From>) {
      fits = number == std::trunc(number) &&
             number >= static_cast<double>(std::numeric_limits<T>::min()) &&
             number < std::ldexp(1.0, std::numeric_limits<T>::digits);
    } else {
      fits = std::in_range<T>(number);
    }
    return fits ? std::optional<T>(static_cast<T>(number)) : std::nullopt;
  }

  Number number_;
};

}  // namespace gridreach
