#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/cell_key.hpp"
#include "core/base/layout.hpp"

namespace gridreach::regions {

/// Reads single cells of any type as keys, for code that is not a template over the type.
class KeyReader {
 public:
  explicit KeyReader(const AnyGridView& cells)
      : cells_(cells),
        is_dense_(base::is_dense(cells)),
        max_key_(cells.dtype == DType::boolean ? 1 : ~std::uint64_t{0}),
        read_(dispatch(cells.dtype, []<class T>(T) { return &read_key<T>; })) {}

  /// The key at a row-major position.
  std::uint64_t operator[](std::int64_t position) const {
    const std::int64_t offset = is_dense_ ? position : base::get_cell_offset(cells_, position);
    return std::min(read_(cells_.data, offset), max_key_);
  }

 private:
  template <class T>
  static std::uint64_t read_key(const void* cells, std::int64_t offset) {
    return base::to_key(static_cast<const T*>(cells)[offset]);
  }

  AnyGridView cells_;
  bool is_dense_;
  std::uint64_t max_key_;
  std::uint64_t (*read_)(const void*, std::int64_t);
};

}  // namespace gridreach::regions
