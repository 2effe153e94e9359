#include "core/base/parallel.hpp"
#include "gridreach/error.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace gridreach::base {
namespace {

/// Unwinds a task because another one failed.
struct TaskCancelled : std::exception {};

/// Scopes nest, so each links to the enclosing one.
thread_local const CancellationScope* innermost = nullptr;

int count_usable_cores() {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
#endif
  return static_cast<int>(std::max(1U, std::thread::hardware_concurrency()));
}

}  // namespace

int choose_thread_count(int requested, std::int64_t cells, std::int64_t cells_per_thread) {
  constexpr int max_threads = 1024;
  if (requested < 0) throw ArgumentError("threads", "must not be negative");
  if (requested > 0) return std::min(requested, max_threads);
  const std::int64_t useful_count = cells / cells_per_thread;
  return useful_count < 2
             ? 1
             : static_cast<int>(std::min<std::int64_t>(useful_count, count_usable_cores()));
}

void parallel_for(std::int64_t tasks, int threads, const Checkpoint& checkpoint,
                  const std::function<void(std::int64_t)>& task) {
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto work = [&](const Checkpoint* own_checkpoint) {
    const CancellationScope cancellation(own_checkpoint, &failed);
    try {
      for (std::int64_t index = next++; index < tasks; index = next++) {
        if (index > 0) check_cancellation();
        task(index);
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> others;
    try {
      while (std::ssize(others) + 1 < std::min<std::int64_t>(threads, tasks)) {
        others.emplace_back(work, nullptr);
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      // No more threads can be created, so the running ones take all tasks.
    }
    work(&checkpoint);
  }
  if (failure) std::rethrow_exception(failure);
}

CancellationScope::CancellationScope(const Checkpoint* checkpoint, const std::atomic<bool>* failed)
    : checkpoint_(checkpoint), failed_(failed), outer_(std::exchange(innermost, this)) {}

CancellationScope::~CancellationScope() { innermost = outer_; }

void check_cancellation() {
  for (const CancellationScope* cancellation = innermost; cancellation != nullptr;
       cancellation = cancellation->outer_) {
    if (cancellation->failed_ != nullptr && cancellation->failed_->load(std::memory_order_relaxed))
      throw TaskCancelled();
    if (cancellation->checkpoint_ != nullptr && *cancellation->checkpoint_)
      (*cancellation->checkpoint_)();
  }
}

}  // namespace gridreach::base
