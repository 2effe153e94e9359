#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "band/neighbor_bits.hpp"
#include "band/terrain.hpp"
#include "band/threshold.hpp"
#include "core/strips/mask_regions.hpp"

namespace gridreach::band {

/// Flags for the faces of `Terrain::face_axis` that a cell or a region touches.
inline constexpr std::uint8_t first_face = 1, last_face = 2, both_faces = first_face | last_face;

/// Tests whether a band connects the terminals. A probe thresholds the terrain and labels the mask;
/// the queries about regions describe the latest probe.
class Prober {
 public:
  explicit Prober(const Terrain& terrain);

  /// `range` must not be empty, and must contain the value of every point.
  bool connects(const KeyRange& range);

  /// Labels the cells that are in `range` and not in `excluded`.
  void probe_without(const KeyRange& range, const strips::BitGrid& excluded);

  /// Writes the cells in a range to `cells`, without a probe. Returns an estimate of their runs.
  std::int64_t threshold(const KeyRange& range, strips::BitGrid& cells);

  [[nodiscard]] const Terrain& terrain() const { return terrain_; }
  [[nodiscard]] const strips::BitGrid& mask() const { return mask_; }

  /// Regions have numbers from 1 to `max_region()`; a cell outside the mask has 0.
  [[nodiscard]] std::uint32_t max_region() const {
    return static_cast<std::uint32_t>(regions_.count());
  }
  [[nodiscard]] std::uint32_t get_region(Voxel cell) const {
    return get_region(mask_.get_position(cell.slice, cell.row, cell.column));
  }

  /// The face flags of each region. Empty if the terminals are points.
  [[nodiscard]] std::span<const std::uint8_t> region_faces() const { return region_faces_; }
  [[nodiscard]] std::uint8_t get_faces(Voxel cell) const;

  /// The neighbors whose corners `Terrain::avoid` leaves free to step to, and the center.
  [[nodiscard]] NeighborBits get_allowed_steps(Voxel cell) const;
  /// Of the cells in `mask()` that one step from `cell` reaches, at least one in each region.
  [[nodiscard]] NeighborBits find_adjacent_regions(Voxel cell) const;

  /// The indices of the points in each region that has any.
  [[nodiscard]] std::vector<std::vector<std::size_t>> group_points() const;

  /// The cells of the regions that satisfy a predicate.
  [[nodiscard]] strips::BitGrid select_regions(
      const std::function<bool(std::uint32_t)>& is_selected) const;
  /// A boolean grid with the caller's axes.
  [[nodiscard]] Grid to_grid(const strips::BitGrid& cells) const;

  /// The words and runs of all probes so far, which is about proportional to their time.
  [[nodiscard]] std::int64_t work() const { return work_; }
  /// An upper bound on the memory that probes take, and that a graph takes for their regions.
  [[nodiscard]] std::int64_t estimate_bytes() const;

  [[nodiscard]] std::int64_t count_strips() const;
  /// Calls `task(strip, first_row, end_row)` for every strip, in parallel.
  void for_each_strip(
      const std::function<void(std::int64_t, std::int64_t, std::int64_t)>& task) const;

 private:
  [[nodiscard]] std::uint32_t get_region(std::int64_t position) const {
    const auto label = static_cast<std::uint32_t>(regions_.get_label(position));
    return merged_labels_.empty() ? label : merged_labels_[label];
  }
  void label_mask(std::int64_t run_count);
  void merge_across_free_corners();
  void mark_faces();

  const Terrain& terrain_;
  strips::BitGrid mask_;
  int threads_;
  std::int64_t strip_rows_;
  NeighborBits neighborhood_;
  /// The cells that are in neither `Terrain::mask` nor `Terrain::avoid`, if there is either.
  std::optional<strips::BitGrid> usable_;
  /// `Terrain::avoid`, if diagonal steps are allowed.
  std::optional<strips::BitGrid> obstacles_;
  /// One for each strip.
  std::vector<WordExtremes> extremes_;
  strips::MaskRegions regions_;
  /// With `obstacles_`: the region of each label.
  base::Buffer<std::uint32_t> merged_labels_;
  std::vector<std::uint8_t> region_faces_;
  std::optional<KeyRange> range_;
  std::int64_t work_ = 0, max_run_count_ = 0;
};

/// A boolean grid, with the caller's axes, of the band's region that contains all the points.
/// Throws `Unreachable` if they lie in several.
Grid find_common_region(const Terrain& terrain, const Band& band);

/// Calls `visit(cell)` for the set cells of rows [first_row, end_row), in row-major order.
template <class Visit>
void for_each_set_cell(const strips::BitGrid& grid, std::int64_t first_row, std::int64_t end_row,
                       Visit visit) {
  const std::int64_t slice_rows = grid.shape()[1];
  const std::int64_t row_words = grid.words_per_row();
  Voxel cell{first_row / slice_rows, first_row % slice_rows, 0};
  for (std::int64_t row = first_row; row < end_row; ++row) {
    const simd::Word* const words = grid.get_row(row);
    for (std::int64_t word = 0; word < row_words; ++word) {
      for (simd::Word bits = words[word]; bits != 0; bits &= bits - 1) {
        cell.column = word * simd::word_bits + std::countr_zero(bits);
        visit(cell);
      }
    }
    if (++cell.row == slice_rows) cell = {cell.slice + 1, 0, 0};
  }
}

}  // namespace gridreach::band
