#include <bit>
#include <cstring>
#include <utility>

#include "core/base/disjoint_sets.hpp"
#include "gridreach/regions.hpp"
#include "vision/segmentation/merges.hpp"

namespace gridreach::vision {
namespace {

/// Calls `visit(column)` for the cells of a row that have one of these bits. They are found 64 at a
/// time, since a branch on each cell of a fragmented map is often mispredicted.
template <class Visit>
void for_each_with_bits(const std::uint8_t* row, std::int64_t columns, std::uint8_t bits,
                        const Visit& visit) {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t ones = 0x0101010101010101;
  std::int64_t start = 0;
  for (; start + 64 <= columns; start += 64) {
    std::uint64_t found = 0;
    for (int i = 0; i < 64; i += 8) {
      std::uint64_t cells = 0;
      std::memcpy(&cells, row + start + i, sizeof cells);
      cells &= ones * bits;
      const std::uint64_t nonzero = (((cells & ones * 0x7F) + ones * 0x7F) | cells) & ones * 0x80;
      found |= (nonzero * 0x0002040810204081 >> 56U) << i;
    }
    for (; found != 0; found &= found - 1) visit(start + std::countr_zero(found));
  }
  for (; start < columns; ++start) {
    if ((row[start] & bits) != 0) visit(start);
  }
}

void mark_edges(const std::uint8_t* own, const std::uint8_t* right, const std::uint8_t* below,
                std::int64_t count, const ConfusionTable& confusions,
                std::uint8_t* __restrict edges) {
  for (std::int64_t i = 0; i < count; ++i) {
    const ViewerSet* of_own = confusions.get_row(own[i]);
    edges[i] = of_own[right[i]] | of_own[below[i]] << 4U;
  }
}

/// Marks the vanishing edges of one row of blocks, and sums them by block and pair of classes.
/// Regions may number millions, so a place is a block's fraction of a pair's border.
void find_confused_borders(const Classes& classes, const ConfusionTable& confusions,
                           std::int64_t first, std::int64_t last, std::int64_t block,
                           std::uint8_t* vanished, std::vector<ConfusedBorder>& borders) {
  const std::int64_t columns = classes.columns();
  std::vector<std::uint32_t> slots(1U << 16U);
  for (std::int64_t left = 0; left < columns; left += block) {
    const std::int64_t width = std::min(block, columns - left);
    const std::size_t earlier = borders.size();
    for (std::int64_t row = first; row < last; ++row) {
      const std::uint8_t* own = classes[row] + left;
      const std::uint8_t* below = classes.get_clamped(row + 1) + left;
      std::uint8_t* edges = vanished + row * columns + left;
      const std::int64_t with_next = std::min(width, columns - left - 1);
      mark_edges(own, own + 1, below, with_next, confusions, edges);
      mark_edges(own + with_next, own + with_next, below + with_next, width - with_next, confusions,
                 edges + with_next);
      for (const bool down : {false, true}) {
        const std::uint8_t* other = down ? below : own + 1;
        for_each_with_bits(edges, width, down ? 0xF0 : 0x0F, [&](std::int64_t i) {
          const std::uint8_t low = std::min(own[i], other[i]);
          const std::uint8_t high = own[i] ^ other[i] ^ low;
          std::uint32_t& slot = slots[low << 8U | high];
          if (slot <= earlier) {
            borders.push_back({low, high});
            slot = static_cast<std::uint32_t>(borders.size());
          }
          Place& place = borders[slot - 1].place;
          add_edge(place, row, left + i);
          update_representative(place, row, left + i, (first + last) / 2, left + width / 2);
        });
      }
    }
  }
}

/// The number of successful unions for `viewer`. Label 0 is the background.
std::uint64_t count_lost_regions(const Plane<std::uint32_t>& labels, std::uint64_t regions,
                                 const std::uint8_t* vanished, Viewer viewer) {
  auto parents = base::make_singletons<std::uint32_t>(regions + 1);
  const std::int64_t columns = labels.columns();
  std::vector<std::uint64_t> pairs(static_cast<std::size_t>(columns));
  // Most edges lie between two regions that were joined a moment ago.
  std::vector<std::uint64_t> cache(1U << 12U);
  std::uint64_t lost = 0;
  for (std::int64_t row = 0; row < labels.rows(); ++row) {
    if (row % 256 == 0) base::check_cancellation();
    const std::uint32_t* own = labels[row];
    for (const bool down : {false, true}) {
      const std::uint32_t* other = own + (down ? columns : 1);
      std::size_t count = 0;
      const auto bit = static_cast<std::uint8_t>(get_viewer_bit(viewer) << (down ? 4U : 0U));
      for_each_with_bits(vanished + row * columns, columns, bit, [&](std::int64_t column) {
        const auto [low, high] = std::minmax({own[column], other[column]});
        const std::uint64_t pair = pairs[count] = std::uint64_t{low} << 32U | high;
        count += std::exchange(cache[pair * 0x9E3779B97F4A7C15 >> 52U], pair) != pair ? 1 : 0;
      });
      for (const std::uint64_t pair : std::span(pairs).first(count)) {
        lost += base::unite(parents.data(), static_cast<std::uint32_t>(pair >> 32U),
                            static_cast<std::uint32_t>(pair))
                    ? 1
                    : 0;
      }
    }
  }
  return lost;
}

}  // namespace

Merges merge_cells(const Classes& classes, std::optional<std::uint8_t> background,
                   const ConfusionTable& confusions, const StripExecutor& executor) {
  Merges merges{.vanished = Grid(DType::uint8, classes.view().shape)};
  std::uint8_t* vanished = merges.vanished.as<std::uint8_t>().data;
  const std::int64_t longer = std::max(classes.rows(), classes.columns());
  const std::int64_t block =
      longer < 768 ? std::max<std::int64_t>(32, longer / 12) : longer / 768 * 64;
  merges.borders = executor.collect<ConfusedBorder>(
      classes.rows(), block, [&](auto first, auto last, auto& found) {
        find_confused_borders(classes, confusions, first, last, block, vanished, found);
      });

  Plane<std::uint32_t> labels(classes.rows(), classes.columns());
  merges.regions = label(classes.view(), labels.span(),
                         {.background = background.value_or(no_class),
                          .nodata = no_class,
                          .threads = executor.threads(),
                          .checkpoint = executor.checkpoint()});
  ViewerSet affected = 0;
  for (const ConfusedBorder& border : merges.borders)
    affected |= confusions(border.first, border.second);
  // Achromat usually has the most unions, so its task starts first.
  executor.for_each_strip(all_viewers.size(), 1, [&](std::int64_t task, auto) {
    const auto index = all_viewers.size() - 1 - static_cast<std::size_t>(task);
    const Viewer viewer = all_viewers[index];
    merges.regions_seen[index] = merges.regions;
    if ((affected & get_viewer_bit(viewer)) != 0) {
      merges.regions_seen[index] -= count_lost_regions(labels, merges.regions, vanished, viewer);
    }
  });
  return merges;
}

}  // namespace gridreach::vision
