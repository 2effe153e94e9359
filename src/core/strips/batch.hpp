#pragma once

#include <cstdint>
#include <functional>

#include "gridreach/region_options.hpp"
#include "gridreach/slab.hpp"

namespace gridreach::strips {

/// Splits a job along `RegionOptions::batch_axes` into independent items, one per batch index.
class Batch {
 public:
  /// Takes the options of one item: without batch axes, and with `wrap` and `mask` for its axes.
  using Work = std::function<void(std::int64_t item, const RegionOptions& options)>;

  /// Keeps a reference to `options`.
  Batch(const Shape& shape, const RegionOptions& options);

  /// The number of threads on which `for_each` runs items concurrently.
  [[nodiscard]] int count_item_threads() const;

  [[nodiscard]] std::int64_t size() const { return size_; }
  /// In increasing order.
  [[nodiscard]] const Extents& axes() const { return axes_; }
  /// The index of an item on each of `axes`. Items are numbered in row-major order.
  [[nodiscard]] Extents get_indices(std::int64_t item) const;

  /// One item of a grid with the batch's shape. Further trailing axes are kept, and an absent grid
  /// stays absent.
  template <class Void>
  [[nodiscard]] BasicAnyGrid<Void> select(BasicAnyGrid<Void> grid, std::int64_t item) const {
    if (!grid) return grid;
    const Extents indices = get_indices(item);
    for (int i = 0; i < axes_.size(); ++i)
      grid = grid.slice(static_cast<int>(axes_[i]), indices[i], 1);
    return {grid.data, grid.dtype, drop_axes(grid.shape), drop_axes(grid.strides)};
  }

  /// Calls `work` for each item. Threads take whole items if there are enough; otherwise the items
  /// run in turn, each on all threads.
  void for_each(const Work& work) const;

  [[nodiscard]] Extents drop_axes(const Extents& extents) const;

 private:
  Shape shape_;
  const RegionOptions* options_;
  Extents axes_;
  std::int64_t size_ = 1;
};

/// For a source whose axis 0 is a batch axis, so that its slabs are independent: calls `visit` with
/// the first index of each slab, its cells, and its items. A source of
/// one slab may have any batch axes.
void for_each_batch_slab(
    const SlabSource& source, const RegionOptions& options,
    const std::function<void(std::int64_t first, const Slab&, const Batch&)>& visit);

}  // namespace gridreach::strips
