#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

namespace gridreach::base {

/// Asks for huge pages if the block is large, since page faults otherwise cost more than the scan.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Memory for `std::free`, on huge pages if large. Throws `std::bad_alloc`.
void* allocate(std::size_t bytes, bool zeroed = false);
void* allocate_aligned(std::size_t bytes, std::size_t alignment);

/// Aligns a block that will be written throughout to cache lines or, if it is large, to huge pages.
/// Unaligned, its ends would take hundreds of page faults.
class AlignedLayout {
 public:
  explicit AlignedLayout(std::size_t bytes);

  /// How many bytes to allocate.
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] void* get_start(void* memory) const;

 private:
  std::size_t unit_, capacity_;
};

template <class T>
void reserve_huge_pages(std::vector<T>& items, std::size_t size) {
  items.reserve(size);
  prefer_huge_pages(items.data(), size * sizeof(T));
}

template <class T>
void resize_with_huge_pages(std::vector<T>& items, std::size_t size) {
  reserve_huge_pages(items, size);
  items.resize(size);
}

template <class T>
struct UninitializedAllocator {
  using value_type = T;

  UninitializedAllocator() = default;
  template <class U>
  UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    if constexpr (alignof(T) > alignof(std::max_align_t)) {
      return static_cast<T*>(allocate_aligned(count * sizeof(T), alignof(T)));
    }
    return static_cast<T*>(base::allocate(count * sizeof(T)));
  }
  void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }
  template <class U>
  void construct(U* address) {
    ::new (static_cast<void*>(address)) U;
  }
  friend bool operator==(UninitializedAllocator, UninitializedAllocator) { return true; }
};

/// A vector whose `resize` leaves new items uninitialized, so untouched pages cost nothing.
template <class T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace gridreach::base
