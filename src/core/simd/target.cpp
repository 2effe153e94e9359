#include "core/simd/target.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <optional>
#include <utility>

#include "core/simd/config.hpp"
#include "gridreach/error.hpp"
#include "gridreach/runtime.hpp"

namespace gridreach {
namespace {

using simd::SimdTarget;

constexpr std::array<std::string_view, 6> target_names = {"avx512-vbmi2", "avx512", "avx2",
                                                          "sse4",         "none",   "neon"};

std::string_view name_of(SimdTarget target) { return target_names.at(std::to_underlying(target)); }

/// Best first. Each test covers the features that Highway compiles that target with.
std::vector<SimdTarget> list_supported_targets() {
  std::vector<SimdTarget> targets;
#if GRIDREACH_HAVE_HIGHWAY && defined(__x86_64__)
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
                    __builtin_cpu_supports("aes") && __builtin_cpu_supports("popcnt");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  const bool vbmi2 = avx512 && __builtin_cpu_supports("avx512vbmi2") &&
                     __builtin_cpu_supports("avx512bitalg") && __builtin_cpu_supports("gfni") &&
                     __builtin_cpu_supports("avx512vpopcntdq");
  if (vbmi2 && (HWY_TARGETS & HWY_AVX3_DL) != 0) targets.push_back(SimdTarget::avx512_vbmi2);
  if (avx512 && (HWY_TARGETS & HWY_AVX3) != 0) targets.push_back(SimdTarget::avx512);
  if (avx2 && (HWY_TARGETS & HWY_AVX2) != 0) targets.push_back(SimdTarget::avx2);
  if (sse4 && (HWY_TARGETS & HWY_SSE4) != 0) targets.push_back(SimdTarget::sse4);
  targets.push_back(SimdTarget::none);
#elif GRIDREACH_HAVE_HIGHWAY && defined(__aarch64__)
  targets.push_back(SimdTarget::neon);
#else
  targets.push_back(SimdTarget::none);
#endif
  return targets;
}

std::optional<SimdTarget> find_supported_target(std::string_view name) {
  for (const SimdTarget target : list_supported_targets()) {
    if (name_of(target) == name) return target;
  }
  return std::nullopt;
}

std::atomic<SimdTarget>& get_active_target() {
  static std::atomic<SimdTarget> active = [] {
    const char* requested = std::getenv("GRIDREACH_SIMD");
    return find_supported_target(requested != nullptr ? requested : "")
        .value_or(list_supported_targets().front());
  }();
  return active;
}

}  // namespace

SimdTarget simd::active_simd_target() {
  return get_active_target().load(std::memory_order_relaxed);
}

BuildInfo build_info() {
  BuildInfo info{GRIDREACH_VERSION, std::string(name_of(simd::active_simd_target())), {}};
  for (const SimdTarget target : list_supported_targets()) {
    info.simd_targets.emplace_back(name_of(target));
  }
  return info;
}

void use_simd_target(std::string_view name) {
  const std::optional<SimdTarget> target = find_supported_target(name);
  if (!target) {
    throw ArgumentError("name", "this build cannot run " + std::string(name) + " here");
  }
  get_active_target() = *target;
}

}  // namespace gridreach
