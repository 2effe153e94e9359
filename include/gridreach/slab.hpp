#pragma once

#include <cstdint>
#include <functional>
#include <memory_resource>

#include "gridreach/grid.hpp"

/// Input and output for grids larger than memory. A slice is one index of axis 0 (a row in 2D), and
/// a slab is a range of slices.
namespace gridreach {

/// Here the mask and intensity travel with the cells; those in the options must be unset.
struct Slab {
  AnyGridView cells{};
  AnyGridView mask{};
  AnyGridView intensity{};
};

/// Memory for the tables that grow with the whole grid rather than with one slab. Back it with a
/// mapped file to keep them out of RAM.
class Scratch : public std::pmr::memory_resource {
 public:
  /// Called after every few megabytes touched: the moment to drop pages from RAM.
  virtual void trim() = 0;
};

/// A grid that is read slab by slab. A grid of one slab is read once; otherwise counting reads it
/// once and everything else at most twice.
struct SlabSource {
  Shape shape;
  DType dtype = DType::uint8;
  /// Layers in each slab but the last.
  std::int64_t slab_layers = 1;
  /// Called on the calling thread, with `first` = 0, slab_layers, ... in each pass. The cells must
  /// stay valid until the next call.
  std::function<Slab(std::int64_t first, std::int64_t layers)> read;
  /// Null for the heap.
  Scratch* scratch = nullptr;
};

/// Lends room for a slab of the result, then takes it back filled. Slabs come in order.
struct SlabSink {
  std::function<AnyGridSpan(std::int64_t first, std::int64_t layers)> lend;
  std::function<void(std::int64_t first, const AnyGridView& cells)> write;
};

}  // namespace gridreach
