#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/strips/strips.hpp"

namespace gridreach::strips {

/// Scans a grid once, in cache-sized strips, and retains none of them.
class SinglePassDriver {
 public:
  /// Called sequentially, in the order of the strips.
  using Fold = std::function<void()>;
  /// Called on any thread. The returned `Fold` must own whatever it needs from the strip.
  using Work = std::function<Fold(Strip&)>;

  SinglePassDriver(const ScanConfig& config, bool mark_end)
      : config_(&config), cutter_(config, mark_end) {}

  /// Scans the next slab.
  void push(const Slab& slab, bool is_last, const Work& work);

  /// The number of strips into which `push` cuts a slab.
  static std::int64_t count_strips(std::int64_t slices, std::int64_t cells, int threads);

 private:
  const ScanConfig* config_;
  StripCutter cutter_;
  /// Unused strips, retained for their buffers.
  std::vector<std::unique_ptr<Strip>> idle_strips_;
};

}  // namespace gridreach::strips
