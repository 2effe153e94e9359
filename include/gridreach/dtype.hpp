#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace gridreach {

/// The type of a cell, in the machine's byte order. The names are NumPy's.
enum class DType : std::uint8_t {
  boolean,
  uint8,
  int8,
  uint16,
  int16,
  uint32,
  int32,
  uint64,
  int64,
  float32,
  float64,
};

template <class T>
concept Cell = std::is_arithmetic_v<T> && sizeof(T) <= 8;

template <Cell T>
constexpr DType dtype_of() {
  if constexpr (std::is_same_v<std::remove_const_t<T>, bool>) {
    return DType::boolean;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::float32 : DType::float64;
  } else if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> ? DType::int8 : DType::uint8;
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? DType::int16 : DType::uint16;
  } else if constexpr (sizeof(T) == 4) {
    return std::is_signed_v<T> ? DType::int32 : DType::uint32;
  } else {
    return std::is_signed_v<T> ? DType::int64 : DType::uint64;
  }
}

/// Turns a run-time type into a compile-time one: `dispatch(dtype, []<class T>(T) { ... })`.
/// Booleans arrive as `uint8_t`, since arrays from elsewhere may hold any byte for true.
template <class Visitor>
constexpr decltype(auto) dispatch(DType dtype, Visitor&& visit) {
  switch (dtype) {
    case DType::boolean:
    case DType::uint8:
      return visit(std::uint8_t{});
    case DType::int8:
      return visit(std::int8_t{});
    case DType::uint16:
      return visit(std::uint16_t{});
    case DType::int16:
      return visit(std::int16_t{});
    case DType::uint32:
      return visit(std::uint32_t{});
    case DType::int32:
      return visit(std::int32_t{});
    case DType::uint64:
      return visit(std::uint64_t{});
    case DType::int64:
      return visit(std::int64_t{});
    case DType::float32:
      return visit(float{});
    case DType::float64:
      break;
  }
  return visit(double{});
}

/// Bytes in one cell.
constexpr std::int64_t size_of(DType dtype) {
  return dispatch(dtype, []<class T>(T) { return std::int64_t{sizeof(T)}; });
}

constexpr bool is_float(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

/// "bool", "uint8", ..., "float64".
std::string_view name_of(DType dtype);

}  // namespace gridreach
