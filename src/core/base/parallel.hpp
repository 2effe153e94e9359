#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <ranges>

#include "gridreach/runtime.hpp"

namespace gridreach::base {

/// The thread count for a job of `cells` cells. If `requested` is 0, it is the number of usable
/// cores, limited so that each thread has `cells_per_thread` cells to amortize its start.
int choose_thread_count(int requested, std::int64_t cells, std::int64_t cells_per_thread = 1 << 20);

/// Calls `task(0)` to `task(tasks - 1)` on up to `threads` threads, the caller's among them. The
/// first exception ends the work and is rethrown here. `checkpoint` runs between tasks, and in
/// `check_cancellation`.
void parallel_for(std::int64_t tasks, int threads, const Checkpoint& checkpoint,
                  const std::function<void(std::int64_t)>& task);

/// During its lifetime, `check_cancellation` on this thread calls `checkpoint`, and throws if
/// `failed` is set.
class CancellationScope {
 public:
  explicit CancellationScope(const Checkpoint* checkpoint,
                             const std::atomic<bool>* failed = nullptr);
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope();

 private:
  friend void check_cancellation();

  const Checkpoint* checkpoint_;
  const std::atomic<bool>* failed_;
  const CancellationScope* outer_;
};

/// The one cancellation point: throws if an enclosing `CancellationScope` cancels the work.
void check_cancellation();
inline constexpr std::int64_t cancellation_interval = 1 << 20;

/// Calls `check_cancellation` if items [first, first + count) cross a multiple of the interval.
inline void check_cancellation_after(std::uint64_t first, std::uint64_t count) {
  if (first % cancellation_interval + count >= cancellation_interval) check_cancellation();
}

/// Visits each item, and calls `check_cancellation` once per interval.
template <class Range, class Visit>
void for_each_cancellable(Range&& items, const Visit& visit) {
  auto next = std::ranges::begin(items);
  for (std::int64_t left = std::ranges::ssize(items); left > 0; left -= cancellation_interval) {
    for (const auto end = next + std::min(left, cancellation_interval); next != end; ++next)
      visit(*next);
    if (left > cancellation_interval) check_cancellation();
  }
}

}  // namespace gridreach::base
