#pragma once

#include <cstddef>

namespace gridreach::simd {

/// The x86-64 targets are in the order of the table in GRIDREACH_DISPATCH.
enum class SimdTarget : unsigned char { avx512_vbmi2, avx512, avx2, sse4, none, neon };

/// Always one that was compiled and that this CPU runs.
SimdTarget active_simd_target();

template <class Function, std::size_t Targets>
Function choose_kernel(const Function (&table)[Targets]) {
  return table[static_cast<std::size_t>(active_simd_target())];
}

}  // namespace gridreach::simd
