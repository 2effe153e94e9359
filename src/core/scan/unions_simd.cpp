#include <cstring>

#include "core/base/disjoint_sets.hpp"
#include "core/scan/runs.hpp"
#include "core/simd/byte_tables.hpp"

#define GRIDREACH_KERNEL_FILE "core/scan/unions_simd.cpp"
#include "core/simd/kernel.hpp"

#include "core/scan/runs-inl.hpp"
#include "core/simd/bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::scan::HWY_NAMESPACE {

#if GRIDREACH_VECTORS
namespace hn = hwy::HWY_NAMESPACE;
using simd::HWY_NAMESPACE::test_64;
#endif
namespace {

constexpr RunId group_size = simd::word_bits;

/// Replaces the parent of each root in a group with its label, and leaves the others unspecified.
/// Returns the last label.
HWY_INLINE RunId number_roots(RunId* parents, RunId first, RunId count) {
#if GRIDREACH_VECTORS
  const simd::Word roots = test_64<RunId>([&](auto all, std::size_t i) {
    return hn::Eq(hn::LoadU(all, parents + i) - hn::Iota(all, i), hn::Set(all, first));
  });
  const hn::CappedTag<RunId, 8> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
#pragma GCC unroll 16
  for (RunId i = 0; i < group_size; i += hn::MaxLanes(tag)) {
    const std::size_t some = roots >> i & ((1U << hn::MaxLanes(tag)) - 1);
    const auto before = hn::LoadU(
        bytes, reinterpret_cast<const std::uint8_t*>(&simd::byte_tables.set_before[some]));
    hn::StoreU(hn::PromoteTo(tag, before) + hn::Set(tag, count + 1), tag, parents + i);
    count += std::popcount(some);
  }
#else
#pragma GCC unroll 8
  for (RunId i = 0; i < group_size; ++i) parents[i] = count += parents[i] == first + i;
#endif
  return count;
}

}  // namespace

RunId unite_runs(const Runs& runs, std::int64_t first_word, std::int64_t words,
                 const RunAdjacencies& adjacencies) {
  simd::BlockPositions positions;
  RunId* const parent = runs.sets;
  const std::int64_t count =
      simd::list_bits({adjacencies.cells, static_cast<std::size_t>(words)}, positions);
  const RunFinder run(runs, first_word * simd::word_bits, adjacencies.distance);
  constexpr std::int64_t batch = 128;
  std::array<RunId, batch> as, bs;
  RunId joins = 0;
  for (std::int64_t done = 0; done < count; done += batch) {
    // Where regions are large, most pairs are in one set already. Drop those without a branch.
    std::size_t pending_count = 0;
    for (const unsigned position : std::span(&positions[done], std::min(batch, count - done))) {
      const RunId a = as[pending_count] = parent[run.own(position)],
                  b = bs[pending_count] = parent[run.earlier(position)];
      pending_count += parent[a] != parent[b];
    }
    for (std::size_t i = 0; i < pending_count; ++i) {
      // Trees are shallow, so two more steps nearly always reach the roots.
      RunId a = parent[parent[as[i]]], b = parent[parent[bs[i]]];
      if (((parent[a] ^ a) | (parent[b] ^ b)) != 0) [[unlikely]] {
        a = base::find_root(parent, a);
        b = base::find_root(parent, b);
      }
      const RunId root = std::min(a, b);
      parent[a ^ b ^ root] = parent[as[i]] = parent[bs[i]] = root;
      joins += a != b;
    }
  }
  return joins;
}

void number_runs(RunId* sets, RunId runs) {
  // Fast paths for groups of 64 runs with only roots or no roots, and with consecutive parents.
  RunId count = 0, first = 0;
  for (; runs - first >= group_size; first += group_size) {
    RunId* const own = sets + first;
    const RunId parent = own[0];
    RunId is_irregular = 0, recent = 0;
    for (RunId i = 0; i < group_size; ++i) {
      is_irregular |= own[i] - parent - i;
      recent |= own[i] >= first;
    }
    if (is_irregular == 0 && parent == first) {
      for (RunId i = 0; i < group_size; ++i) own[i] = count + 1 + i;
      count += group_size;
    } else if (is_irregular == 0 && recent == 0) {
      std::memcpy(own, sets + parent, group_size * sizeof(RunId));
    } else if (recent == 0) {
#pragma GCC unroll 8
      for (RunId i = 0; i < group_size; ++i) own[i] = sets[own[i]];
    } else {
      // A root then inherits from itself, so there is no branch to mispredict on noise.
      std::array<RunId, group_size> parents;
      std::copy_n(own, group_size, parents.data());
      count = number_roots(own, first, count);
#pragma GCC unroll 8
      for (RunId i = 0; i < group_size; ++i) own[i] = sets[parents[i]];
    }
  }
  base::number_sets(sets, first, runs, count);
}

}  // namespace gridreach::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::scan {

RunId unite_runs(const Runs& runs, std::int64_t first_word, std::int64_t words,
                 const RunAdjacencies& adjacencies) {
  return GRIDREACH_DISPATCH(unite_runs)(runs, first_word, words, adjacencies);
}

void number_runs(RunId* sets, RunId runs) { GRIDREACH_DISPATCH(number_runs)(sets, runs); }

}  // namespace gridreach::scan
#endif
