// The formulas are those of McGarigal's FRAGSTATS manual. docs/landscape.md lists them. A division
// of 0 by 0 gives the NaN of an undefined metric.

#include "landscape/metrics.hpp"

#include <array>

namespace gridreach::landscape {
namespace {

constexpr double hectare = square_meters_per_hectare;
constexpr double min_regression_patch_count = 10;

/// The least number of faces around this many cells: that of a near-square.
double compute_min_face_count(double cell_count) {
  return 2 * std::ceil(2 * std::sqrt(cell_count));
}

double compute_shape_index(double face_count, double cell_count, double perimeter, double area,
                           bool has_square_cells) {
  return has_square_cells ? face_count / compute_min_face_count(cell_count)
                          : perimeter / (4 * std::sqrt(area));
}

double get_cell_count(const Patch& patch) { return static_cast<double>(patch.cell_count); }

double compute_contiguity(const Patch& patch, bool /*has_square_cells*/) {
  // A cell scores 2 for each orthogonal neighbor in its patch and 1 for each diagonal one.
  const std::int64_t score =
      2 * (4 * patch.cell_count - patch.face_count) + 2 * patch.diagonal_pair_count;
  return static_cast<double>(score) / get_cell_count(patch) / 12;
}

constexpr std::array<PatchMetric, 12> patch_metrics{{
    {"area", [](const Patch& p, bool) { return p.area / hectare; }},
    {"perim", [](const Patch& p, bool) { return p.perimeter; }},
    {"gyrate",
     [](const Patch& p, bool) {
       return p.cell_count == 1 ? std::sqrt(p.area) / 2
                                : p.centroid_distance_sum / get_cell_count(p);
     },
     needs_gyration},
    {"para", [](const Patch& p, bool) { return p.perimeter / (p.area / hectare); }},
    {"shape",
     [](const Patch& p, bool has_square_cells) {
       return compute_shape_index(static_cast<double>(p.face_count), get_cell_count(p), p.perimeter,
                                  p.area, has_square_cells);
     }},
    {"frac",
     [](const Patch& p, bool) {
       return p.cell_count == 1 ? 1 : 2 * std::log(p.perimeter / 4) / std::log(p.area);
     }},
    {"circle",
     [](const Patch& p, bool) { return p.cell_count == 1 ? 0 : 1 - p.area / p.circle_area; },
     needs_circles},
    {"contig", compute_contiguity, needs_diagonals},
    {"core", [](const Patch& p, bool) { return p.core_area / hectare; }, needs_cores},
    {"ncore", [](const Patch& p, bool) { return static_cast<double>(p.core_count); }, needs_cores,
     true},
    {"cai", [](const Patch& p, bool) { return 100 * p.core_area / p.area; }, needs_cores},
    {"enn", [](const Patch& p, bool) { return p.neighbor_distance; }, needs_neighbors},
}};

using T = const Totals&;
using L = const LandscapeTotals&;

bool is_landscape(T t, L l) { return &t == &l.all; }
double get_class_count(L l) { return static_cast<double>(l.classes.size()); }
double get_core_count(T t) { return static_cast<double>(t.disjunct_core_areas.count); }
double to_count_per_100_hectares(double count, L l) { return count * 100 * hectare / l.area; }

/// The sum over classes of `term(class, its share of the area without background)`.
double sum_classes(L l, const auto& term) {
  double sum = l.classes.empty() ? undefined : 0;
  for (const Totals& totals : l.classes) sum += term(totals, totals.area / l.all.area);
  return sum;
}

double compute_lsi(T t, L l) {
  const bool square = l.mosaic.has_square_cells;
  return is_landscape(t, l)
             ? compute_shape_index(l.outline_face_count, l.cell_count, l.outline_length, l.area,
                                   square)
             : compute_shape_index(t.face_count, t.cell_count, t.perimeter, t.area, square);
}

double compute_pafrac(T t, L /*l*/) {
  if (t.patch_count < min_regression_patch_count) return undefined;
  return 2 / t.area_on_perimeter.compute_slope();
}

/// Like adjacencies as a fraction of the most that a class of this size can have.
double compute_aggregation(T t) {
  return t.get_like_face_count() / (4 * t.cell_count - compute_min_face_count(t.cell_count));
}

double compute_ai(T t, L l) {
  if (!is_landscape(t, l)) return 100 * compute_aggregation(t);
  return 100 * sum_classes(l, [](T c, double share) {
           return c.cell_count > 1 ? share * compute_aggregation(c) : 0;
         });
}

double compute_clumpy(T t, L l) {
  const double share = t.cell_count / l.cell_count, excess = compute_aggregation(t) - share;
  if (share == 1) return undefined;
  return excess / (excess < 0 && share < 0.5 ? share : 1 - share);
}

double compute_nlsi(T t, L l) {
  const double total = l.cell_count, boundary_cell_count = l.boundary_face_count - 4;
  double max_face_count = 4 * t.cell_count;
  if (2 * t.cell_count > total + boundary_cell_count) {
    max_face_count = l.boundary_face_count + 4 * (total - t.cell_count);
  } else if (2 * t.cell_count > total) {
    max_face_count = 3 * total - 2 * t.cell_count + (std::fmod(total, 2) == 0 ? 0 : 3);
  }
  const double min_face_count = compute_min_face_count(t.cell_count);
  if (t.cell_count == total) return undefined;
  return (t.face_count - min_face_count) / (max_face_count - min_face_count);
}

double compute_iji(T t, L l) {
  const double m = get_class_count(l);
  if (m < 3) return undefined;
  return 100 * t.edge_entropy / std::log(is_landscape(t, l) ? m * (m - 1) / 2 : m - 1);
}

double compute_cohesion(T t, L l) {
  return 100 * (1 - t.face_count / t.weighted_face_sum) / (1 - 1 / std::sqrt(l.all.cell_count));
}

double compute_contagion(T /*t*/, L l) {
  if (l.classes.size() < 2) return undefined;
  const double negative_entropy = sum_classes(l, [&](T c, double share) {
    const double adjacency_count = c.get_like_face_count() + c.edge_face_count;
    double sum = 0;
    for (const Totals& other : l.classes) {
      const double count =
          &other == &c
              ? c.get_like_face_count()
              : static_cast<double>(
                    l.mosaic.adjacency->get_edge(c.class_index, other.class_index).face_count);
      const double probability = share * count / adjacency_count;
      if (count > 0) sum += probability * std::log(probability);
    }
    return sum;
  });
  return 100 * (1 + negative_entropy / (2 * std::log(get_class_count(l))));
}

double compute_shdi(T /*t*/, L l) {
  return sum_classes(l, [](T, double share) { return share * std::log(1 / share); });
}
double compute_sidi(T /*t*/, L l) {
  return 1 - sum_classes(l, [](T, double share) { return share * share; });
}
double compute_msidi(T t, L l) { return std::log(1 / (1 - compute_sidi(t, l))); }

/// An evenness is 0 for a single class.
double to_evenness(double diversity, double max_diversity) {
  return max_diversity == 0 ? 0 : diversity / max_diversity;
}

using enum SummaryMetric::Levels;

constexpr auto summary_metrics = std::to_array<SummaryMetric>({
    {"ca", classes, [](T t, L) { return t.area / hectare; }},
    {"pland", classes, [](T t, L l) { return 100 * t.area / l.area; }},
    {"ta", landscape, [](T, L l) { return l.area / hectare; }},
    {"np", both, [](T t, L) { return t.patch_count; }, 0, true},
    {"pd", both, [](T t, L l) { return to_count_per_100_hectares(t.patch_count, l); }},
    {"lpi", both, [](T t, L l) { return 100 * t.max_area / l.area; }},
    {"te", both, [](T t, L) { return t.edge_length; }, needs_adjacency},
    {"ed", both, [](T t, L l) { return t.edge_length * hectare / l.area; }, needs_adjacency},
    {"lsi", both, compute_lsi, needs_adjacency},
    {"area"},
    {"gyrate"},
    {"shape"},
    {"frac"},
    {"para"},
    {"circle"},
    {"contig"},
    {"pafrac", both, compute_pafrac},
    {"tca", both, [](T t, L) { return t.core_area / hectare; }, needs_cores},
    {"cpland", classes, [](T t, L l) { return 100 * t.core_area / l.area; }, needs_cores},
    {"ndca", both, [](T t, L) { return get_core_count(t); }, needs_cores, true},
    {"dcad", both, [](T t, L l) { return to_count_per_100_hectares(get_core_count(t), l); },
     needs_cores},
    {"core"},
    {"dcore", both, nullptr, needs_cores},
    {"cai"},
    {"enn"},
    {"clumpy", classes, compute_clumpy},
    {"contag", landscape, compute_contagion, needs_adjacency},
    {"pladj", both, [](T t, L) { return 100 * t.get_like_face_count() / (4 * t.cell_count); }},
    {"iji", both, compute_iji, needs_adjacency},
    {"cohesion", both, compute_cohesion},
    {"division", both, [](T t, L l) { return 1 - t.squared_area_sum / (l.area * l.area); }},
    {"mesh", both, [](T t, L l) { return t.squared_area_sum / l.area / hectare; }},
    {"split", both, [](T t, L l) { return l.area * l.area / t.squared_area_sum; }},
    {"pr", landscape, [](T, L l) { return get_class_count(l); }, 0, true},
    {"prd", landscape, [](T, L l) { return to_count_per_100_hectares(get_class_count(l), l); }},
    {"shdi", landscape, compute_shdi},
    {"sidi", landscape, compute_sidi},
    {"msidi", landscape, compute_msidi},
    {"shei", landscape,
     [](T t, L l) { return to_evenness(compute_shdi(t, l), std::log(get_class_count(l))); }},
    {"siei", landscape,
     [](T t, L l) { return to_evenness(compute_sidi(t, l), 1 - 1 / get_class_count(l)); }},
    {"msiei", landscape,
     [](T t, L l) { return to_evenness(compute_msidi(t, l), std::log(get_class_count(l))); }},
    {"ai", both, compute_ai},
    {"nlsi", classes, compute_nlsi, needs_adjacency},
});

}  // namespace

std::span<const PatchMetric> get_patch_metrics() { return patch_metrics; }
std::span<const SummaryMetric> get_summary_metrics() { return summary_metrics; }

}  // namespace gridreach::landscape
