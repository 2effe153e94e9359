#include "support/spill.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

#include "support/temporary_file.hpp"

namespace gridreach::cli::support {
namespace {

constexpr std::size_t page_size = 4096;

}  // namespace

Spill::~Spill() {
  for (const std::span<std::byte> file : files_) munmap(file.data(), file.size());
}

void Spill::trim() {
  for (const std::span<std::byte> file : files_) madvise(file.data(), file.size(), MADV_DONTNEED);
}

void* Spill::do_allocate(std::size_t bytes, std::size_t alignment) {
  if (std::vector<void*>& blocks = free_blocks_[bytes]; !blocks.empty()) {
    void* block = blocks.back();
    blocks.pop_back();
    return block;
  }
  if (std::cmp_less_equal(bytes, heap_budget_)) {
    heap_budget_ -= static_cast<std::int64_t>(bytes);
    void* block = heap_.allocate(bytes, std::max(alignment, page_size));
    madvise(block, bytes, MADV_POPULATE_WRITE);  // One call is cheaper than a fault for each page.
    return block;
  }
  bytes = (bytes + page_size - 1) / page_size * page_size;
  if (bytes > unused_.size()) {
    // Files grow from 8 MiB to 1 GiB, so that there are few of them.
    const std::size_t size =
        std::max(bytes, std::size_t{8} << (20 + std::min<std::size_t>(files_.size() / 2, 7)));
    unused_ = files_.emplace_back(TemporaryFile().map_bytes(size));
  }
  return std::exchange(unused_, unused_.subspan(bytes)).data();
}

void Spill::do_deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) {
  free_blocks_[bytes].push_back(memory);
}

}  // namespace gridreach::cli::support
