// Included after core/simd/kernel.hpp, so compiled once per instruction set.

HWY_BEFORE_NAMESPACE();
namespace gridreach::scan::HWY_NAMESPACE {

/// The runs of a block's cells and of their earlier neighbors. It counts the starts after a cell,
/// which takes fewer steps than `Runs::at`.
class RunFinder {
 public:
  RunFinder(const Runs& runs, std::int64_t first, std::int64_t distance)
      : starts_(runs.starts + (first >> 6)),
        ranks_after_(runs.ranks + (first >> 6) + 1),
        to_past_neighbor_(1 - distance) {}

  [[nodiscard]] HWY_INLINE std::int64_t own(std::int64_t position) const {
    return last_up_to(position, starts_[position >> 6] >> (position & 63) >> 1);
  }
  [[nodiscard]] HWY_INLINE std::int64_t earlier(std::int64_t position) const {
    position += to_past_neighbor_;
    return last_up_to(position, starts_[position >> 6] >> (position & 63));
  }

 private:
  [[nodiscard]] HWY_INLINE std::int64_t last_up_to(std::int64_t position,
                                                   simd::Word later_starts) const {
    return std::int64_t{ranks_after_[position >> 6] - std::popcount(later_starts)} - 1;
  }

  const simd::Word* starts_;
  const RunId* ranks_after_;
  std::int64_t to_past_neighbor_;
};

}  // namespace gridreach::scan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
