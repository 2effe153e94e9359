#pragma once

#include <algorithm>
#include <span>

#include "core/base/cell_key.hpp"
#include "core/base/layout.hpp"
#include "core/strips/run_batches.hpp"

/// Reading the cells that lie under runs and regions.
namespace gridreach::regions {

/// Calls `visit(label, values)` with the cells of `grid` under each run.
template <class Visit>
void for_each_run_of(const AnyGridView& grid, const strips::RunBatch& batch, const Visit& visit) {
  dispatch(grid.dtype, [&]<class T>(T) {
    base::Buffer<T> copy(base::is_dense(grid) ? 0 : batch.cells_end);
    const T* cells = copy.data();
    if (copy.empty()) {
      cells = static_cast<const T*>(grid.data) + batch.first;
    } else {
      base::gather(grid, batch.first, batch.cells_end, copy.data());
    }
    for (std::int64_t i = 0; i < batch.count; ++i) {
      visit(batch.labels[i], std::span(cells + batch.begins[i], cells + batch.ends[i]));
    }
  });
}

/// With a tolerance, a region's key is that of its least cell. `key_at(label)` is where it is kept.
template <class KeyAt>
void lower_keys(const AnyGridView& cells, const strips::RunBatch& batch, const KeyAt& key_at) {
  for_each_run_of(cells, batch, [&](scan::RunId label, auto values) {
    key_at(label) = std::min<std::uint64_t>(key_at(label), base::to_key(std::ranges::min(values)));
  });
}

/// Otherwise any of its cells tells. Calls `visit(class_at)`, where `class_at(position)` is a key.
template <class Visit>
void with_classes(const AnyGridView& cells, const scan::ConnectivityPredicate& predicate,
                  const Visit& visit) {
  dispatch(cells.dtype, [&]<class T>(T) {
    const T* const data = static_cast<const T*>(cells.data);
    if (base::is_dense(cells) && !predicate.maps_keys()) {
      visit(
          [data](std::uint64_t position) -> std::uint64_t { return base::to_key(data[position]); });
    } else {
      const bool dense = base::is_dense(cells);
      visit([&](std::int64_t position) {
        return predicate.get_class_key(
            base::to_key(data[dense ? position : base::get_cell_offset(cells, position)]));
      });
    }
  });
}

}  // namespace gridreach::regions
