#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <memory_resource>
#include <numeric>
#include <vector>

#include "gridreach/stream.hpp"

namespace gridreach::testing {
namespace {

/// Keeps the scratch, which the bound does not cover, out of the heap's growth.
class PreallocatedScratch : public Scratch {
 public:
  PreallocatedScratch() { static_cast<void>(arena_.allocate(1)); }
  void trim() override {}

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    return arena_.allocate(bytes, alignment);
  }
  void do_deallocate(void* /*memory*/, std::size_t /*bytes*/, std::size_t /*alignment*/) override {}
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::pmr::monotonic_buffer_resource arena_{64 << 20};
};

std::int64_t get_heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
}

/// The heap's growth when the table is passed on, at which point a slab's sums are still alive.
std::int64_t measure_heap_growth(const Slab& slab, const RegionOptions& options,
                                 const MeasureOptions& extras) {
  PreallocatedScratch scratch;
  const SlabSource source{slab.cells.shape, slab.cells.dtype, slab.cells.shape[0],
                          [&](auto, auto) { return slab; }, &scratch};
  const std::int64_t before = get_heap_bytes();
  std::int64_t growth = 0;
  measure(source, [&](const RegionTable&) { growth = get_heap_bytes() - before; }, options, extras);
  return growth;
}

TEST(MeasureWorkingBytes, BoundsTheHeapTightlyWhereEveryCellIsARegion) {
  std::vector<int> cells(1 << 16);
  std::ranges::iota(cells, 0);
  const std::vector<MeasureOptions> requests{
      {.spacing = {}, .rim = true},
      {.properties = {"size"}},
      {.properties = {"moments_weighted", "inertia_tensor", "euler_number"}}};
  for (const Shape& shape : {Shape{256, 256}, Shape{16, 64, 64}}) {
    const GridView<int> grid{cells.data(), shape};
    for (const RegionOptions& options :
         {RegionOptions{.threads = 1}, RegionOptions{.threads = 1, .by = Grouping::value}}) {
      for (MeasureOptions extras : requests) {
        const std::int64_t growth = measure_heap_growth({grid, {}, grid}, options, extras);
        if (growth == 0) GTEST_SKIP() << "a sanitizer replaces the allocator";
        if (extras.properties.empty()) {
          EXPECT_LE(growth, working_bytes(Job::measure, shape, DType::int32, options));
        }
        extras.intensity = grid;
        const std::int64_t bound = working_bytes(shape, DType::int32, options, extras);
        EXPECT_LE(growth, bound);
        EXPECT_LE(bound, 3 * growth + (8 << 20));
      }
    }
  }
}

}  // namespace
}  // namespace gridreach::testing
