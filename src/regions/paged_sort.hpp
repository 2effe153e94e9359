#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/base/paged_vector.hpp"

namespace gridreach::regions {

/// Unstable external merge sort. With a scratch, it sorts runs that fit the pager's resident window
/// and merges them with a heap, so that every pass reads and writes sequentially.
template <class T, class Less>
void sort_paged(base::PagedVector<T>& items, base::Pager& pager, const Less& less) {
  const std::uint64_t size = items.size();
  if (size == 0) return;
  if (!pager.has_scratch()) return std::sort(&items[0], &items[0] + size, less);

  constexpr std::uint64_t run_bytes = 1 << 20, fan_in = 48;
  std::uint64_t run_length = run_bytes / sizeof(T);
  std::vector<T> run;
  for (std::uint64_t begin = 0; begin < size; begin += run_length) {
    const std::uint64_t end = std::min(begin + run_length, size);
    run.clear();
    items.for_each(begin, end, [&](const T& item) { run.push_back(item); });
    std::sort(run.begin(), run.end(), less);
    const T* next = run.data();
    items.for_each(begin, end, [&](T& item) { item = *next++; });
    base::check_cancellation();
  }

  struct Cursor {
    T item;
    std::uint64_t next, end;
  };
  const auto is_later = [&](const Cursor& a, const Cursor& b) { return less(b.item, a.item); };
  std::vector<Cursor> heap;
  for (; run_length < size; run_length *= fan_in) {
    base::PagedVector<T> merged(pager);
    for (std::uint64_t begin = 0; begin < size;) {
      for (; heap.size() < fan_in && begin < size; begin += run_length) {
        heap.push_back({items[begin], begin + 1, std::min(begin + run_length, size)});
      }
      std::ranges::make_heap(heap, is_later);
      while (!heap.empty()) {
        std::ranges::pop_heap(heap, is_later);
        Cursor& cursor = heap.back();
        merged.push_back(cursor.item);
        base::check_cancellation_after(merged.size(), 1);
        if (cursor.next == cursor.end) {
          heap.pop_back();
        } else {
          cursor.item = items[cursor.next++];
          std::ranges::push_heap(heap, is_later);
        }
      }
    }
    items = std::move(merged);
  }
}

}  // namespace gridreach::regions
