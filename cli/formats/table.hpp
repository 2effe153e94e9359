#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "formats/features.hpp"

namespace gridreach::cli::formats {

struct Column {
  Field field;
  /// An integer too large for `FieldValue` comes as its digits.
  std::function<FieldValue(std::size_t row)> value;
};

/// Borrows `numbers`.
template <class T>
Column make_column(std::string name, const std::vector<T>& numbers) {
  constexpr bool real = std::is_floating_point_v<T>;
  using Stored = std::conditional_t<real, double, std::int64_t>;
  return {{std::move(name), real ? FieldType::real : FieldType::integer},
          [&numbers](std::size_t row) { return FieldValue(static_cast<Stored>(numbers[row])); }};
}

/// Appends a number with all its digits, and without an exponent if its magnitude is in [1e-5,
/// 1e16).
void append_number(std::string& text, const FieldValue& number);

}  // namespace gridreach::cli::formats
