#include "core/strips/batch.hpp"

#include <algorithm>
#include <string>

#include "core/base/parallel.hpp"
#include "core/strips/slab_reader.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"

namespace gridreach::strips {

Batch::Batch(const Shape& shape, const RegionOptions& options) : shape_(shape), options_(&options) {
  for (const int axis : options.batch_axes) {
    if (axis < 0 || axis >= shape.size() || std::ranges::count(options.batch_axes, axis) > 1) {
      throw ArgumentError("batch_axes", "must be distinct axes from 0 to " +
                                            std::to_string(shape.size() - 1) + "; got " +
                                            std::to_string(axis));
    }
    if (std::ranges::contains(options.wrap, axis)) {
      throw ArgumentError("wrap", "axis " + std::to_string(axis) + " is a batch axis");
    }
  }
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!std::ranges::contains(options.batch_axes, axis)) continue;
    axes_.push_back(axis);
    size_ *= shape[axis];
  }
  decode_connectivity(options.connectivity, shape.size() - axes_.size());
  check_mask(options.mask, shape);
}

Extents Batch::get_indices(std::int64_t item) const {
  Extents indices = axes_;
  for (int i = axes_.size() - 1; i >= 0; --i) {
    const std::int64_t length = std::max<std::int64_t>(shape_[static_cast<int>(axes_[i])], 1);
    indices[i] = item % length;
    item /= length;
  }
  return indices;
}

Extents Batch::drop_axes(const Extents& extents) const {
  Extents remaining;
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (!std::ranges::contains(axes_, axis)) remaining.push_back(extents[axis]);
  }
  return remaining;
}

int Batch::count_item_threads() const {
  const int threads = base::choose_thread_count(options_->threads, cell_count(shape_));
  return size_ >= threads ? threads : 1;
}

void Batch::for_each(const Work& work) const {
  const int item_threads = count_item_threads();
  RegionOptions shared = *options_;
  shared.batch_axes.clear();
  shared.checkpoint = nullptr;  // `parallel_for` calls it, on the calling thread only.
  if (item_threads > 1) shared.threads = 1;
  for (int& axis : shared.wrap) {
    axis -= static_cast<int>(
        std::ranges::count_if(axes_, [&](std::int64_t batch_axis) { return batch_axis < axis; }));
  }
  base::parallel_for(size_, item_threads, options_->checkpoint, [&](std::int64_t item) {
    RegionOptions options = shared;
    options.mask = select(shared.mask, item);
    work(item, options);
  });
}

void for_each_batch_slab(
    const SlabSource& source, const RegionOptions& options,
    const std::function<void(std::int64_t, const Slab&, const Batch&)>& visit) {
  if (!std::ranges::contains(options.batch_axes, 0) && source.slab_layers < source.shape[0]) {
    throw ArgumentError("batch_axes", "must include axis 0 if the grid is read in slabs");
  }
  SlabReader reader(source);
  reader.check_options(options);
  RegionOptions slab_options = options;
  for (std::int64_t index = 0; index < reader.slabs(); ++index) {
    const Slab& slab = reader.read(index);
    slab_options.mask = slab.mask;
    visit(reader.first_slice(index), slab, Batch(slab.cells.shape, slab_options));
  }
}

}  // namespace gridreach::strips
