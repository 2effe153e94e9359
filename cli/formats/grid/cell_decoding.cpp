#include "formats/grid/cell_decoding.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace gridreach::cli::formats {
namespace {

template <class T>
void swap_samples(char* bytes, std::int64_t count) {
  for (; count > 0; --count, bytes += sizeof(T)) {
    T sample{};
    std::memcpy(&sample, bytes, sizeof(T));
    sample = std::byteswap(sample);
    std::memcpy(bytes, &sample, sizeof(T));
  }
}

float convert_half_float(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float magnitude = std::ldexp(static_cast<float>(exponent > 0 ? fraction + 1024 : fraction),
                               std::max(exponent, 1) - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? HUGE_VALF : std::numeric_limits<float>::quiet_NaN();
  return bits >> 15 != 0 ? -magnitude : magnitude;
}

template <class T>
void snap_cells(const GridSpan<T>& grid, const Value& value) {
  const T nodata = value.as<T>().value_or(0);
  if (!std::isnormal(nodata)) return;
  constexpr T tolerance = 2 * std::numeric_limits<float>::epsilon();
  T* const cells = grid.data;
  for (std::int64_t i = 0, count = cell_count(grid.shape); i < count; ++i) {
    const bool matches = std::abs(cells[i] - nodata) < tolerance * std::abs(cells[i] + nodata);
    cells[i] = matches ? nodata : cells[i];
  }
}

}  // namespace

void swap_bytes(void* samples, std::int64_t count, std::int64_t sample_bytes) {
  char* bytes = static_cast<char*>(samples);
  if (sample_bytes == 2) swap_samples<std::uint16_t>(bytes, count);
  if (sample_bytes == 4) swap_samples<std::uint32_t>(bytes, count);
  if (sample_bytes == 8) swap_samples<std::uint64_t>(bytes, count);
}

void widen_half_floats(void* samples, std::int64_t count) {
  char* bytes = static_cast<char*>(samples);
  for (std::int64_t i = count; i-- > 0;) {
    std::uint16_t bits = 0;
    std::memcpy(&bits, bytes + 2 * i, sizeof bits);
    const float cell = convert_half_float(bits);
    std::memcpy(bytes + 4 * i, &cell, sizeof cell);
  }
}

void snap_to_nodata(const AnyGridSpan& cells, const std::optional<Value>& nodata) {
  if (nodata && cells.dtype == DType::float32) snap_cells(cells.as<float>(), *nodata);
  if (nodata && cells.dtype == DType::float64) snap_cells(cells.as<double>(), *nodata);
}

}  // namespace gridreach::cli::formats
