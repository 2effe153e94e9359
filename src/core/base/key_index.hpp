#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace gridreach::base {

/// Numbers distinct keys 0, 1, ... in order of first insertion. A hash table with linear probing.
class KeyIndex {
 public:
  /// Returns the index of `key`, which is the previous `size()` if the key is new.
  std::size_t insert(std::uint64_t key) {
    if (2 * keys_.size() >= slots_.size()) [[unlikely]]
      grow();
    Slot& slot = find_slot(key);
    if (slot.index == empty) [[unlikely]] {
      slot = {key, keys_.size()};
      keys_.push_back(key);
    }
    return slot.index;
  }

  [[nodiscard]] std::size_t size() const { return keys_.size(); }
  [[nodiscard]] std::span<const std::uint64_t> keys() const { return keys_; }

 private:
  static constexpr std::size_t empty = ~0UZ;
  struct Slot {
    std::uint64_t key = 0;
    std::size_t index = empty;
  };

  Slot& find_slot(std::uint64_t key) {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;  // Fibonacci hashing.
    std::size_t position = key * golden_ratio >> (64 - slot_bits_);
    while (slots_[position].key != key && slots_[position].index != empty) {
      position = (position + 1) & (slots_.size() - 1);
    }
    return slots_[position];
  }

  void grow() {
    slots_ = {};
    slots_.resize(1UZ << ++slot_bits_);
    for (std::size_t index = 0; index < keys_.size(); ++index) {
      find_slot(keys_[index]) = {keys_[index], index};
    }
  }

  std::vector<Slot> slots_;
  std::vector<std::uint64_t> keys_;
  int slot_bits_ = 5;
};

}  // namespace gridreach::base
