#include "landscape/totals.hpp"

#include <algorithm>

#include "landscape/metrics.hpp"

namespace gridreach::landscape {
namespace {

void add_patch(Totals& totals, const Patch& patch) {
  const auto cell_count = static_cast<double>(patch.cell_count);
  const auto face_count = static_cast<double>(patch.face_count);
  totals.patch_count += 1;
  totals.cell_count += cell_count;
  totals.face_count += face_count;
  totals.area += patch.area;
  totals.perimeter += patch.perimeter;
  totals.max_area = std::max(totals.max_area, patch.area);
  totals.squared_area_sum += patch.area * patch.area;
  totals.weighted_face_sum += face_count * std::sqrt(cell_count);
  totals.core_area += patch.core_area;
}

/// Until `finish_entropy`, `edge_entropy` holds the sum of length * ln(length).
void add_edge(Totals& totals, const AdjacencyTable::Edge& edge) {
  totals.edge_length += edge.length;
  totals.edge_face_count += static_cast<double>(edge.face_count);
  if (edge.length > 0) totals.edge_entropy += edge.length * std::log(edge.length);
}

void finish_entropy(Totals& totals) {
  const double entropy = std::log(totals.edge_length) - totals.edge_entropy / totals.edge_length;
  totals.edge_entropy = entropy < 1e-12 ? 0 : entropy;
}

}  // namespace

LandscapeTotals::LandscapeTotals(PatchMosaic& patch_mosaic,
                                 std::span<const PatchMetric* const> distributions,
                                 bool is_regressed)
    : mosaic(patch_mosaic), all{.distributions = std::vector<Distribution>(distributions.size())} {
  classes.assign(mosaic.class_keys.size(), all);
  patch_mosaic.patches.for_each(0, mosaic.patches.size(), [&](const Patch& patch) {
    area += patch.area;
    cell_count += static_cast<double>(patch.cell_count);
    outline_face_count += static_cast<double>(patch.face_count);
    outline_length += patch.perimeter;
    if (patch.class_index == mosaic.background_index) return;
    Totals& totals = classes[patch.class_index];
    add_patch(totals, patch);
    add_patch(all, patch);
    for (std::size_t i = 0; i < distributions.size(); ++i) {
      totals.distributions[i].add(distributions[i]->compute(patch, mosaic.has_square_cells));
    }
    if (!is_regressed) return;
    const double log_perimeter = std::log(patch.perimeter), log_area = std::log(patch.area);
    totals.area_on_perimeter.add(log_perimeter, log_area);
    all.area_on_perimeter.add(log_perimeter, log_area);
  });

  boundary_face_count = outline_face_count;
  for (std::uint32_t a = 0; a < classes.size(); ++a) {
    classes[a].class_index = a;
    classes[a].disjunct_core_areas = mosaic.core_areas[a];
    all.disjunct_core_areas.merge(mosaic.core_areas[a]);
    for (std::size_t i = 0; i < distributions.size(); ++i) {
      all.distributions[i].merge(classes[a].distributions[i]);
    }
    for (std::uint32_t b = 0; b < a && mosaic.adjacency; ++b) {
      const AdjacencyTable::Edge& edge = mosaic.adjacency->get_edge(a, b);
      boundary_face_count -= 2 * static_cast<double>(edge.face_count);
      outline_face_count -= static_cast<double>(edge.face_count);
      outline_length -= edge.length;
      if (a == mosaic.background_index || b == mosaic.background_index) continue;
      for (Totals* totals : {&classes[a], &classes[b], &all}) add_edge(*totals, edge);
    }
  }
  for (Totals& totals : classes) finish_entropy(totals);
  finish_entropy(all);
  if (mosaic.background_index) classes.erase(classes.begin() + *mosaic.background_index);
  std::ranges::sort(classes, {},
                    [&](const Totals& totals) { return mosaic.class_keys[totals.class_index]; });
}

}  // namespace gridreach::landscape
