#include "core/strips/slab_reader.hpp"

#include <algorithm>
#include <utility>

#include "gridreach/error.hpp"

namespace gridreach::strips {

SlabSource make_single_slab_source(const Slab& slab) {
  if (slab.cells.strides.size() != slab.cells.shape.size()) {
    throw ArgumentError("grid", "must have one stride for each axis");
  }
  return {.shape = slab.cells.shape,
          .dtype = slab.cells.dtype,
          .slab_layers = std::max<std::int64_t>(slab.cells.shape[0], 1),
          .read = [&slab](std::int64_t, std::int64_t) { return slab; }};
}

InMemoryJob::InMemoryJob(const AnyGridView& grid, RegionOptions grid_options,
                         const AnyGridView& intensity)
    : slab{grid, std::exchange(grid_options.mask, {}), intensity},
      source(make_single_slab_source(slab)),
      options(std::move(grid_options)) {}

SlabReader::SlabReader(const SlabSource& source) : source_(&source) {
  if (source.shape.size() == 0) throw ArgumentError("grid", "must have at least one axis");
  if (source.slab_layers < 1) throw ArgumentError("slab_layers", "must be at least 1");
  if (cell_count(source.shape) > 0) slabs_ = (source.shape[0] - 1) / source.slab_layers + 1;
}

std::int64_t SlabReader::slices(std::int64_t slab) const {
  return slab + 1 < slabs_ ? source_->slab_layers : source_->shape[0] - first_slice(slab);
}

void SlabReader::check_options(const RegionOptions& options) {
  if (options.mask) {
    throw ArgumentError("mask", "must come with each slab, not with the options");
  }
  if (slabs_ > 1) between_slabs_ = options.checkpoint;
}

ScanConfig SlabReader::config(const RegionOptions& options, const ScanRequirements& requirements) {
  check_axes({nullptr, source_->dtype, source_->shape});
  check_options(options);
  const AxisPermutation permutation = slabs_ == 1 && !requirements.row_major
                                          ? AxisPermutation::memory_order(read(0).cells)
                                          : AxisPermutation::row_major(source_->shape.size());
  return {source_->shape, source_->dtype, permutation, options, requirements};
}

const Slab& SlabReader::read(std::int64_t slab) {
  if (slab == current_) return slab_;
  if (between_slabs_) between_slabs_();
  slab_ = source_->read(first_slice(slab), slices(slab));
  current_ = slab;
  Shape expected = source_->shape;
  expected[0] = slices(slab);
  if (slab_.cells.shape != expected || slab_.cells.dtype != source_->dtype) {
    throw ArgumentError("read", "returned a slab of another shape or type");
  }
  return slab_;
}

}  // namespace gridreach::strips
