#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "landscape/patch_mosaic.hpp"

namespace gridreach::landscape {

struct PatchMetric;

/// Sums over the patches of one class, or of all classes. The background is in neither.
struct Totals {
  /// Of the class; unused for the landscape.
  std::uint32_t class_index = 0;
  double patch_count = 0, cell_count = 0, face_count = 0;
  double area = 0, perimeter = 0, max_area = 0, squared_area_sum = 0;
  /// The sum of faces times the square root of cells.
  double weighted_face_sum = 0;
  double core_area = 0;
  Distribution disjunct_core_areas{};
  /// ln(area) on ln(perimeter).
  Regression area_on_perimeter{};
  /// One for each requested patch metric.
  std::vector<Distribution> distributions{};

  /// From the adjacency table: the edge with other classes, each face once.
  double edge_length = 0, edge_face_count = 0;
  /// The Shannon entropy of that edge's lengths, over the other classes or over pairs of classes.
  double edge_entropy = 0;

  /// Pairs of orthogonal neighbors within the class, each pair twice.
  [[nodiscard]] double get_like_face_count() const { return 4 * cell_count - face_count; }
};

struct LandscapeTotals {
  /// `is_regressed` asks for `Totals::area_on_perimeter`.
  LandscapeTotals(PatchMosaic& patch_mosaic, std::span<const PatchMetric* const> distributions,
                  bool is_regressed);

  const PatchMosaic& mosaic;
  /// By rising value.
  std::vector<Totals> classes;
  Totals all;
  /// These include the background.
  double area = 0, cell_count = 0;
  /// The faces against missing cells and the grid's edge.
  double boundary_face_count = 0;
  /// All faces between unlike cells, each once, with the boundary.
  double outline_face_count = 0, outline_length = 0;
};

}  // namespace gridreach::landscape
