#include "core/strips/single_pass_driver.hpp"

#include <algorithm>
#include <mutex>

#include "core/base/parallel.hpp"

namespace gridreach::strips {

std::int64_t SinglePassDriver::count_strips(std::int64_t slices, std::int64_t cells, int threads) {
  constexpr std::int64_t min_cells = 1 << 20;
  constexpr std::int64_t max_strips = 1 << 14;  // Bounds the memory of the list of cuts.
  const std::int64_t per_thread =
      std::min({slices / min_strip_slices, cells / min_cells, max_strips}) / threads;
  return std::max<std::int64_t>(per_thread, 1) * threads;
}

void SinglePassDriver::push(const Slab& slab, bool is_last, const Work& work) {
  const std::int64_t cells = slab.cells ? cell_count(slab.cells.shape) : 0;
  const std::int64_t slices =
      cells > 0 ? config_->permutation.permute_axes(slab.cells).shape[scan::slice_axis] : 0;
  const int threads = base::choose_thread_count(config_->threads, cells);
  const auto cuts = cutter_.cut(slab, count_strips(slices, cells, threads), is_last);

  std::mutex mutex;
  std::vector<Fold> pending(cuts.size());
  std::size_t next_fold = 0;
  base::parallel_for(std::ssize(cuts), threads, config_->checkpoint, [&](std::int64_t index) {
    std::unique_lock lock(mutex);
    if (idle_strips_.empty()) idle_strips_.push_back(std::make_unique<Strip>());
    std::unique_ptr<Strip> strip = std::move(idle_strips_.back());
    idle_strips_.pop_back();
    lock.unlock();

    strip->cut = cuts[index];
    strip->scan_cells(*config_);
    Fold fold = work(*strip);

    lock.lock();
    idle_strips_.push_back(std::move(strip));
    pending[index] = std::move(fold);
    for (; next_fold < pending.size() && pending[next_fold]; ++next_fold) {
      std::exchange(pending[next_fold], nullptr)();
    }
  });
}

}  // namespace gridreach::strips
