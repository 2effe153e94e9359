#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/base/buffer.hpp"
#include "core/base/parallel.hpp"
#include "gridreach/slab.hpp"

namespace gridreach::base {

/// Allocates the chunks of a job's paged vectors, and trims the `Scratch` after a fixed number of
/// chunks were accessed.
class Pager {
 public:
  static constexpr std::size_t chunk_bytes = std::size_t{64} << 10;

  explicit Pager(Scratch* scratch) : scratch_(scratch) {}

  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;
  ~Pager() = default;

  /// The other functions require a `Scratch`.
  [[nodiscard]] bool has_scratch() const { return scratch_ != nullptr; }

  void* allocate_chunk() { return scratch_->allocate(chunk_bytes); }
  void deallocate_chunk(void* chunk) { scratch_->deallocate(chunk, chunk_bytes); }

  /// Counts an access to a chunk, once per epoch. `last_epoch` is stored with the chunk.
  void touch(std::uint64_t& last_epoch) {
    if (last_epoch != epoch_) [[unlikely]]
      count(last_epoch);
  }

 private:
  [[gnu::noinline]] void count(std::uint64_t& last_epoch) {
    if (++touched_ == chunks_between_trims) {
      scratch_->trim();
      touched_ = 0;
      ++epoch_;
    }
    last_epoch = epoch_;
  }

  static constexpr int chunks_between_trims = 128;
  Scratch* scratch_;
  std::uint64_t epoch_ = 1;
  int touched_ = 0;
};

/// A vector that may exceed memory, stored in chunks of the job's `Scratch`. Without one it is a
/// plain array, which is faster to index. Not thread-safe, even for reading. Growing invalidates
/// references.
template <class T>
class PagedVector {
 public:
  explicit PagedVector(Pager& pager) : pager_(&pager) {}
  PagedVector(Pager& pager, std::uint64_t size, const T& value) : pager_(&pager) {
    grow(size, value);
  }
  PagedVector(PagedVector&& other) noexcept : pager_(other.pager_) { swap(other); }
  PagedVector& operator=(PagedVector&& other) noexcept {
    swap(other);
    return *this;
  }
  ~PagedVector() {
    for (const Chunk& chunk : chunks_) pager_->deallocate_chunk(chunk.items);
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }

  T& operator[](std::uint64_t index) {
    if (plain_.data() != nullptr) [[likely]]
      return plain_[index];
    Chunk& chunk = chunks_[index / chunk_items];
    pager_->touch(chunk.epoch);
    return chunk.items[index % chunk_items];
  }

  void push_back(const T& item) {
    reserve_contiguous(1);
    (*this)[size_++] = item;
  }

  /// The new items are uninitialized.
  void grow(std::uint64_t size) {
    while (size_ < size) size_ += reserve_contiguous(size - size_);
  }

  void grow(std::uint64_t size, const T& value) {
    while (size_ < size) {
      const std::uint64_t count = reserve_contiguous(size - size_);
      std::fill_n(&(*this)[size_], count, value);
      size_ += count;
    }
  }

  void append(std::span<const T> items) {
    while (!items.empty()) {
      const std::uint64_t count = reserve_contiguous(items.size());
      std::copy_n(items.data(), count, &(*this)[size_]);
      size_ += count;
      items = items.subspan(count);
    }
  }

  /// Faster than indexing each.
  template <class Visit>
  void for_each(std::uint64_t begin, std::uint64_t end, const Visit& visit) {
    constexpr int cancellation_chunk_interval = 128;
    for (std::uint64_t chunk = 1; begin < end; ++chunk) {
      if (chunk % cancellation_chunk_interval == 0) check_cancellation();
      const std::uint64_t count = std::min(end - begin, chunk_items - begin % chunk_items);
      for (T& item : std::span(&(*this)[begin], count)) visit(item);
      begin += count;
    }
  }

  /// Keeps the capacity.
  void shrink(std::uint64_t size) { size_ = size; }

 private:
  struct Chunk {
    T* items;
    std::uint64_t epoch;
  };
  static constexpr std::uint64_t chunk_items = Pager::chunk_bytes / sizeof(T);

  /// Returns how many of the `requested` items can be appended contiguously.
  std::uint64_t reserve_contiguous(std::uint64_t requested) {
    if (!pager_->has_scratch()) {
      if (size_ + requested > plain_.size()) plain_.resize(size_ + requested);
      return requested;
    }
    if (size_ == chunks_.size() * chunk_items) {
      if (chunks_.size() == chunks_.capacity()) chunks_.reserve(2 * chunks_.size() + 1);
      chunks_.push_back({static_cast<T*>(pager_->allocate_chunk()), 0});
    }
    return std::min(requested, chunk_items - size_ % chunk_items);
  }

  void swap(PagedVector& other) noexcept {
    std::swap(pager_, other.pager_);
    std::swap(plain_, other.plain_);
    std::swap(chunks_, other.chunks_);
    std::swap(size_, other.size_);
  }

  Pager* pager_;
  Buffer<T> plain_;
  std::vector<Chunk> chunks_;
  std::uint64_t size_ = 0;
};

}  // namespace gridreach::base
