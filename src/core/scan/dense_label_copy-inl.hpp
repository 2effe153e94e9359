// Copies provisional labels one vector of cells at a time, by permuting those of the row above.
// Included after core/simd/kernel.hpp, so compiled once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace gridreach::scan::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Selects what each run of a block copies from one earlier row, here called the row above.
struct RowCopyMasks {
  /// One cell of each run, in the word where it starts: its first adjacency, if it has any.
  simd::BlockMask chosen;
  /// The chosen cells that copy nothing, or copy from the run before or after the one above.
  simd::BlockMask alone, left, right;
  /// Cells with a run's start above their right neighbor.
  simd::BlockMask next_above;
};

#if GRIDREACH_VECTORS

using SetTag = hn::CappedTag<std::int32_t, 8>;
inline constexpr std::size_t set_lanes = hn::MaxLanes(SetTag());

/// Writes the sets from run `own` on, for the words [begin, end). `above` points at the set of the
/// run above the first cell. It reads one set before and two vectors after those that it needs, and
/// writes one vector too many.
template <bool HasSides>
void permute_parents(const RowCopyMasks& row, std::size_t begin, std::size_t end, RunId* sets,
                     RunId own, const RunId* above) {
  const SetTag tag;
  const hn::Rebind<std::int8_t, SetTag> bytes;
  const auto as_bytes = [&](const simd::Word& word) {
    return hn::LoadU(bytes, reinterpret_cast<const std::int8_t*>(&word));
  };
  const auto* from = reinterpret_cast<const std::int32_t*>(above) - (HasSides ? 1 : 0);
  auto* to = reinterpret_cast<std::int32_t*>(sets + own);
  auto owns = hn::Iota(tag, 0) + hn::Set(tag, static_cast<std::int32_t>(own));
#pragma GCC unroll 2
  for (std::size_t byte = 8 * begin; byte < 8 * end; ++byte) {
    for (std::size_t first = 0; first < 8; first += set_lanes) {
      const auto get_bits = [&](const simd::BlockMask& mask) -> std::size_t {
        return reinterpret_cast<const std::uint8_t*>(mask.data())[byte] >> first &
               ((1U << set_lanes) - 1);
      };
      const std::size_t chosen = get_bits(row.chosen), next_above = get_bits(row.next_above);
      // For each cell, the index of the set that it copies; negative for none.
      simd::Word steps = simd::byte_tables.set_before[next_above] +
                         (simd::byte_tables.bits[get_bits(row.alone)] << 7);
      if constexpr (HasSides) {
        steps += simd::byte_tables.bits[255] + simd::byte_tables.bits[get_bits(row.right)] -
                 simd::byte_tables.bits[get_bits(row.left)];
      }
      const auto step = hn::PromoteTo(
          tag, hn::TableLookupBytes(as_bytes(steps),
                                    as_bytes(simd::byte_tables.set_bit_indices[chosen])));
      const auto lane = hn::IndicesFromVec(tag, step & hn::Set(tag, set_lanes - 1));
      auto parents = hn::TableLookupLanes(hn::LoadU(tag, from), lane);
      if constexpr (HasSides) {
        parents = hn::IfNegativeThenElse(
            hn::ShiftLeft<31 - std::countr_zero(set_lanes)>(step),
            hn::TableLookupLanes(hn::LoadU(tag, from + set_lanes), lane), parents);
      }
      hn::StoreU(hn::IfNegativeThenElse(step, owns, parents), tag, to);
      owns += hn::Set(tag, simd::byte_tables.count[chosen]);
      to += simd::byte_tables.count[chosen];
      from += simd::byte_tables.count[next_above];
    }
  }
}

#endif

}  // namespace gridreach::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
