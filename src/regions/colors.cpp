#include "gridreach/colors.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <stdexcept>
#include <vector>

#include "core/base/cell_key.hpp"
#include "core/base/layout.hpp"
#include "core/base/radix_sort.hpp"

namespace gridreach {
namespace regions {
namespace {

/// An open-addressing hash table that numbers colors, given as the keys of their channels, in order
/// of insertion.
template <class Key>
class ColorTable {
 public:
  explicit ColorTable(std::size_t channels) : channels_(channels), slots_(1 << 10, none) {}

  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] std::span<const Key> get_color(std::uint32_t number) const {
    return {colors_.data() + number * channels_, channels_};
  }

  std::uint32_t find_or_insert(std::span<const Key> keys) {
    std::uint32_t& slot = find_slot(keys);
    if (slot != none) return slot;
    if (count_ == none - 1) throw std::invalid_argument("grid: has more than 2^32 colors");
    colors_.append_range(keys);
    slot = count_++;
    if (count_ > slots_.size() / 4) {
      slots_.assign(2 * slots_.size(), none);
      base::for_each_cancellable(std::views::iota(0U, count_), [&](std::uint32_t number) {
        find_slot(get_color(number)) = number;
      });
    }
    return count_ - 1;
  }

  static bool are_equal(std::span<const Key> a, const Key* b) {
    Key difference = 0;
    for (const Key key : a) difference |= key ^ *b++;
    return difference == 0;
  }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t& find_slot(std::span<const Key> keys) {
    std::uint64_t hash = 0;
    for (const Key key : keys) hash = (hash ^ hash >> 32 ^ key) * 0x9E3779B97F4A7C15;
    for (hash >>= std::countl_zero(slots_.size() - 1);; ++hash) {
      std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
      if (slot == none || are_equal(keys, get_color(slot).data())) return slot;
    }
  }

  std::size_t channels_;
  std::vector<std::uint32_t> slots_;
  std::vector<Key> colors_;
  std::uint32_t count_ = 0;
};

struct SortedColor {
  std::uint64_t key;
  std::uint32_t number;
};

/// In lexicographic order: sorted by as many channels as fit a key, from the last to the first.
template <class Key>
base::Buffer<SortedColor> sort_colors(const ColorTable<Key>& table, std::size_t channels) {
  constexpr int key_bits = std::numeric_limits<Key>::digits;
  base::Buffer<SortedColor> order(table.count());
  for (std::uint32_t number = 0; number < order.size(); ++number) order[number].number = number;
  for (std::size_t end = channels; end > 0 && order.size() > 1;) {
    const std::size_t count = std::min<std::size_t>(end, 64 / key_bits);
    end -= count;
    std::uint64_t max_key = 0;
    base::for_each_cancellable(order, [&](SortedColor& color) {
      color.key = 0;
      for (const Key key : table.get_color(color.number).subspan(end, count)) {
        color.key = std::rotl(color.key, key_bits) | key;
      }
      max_key = std::max(max_key, color.key);
    });
    base::radix_sort(order, max_key, [](const SortedColor& color) { return color.key; });
  }
  return order;
}

/// `image` has its channels last, and `classes` is dense.
template <class T>
Grid index_typed_colors(const AnyGridView& image, std::span<std::uint32_t> classes) {
  using Key = base::Unsigned<T>;
  const auto channels = static_cast<std::size_t>(image.shape[image.shape.size() - 1]);
  const bool is_mask = image.dtype == DType::boolean;
  constexpr std::uint32_t has_nan = std::numeric_limits<std::uint32_t>::max();
  constexpr std::size_t batch_cells = 1024;
  ColorTable<Key> table(channels);
  std::vector<T> cells(std::min(batch_cells, classes.size()) * channels);
  std::vector<Key> keys(cells.size());
  for (std::size_t first = 0; first < classes.size(); first += batch_cells) {
    const std::size_t count = std::min(batch_cells, classes.size() - first);
    base::gather(image, first * channels, count * channels, cells.data());
    std::ranges::transform(cells, keys.begin(), [=](T cell) {
      return base::to_key(is_mask ? static_cast<T>(cell != 0) : cell);
    });
    for (std::size_t i = 0; i < count; ++i) {
      const std::span<const Key> color(&keys[i * channels], channels);
      if (i > 0 && table.are_equal(color, color.data() - channels)) {
        classes[first + i] = classes[first + i - 1];
      } else {
        const bool is_nan =
            std::ranges::any_of(color, [](Key key) { return std::isnan(base::from_key<T>(key)); });
        classes[first + i] = is_nan ? has_nan : table.find_or_insert(color);
      }
    }
    base::check_cancellation_after(first, batch_cells);
  }

  std::vector<std::uint32_t> ranks(table.count() + 1, table.count());
  Grid colors(image.dtype, {table.count(), static_cast<std::int64_t>(channels)});
  std::uint32_t rank = 0;
  base::for_each_cancellable(sort_colors(table, channels), [&](const SortedColor& color) {
    std::ranges::transform(table.get_color(color.number), &colors.as<T>()(rank, 0),
                           base::from_key<T>);
    ranks[color.number] = rank++;
  });
  base::for_each_cancellable(
      classes, [&](std::uint32_t& number) { number = ranks[std::min(number, table.count())]; });
  return colors;
}

}  // namespace
}  // namespace regions

IndexedColors index_colors(const AnyGridView& picture, int channel_axis,
                           const Checkpoint& checkpoint) {
  const base::CancellationScope cancellation(&checkpoint);
  const int axes = picture.shape.size();
  if (axes < 2 || channel_axis < 0 || channel_axis >= axes || picture.shape[channel_axis] == 0) {
    throw std::invalid_argument(
        "channel_axis: must be a nonempty axis of a grid with at least 2 axes");
  }
  Shape shape;
  Strides strides;
  for (int axis = 0; axis < axes; ++axis) {
    if (axis == channel_axis) continue;
    shape.push_back(picture.shape[axis]);
    strides.push_back(picture.strides[axis]);
  }
  IndexedColors indexed{Grid(DType::uint32, shape, strides)};
  AnyGridView in_memory_order = base::transpose_grid(
      AnyGridView(picture.data, picture.dtype, shape, strides), base::memory_order(shape, strides));
  in_memory_order.shape.push_back(picture.shape[channel_axis]);
  in_memory_order.strides.push_back(picture.strides[channel_axis]);
  const std::span classes(indexed.classes.as<std::uint32_t>().data,
                          static_cast<std::size_t>(cell_count(shape)));
  indexed.colors = dispatch(picture.dtype, [&]<class T>(T) {
    return regions::index_typed_colors<T>(in_memory_order, classes);
  });
  return indexed;
}

}  // namespace gridreach
