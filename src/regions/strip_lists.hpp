#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "core/base/paged_vector.hpp"
#include "core/strips/two_pass_driver.hpp"

namespace gridreach::regions {

/// Returns the label map of the strip with this index.
using LabelMapSource = std::function<strips::LabelMap(std::size_t)>;

inline LabelMapSource make_label_map_source(strips::TwoPassDriver& driver) {
  return [&driver](std::size_t strip) { return driver.make_label_map(strip); };
}

/// One list per strip, made in the first pass and read once the labels are final. The lists of the
/// last slab are moved rather than copied to paged memory, so a grid of one slab copies nothing.
template <class T>
class StripLists {
 public:
  StripLists(base::Pager& pager, LabelMapSource make_label_map)
      : pager_(&pager), make_label_map_(std::move(make_label_map)), paged_items_(pager) {}

  /// Appends the next strip's list.
  void add(base::Buffer<T> list, bool is_last_slab) {
    item_count_ += list.size();
    if (is_last_slab) {
      last_lists_.push_back(std::move(list));
    } else {
      paged_items_.append(list);
      offsets_.push_back(paged_items_.size());
    }
  }

  [[nodiscard]] bool empty() const { return item_count_ == 0; }

  /// Calls `visit(map, index, item)` with the label map of the item's strip and its index there.
  template <class Visit>
  void for_each(const Visit& visit) {
    if (empty()) return;
    const std::size_t paged_count = offsets_.size() - 1;
    for (std::size_t strip = 0; strip < paged_count + last_lists_.size(); ++strip) {
      const strips::LabelMap map = make_label_map_(strip);
      std::size_t index = 0;
      const auto visit_next = [&](const T& item) { visit(map, index++, item); };
      if (strip < paged_count) {
        paged_items_.for_each(offsets_[strip], offsets_[strip + 1], visit_next);
      } else {
        base::for_each_cancellable(last_lists_[strip - paged_count], visit_next);
      }
    }
  }

  /// Releases the memory.
  void clear() { *this = StripLists(*pager_, make_label_map_); }

 private:
  base::Pager* pager_;
  LabelMapSource make_label_map_;
  base::PagedVector<T> paged_items_;
  std::vector<std::uint64_t> offsets_{0};
  std::vector<base::Buffer<T>> last_lists_;
  std::uint64_t item_count_ = 0;
};

/// For lists indexed by the strips' labels: calls `visit(label, item)` with the final label.
template <class T, class Visit>
void for_each_labeled(StripLists<T>& lists, const Visit& visit) {
  lists.for_each([&](const strips::LabelMap& map, std::size_t label, const T& item) {
    visit(strips::map_label(map, static_cast<scan::RunId>(label)), item);
  });
}

/// For lists of pairs of regions `a` and `b`: calls `visit(a, b, pair)` with the final labels,
/// unless they are equal.
template <class Pair, class Visit>
void for_each_pair(StripLists<Pair>& pairs, const Visit& visit) {
  pairs.for_each([&](const strips::LabelMap& map, std::size_t /*index*/, const Pair& pair) {
    const std::uint64_t a = strips::map_label(map, pair.a), b = strips::map_label(map, pair.b);
    if (a != b) visit(a, b, pair);
  });
}

}  // namespace gridreach::regions
