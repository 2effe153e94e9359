#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "gridreach/slab.hpp"

namespace gridreach::cli::support {

/// Memory from the heap up to a budget, and beyond that from temporary files without names,
/// in TMPDIR or /var/tmp.
class Spill : public Scratch {
 public:
  /// What may be in RAM, beyond the budget, between two calls of `trim`.
  static constexpr std::int64_t window_bytes = std::int64_t{8} << 20;

  explicit Spill(std::int64_t heap_budget) : heap_budget_(heap_budget) {}
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill() override;

  void trim() override;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override;
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::int64_t heap_budget_;
  std::pmr::monotonic_buffer_resource heap_;
  std::vector<std::span<std::byte>> files_;
  /// The unallocated part of the last file.
  std::span<std::byte> unused_;
  /// Deallocated blocks, by size. The library allocates few distinct sizes.
  std::map<std::size_t, std::vector<void*>> free_blocks_;
};

}  // namespace gridreach::cli::support
