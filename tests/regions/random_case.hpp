#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "regions/oracle.hpp"

namespace gridreach::testing {

class CountingScratch : public Scratch {
 public:
  void trim() override { ++trim_count; }
  std::size_t allocated_bytes = 0, peak_bytes = 0, trim_count = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    peak_bytes = std::max(peak_bytes, allocated_bytes += bytes);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    allocated_bytes -= bytes;
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

/// A random model, and the same as the library takes it: in a random type, memory order and thread
/// count. Each grid has an allocation of its exact size, so that a sanitizer sees any stray read.
class RandomCase {
 public:
  explicit RandomCase(std::uint64_t seed);

  /// From `low` to `high`, both included.
  std::int64_t pick(std::int64_t low, std::int64_t high);
  bool one_in(std::int64_t denominator) { return pick(1, denominator) == 1; }

  /// An uninitialized grid of the model's shape: dense like the grid, or transposed, reversed and
  /// with gaps.
  AnyGridSpan allocate_grid(DType dtype);
  AnyGridView store(const std::vector<double>& values, DType dtype);

  /// The grid in slabs of a few slices, each a copy that the next read destroys. It may have a
  /// scratch.
  SlabSource source(const AnyGridView& intensity = {});
  [[nodiscard]] RegionOptions slab_options() const;

  oracle::GridModel model;
  AnyGridView grid;
  RegionOptions options;

 private:
  void choose_shape();
  void choose_values(DType dtype);
  void choose_options(DType dtype);

  std::mt19937_64 random_;
  CountingScratch scratch_;
  std::vector<Grid> memory_, slab_memory_;
  double min_value_ = 0;
};

/// In row-major order.
std::vector<double> to_doubles(const AnyGridView& grid);

/// Writes into the slices of `out`.
SlabSink make_copying_sink(const AnyGridSpan& out);

/// Runs a property on seeded cases, on every SIMD target that this CPU has. GRIDREACH_TEST_CASES
/// sets their number.
void for_each_random_case(const std::function<void(RandomCase&)>& check);

}  // namespace gridreach::testing
