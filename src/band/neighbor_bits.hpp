#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/strips/mask_regions.hpp"
#include "gridreach/band.hpp"

/// The 3 x 3 x 3 cells around a center as 27 bits in row-major order. In octal, each digit is a
/// row: the center is 0'000'020'000, and its face neighbors are 0'020'252'020.
namespace gridreach::band {

using NeighborBits = std::uint32_t;

inline constexpr NeighborBits center_bit = 0'000'020'000;
/// The neighbors that precede the center in row-major order.
inline constexpr NeighborBits earlier_neighbors = center_bit - 1;

inline Voxel get_neighbor(Voxel center, int bit) {
  return {center.slice + bit / 9 - 1, center.row + bit / 3 % 3 - 1, center.column + bit % 3 - 1};
}

/// Cells outside the grid are clear.
inline NeighborBits read_neighbor_bits(const strips::BitGrid& grid, Voxel center) {
  const Shape& shape = grid.shape();
  const std::int64_t row_words = grid.words_per_row();
  const std::int64_t word = center.column >> 6;
  const std::int64_t bit = center.column & 63;
  const auto read_row = [&](const simd::Word* words) -> NeighborBits {
    if (bit == 0) return (*words & 3) << 1 | (word > 0 ? words[-1] >> 63 : 0);
    const simd::Word next = bit == 63 && word + 1 < row_words ? words[1] : 0;
    return (*words >> (bit - 1) | next << 2) & 7;
  };
  const auto read_slice = [&](std::int64_t slice) {
    const simd::Word* const words = grid.get_row(slice * shape[1] + center.row) + word;
    return (center.row > 0 ? read_row(words - row_words) : 0) | read_row(words) << 3 |
           (center.row + 1 < shape[1] ? read_row(words + row_words) << 6 : 0);
  };
  return (center.slice > 0 ? read_slice(center.slice - 1) : 0) | read_slice(center.slice) << 9 |
         (center.slice + 1 < shape[0] ? read_slice(center.slice + 1) << 18 : 0);
}

/// Morphological dilation by one step that moves on at most `rank` axes.
constexpr NeighborBits dilate(NeighborBits cells, int rank) {
  const auto on_columns = [](NeighborBits bits) {
    return bits | (bits & 0'666'666'666) >> 1 | (bits & 0'333'333'333) << 1;
  };
  const auto on_rows = [](NeighborBits bits) {
    return bits | (bits & 0'770'770'770) >> 3 | (bits & 0'077'077'077) << 3;
  };
  const auto on_slices = [](NeighborBits bits) {
    return bits | bits >> 9 | (bits & 0'000'777'777) << 9;
  };
  if (rank == 3) return on_slices(on_rows(on_columns(cells)));
  const NeighborBits in_slice = on_rows(cells) | on_columns(cells);
  return rank == 1 ? in_slice | on_slices(cells) : on_rows(on_columns(cells)) | on_slices(in_slice);
}

/// One set neighbor of the center from each connected component of `cells`, by flood fill.
constexpr NeighborBits compute_representatives(NeighborBits cells, int rank) {
  NeighborBits representatives = 0;
  for (NeighborBits remaining = cells & dilate(center_bit, rank); remaining != 0;) {
    NeighborBits component = NeighborBits{1} << std::countr_zero(remaining);
    representatives |= component;
    for (NeighborBits previous = 0; component != previous && (remaining & ~component) != 0;) {
      previous = component;
      component = cells & dilate(component, rank);
    }
    remaining &= ~component;
  }
  return representatives;
}

/// `compute_representatives`, from a table if all cells are in the center's slice.
inline NeighborBits find_representatives(NeighborBits cells, int rank) {
  static constexpr auto table = [] {
    std::array<std::array<std::uint16_t, 512>, 2> entries{};
    for (NeighborBits slice = 0; slice < 512; ++slice) {
      entries[0][slice] = static_cast<std::uint16_t>(compute_representatives(slice << 9, 1) >> 9);
      entries[1][slice] = static_cast<std::uint16_t>(compute_representatives(slice << 9, 2) >> 9);
    }
    return entries;
  }();
  if ((cells & 0'777'000'777) != 0) return compute_representatives(cells, rank);
  return NeighborBits{table[rank == 1 ? 0 : 1][cells >> 9]} << 9;
}

}  // namespace gridreach::band
