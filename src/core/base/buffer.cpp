#include "core/base/buffer.hpp"

#include <algorithm>
#include <cstdint>

#if __has_include(<sys/mman.h>)
#include <sys/mman.h>
#endif

namespace gridreach::base {

constexpr std::size_t cache_line = 64, page = 4096, huge_page = std::size_t{2} << 20;

AlignedLayout::AlignedLayout(std::size_t bytes)
    : unit_(bytes < huge_page / 2 ? cache_line : huge_page),
      capacity_((bytes + 2 * unit_ - 1) & -unit_) {
  if (capacity_ < bytes) throw std::bad_alloc();
}

void* AlignedLayout::get_start(void* memory) const {
  return static_cast<std::byte*>(memory) +
         (-reinterpret_cast<std::uintptr_t>(memory) & (unit_ - 1));
}

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes < 2 * huge_page) return;
  const std::size_t skip = page - reinterpret_cast<std::uintptr_t>(memory) % page;
  madvise(static_cast<char*>(memory) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

namespace {

void* check_allocation(void* memory, std::size_t bytes) {
  if (memory == nullptr) throw std::bad_alloc();
  prefer_huge_pages(memory, bytes);
  return memory;
}

}  // namespace

void* allocate(std::size_t bytes, bool zeroed) {
  bytes = std::max<std::size_t>(bytes, 1);
  return check_allocation(zeroed ? std::calloc(bytes, 1) : std::malloc(bytes), bytes);
}

void* allocate_aligned(std::size_t bytes, std::size_t alignment) {
  return check_allocation(std::aligned_alloc(alignment, std::max(bytes, alignment)), bytes);
}

}  // namespace gridreach::base
