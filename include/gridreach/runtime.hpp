#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gridreach {

/// Called now and then during long work, on the calling thread only. Throw from it to stop the
/// work: the exception reaches the caller once all threads have ended.
using Checkpoint = std::function<void()>;

struct BuildInfo {
  std::string version;
  /// The instruction set in use: "avx512-vbmi2", "avx512", "avx2", "sse4", "neon" or "none".
  std::string simd;
  /// All that this build and this CPU can run, best first. Only "none" if built without Highway.
  std::vector<std::string> simd_targets;
};

BuildInfo build_info();

/// Switches the process to one of `build_info().simd_targets`, to test or time it. The environment
/// variable GRIDREACH_SIMD does the same at start-up. Results never depend on the choice.
void use_simd_target(std::string_view name);

}  // namespace gridreach
