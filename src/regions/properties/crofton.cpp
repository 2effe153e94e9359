// Perimeter and surface area by Crofton's formula: a boundary's measure is proportional to the mean
// number of times that lines cross it. The lines run through the cell centers, in the 4 or 13
// directions to a cell's neighbors. Each direction stands for the directions nearest to it.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "regions/properties/area.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

using std::numbers::pi;
using Vector = std::array<double, 3>;

constexpr int direction_count = 13;

/// Direction 0 is along a row. Then come the three column steps for each step to another line.
constexpr std::array<PerAxis<int>, direction_count> directions = [] {
  std::array<PerAxis<int>, direction_count> all{{{0, 0, 1}}};
  int index = 1;
  for (const auto& [slice, row] : {std::array{1, 0}, {0, 1}, {1, -1}, {1, 1}}) {
    for (int column = -1; column <= 1; ++column) all[index++] = {slice, row, column};
  }
  return all;
}();

/// For each direction, the cells whose neighbor before them is not in the region: one per chord.
struct ChordCounts {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::slabs,
                                            .needs_final_labels = true};
  struct Workspace {};

  void add_region(const RegionRuns& region, Workspace& /*workspace*/) {
    const RunSpan own_runs = region.get_own_runs();
    std::int64_t size = 0;
    for (const RegionRun& run : own_runs) size += run.get_length();
    counts.fill(size);
    counts[0] = std::ssize(own_runs);
    const int used_count = region.context.axis_count == 2 ? 4 : direction_count;
    for (int first = 1; first < used_count; first += 3) {
      const std::int64_t offset = RegionRun::to_line(directions[first][0], directions[first][1]);
      std::array<std::int64_t, 3> pair_counts{};
      for_each_touching_pair(
          own_runs, region.runs, offset, [&](const RegionRun& run, const RegionRun& other) {
            for (int step = -1; step <= 1; ++step) {
              pair_counts[step + 1] += std::max(
                  0, std::min(run.end, other.end + step) - std::max(run.begin, other.begin + step));
            }
          });
      for (int i = 0; i < 3; ++i) counts[first + i] -= pair_counts[i];
    }
  }

  void merge(const ChordCounts& other) {
    for (int index = 0; index < direction_count; ++index) counts[index] += other.counts[index];
  }

  std::array<std::int64_t, direction_count> counts{};
};

double compute_crofton_perimeter(const Region& region) {
  const auto& counts = region.get<ChordCounts>().counts;
  const PerAxis<double> sizes = region.get_cell_sizes();
  const double height = sizes[scan::slice_axis], width = sizes[scan::column_axis];
  const double diagonal_angle = std::atan2(height, width);
  // Each term is a direction's share of the half circle, its chords, and its lines' distance.
  return diagonal_angle * static_cast<double>(counts[0]) * height +
         (pi / 2 - diagonal_angle) * static_cast<double>(counts[2]) * width +
         pi / 4 * static_cast<double>(counts[1] + counts[3]) * height * width /
             std::sqrt(height * height + width * width);
}

double compute_dot(const Vector& a, const Vector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

Vector compute_cross(const Vector& a, const Vector& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

Vector combine_vectors(double a_factor, const Vector& a, double b_factor, const Vector& b) {
  return {a_factor * a[0] + b_factor * b[0], a_factor * a[1] + b_factor * b[1],
          a_factor * a[2] + b_factor * b[2]};
}

Vector normalize_vector(const Vector& vector) {
  return combine_vectors(1 / std::sqrt(compute_dot(vector, vector)), vector, 0, vector);
}

/// The part of a convex spherical polygon on the positive side of a plane through the origin.
std::vector<Vector> clip_polygon(const std::vector<Vector>& polygon, const Vector& normal) {
  std::vector<Vector> clipped;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vector &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    const double from_side = compute_dot(from, normal), to_side = compute_dot(to, normal);
    if (from_side >= 0) clipped.push_back(from);
    if (from_side * to_side >= 0) continue;
    clipped.push_back(
        normalize_vector(combine_vectors(std::abs(to_side), from, std::abs(from_side), to)));
  }
  return clipped;
}

/// The solid angle of the Voronoi cell of `units[index]` among all `units` and their opposites.
double compute_voronoi_angle(const std::array<Vector, direction_count>& units, int index) {
  const Vector& center = units[index];
  // The three axes are among the directions, so the cell lies within 55 degrees of its center.
  const Vector first = normalize_vector(
      compute_cross(center, std::abs(center[0]) < 0.5 ? Vector{1, 0, 0} : Vector{0, 0.6, 0.8}));
  const Vector second = compute_cross(center, first);
  std::vector<Vector> polygon;
  for (const auto& [a, b] : {std::array{2.0, 2.0}, {-2.0, 2.0}, {-2.0, -2.0}, {2.0, -2.0}}) {
    polygon.push_back(
        normalize_vector(combine_vectors(1, center, 1, combine_vectors(a, first, b, second))));
  }
  for (int other = 0; other < direction_count; ++other) {
    if (other == index) continue;
    for (const double sign : {-1.0, 1.0}) {
      polygon = clip_polygon(polygon, combine_vectors(1, center, sign, units[other]));
    }
  }
  double angle = 0;  // Van Oosterom and Strackee's formula for each triangle of a fan.
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vector &a = polygon[i], &b = polygon[(i + 1) % polygon.size()];
    angle +=
        2 * std::atan2(compute_dot(center, compute_cross(a, b)),
                       1 + compute_dot(center, a) + compute_dot(a, b) + compute_dot(b, center));
  }
  return angle;
}

/// The surface area that one chord in each direction stands for.
std::array<double, direction_count> compute_chord_weights(const PerAxis<double>& sizes) {
  std::array<Vector, direction_count> units{};
  std::array<double, direction_count> weights{};
  for (int index = 0; index < direction_count; ++index) {
    const PerAxis<int>& steps = directions[index];
    const Vector step{steps[0] * sizes[0], steps[1] * sizes[1], steps[2] * sizes[2]};
    units[index] = normalize_vector(step);
    weights[index] = sizes[0] * sizes[1] * sizes[2] / std::sqrt(compute_dot(step, step));
  }
  // A surface is 4 times its mean projected area, and each direction counts for two opposite cells.
  for (int index = 0; index < direction_count; ++index) {
    weights[index] *= 2 / pi * compute_voronoi_angle(units, index);
  }
  return weights;
}

double compute_surface_area(const Region& region) {
  // The weights take microseconds, and change only where the spacing does.
  thread_local PerAxis<double> cached_sizes{};
  thread_local std::array<double, direction_count> weights{};
  if (const PerAxis<double> sizes = region.get_cell_sizes(); sizes != cached_sizes) {
    weights = compute_chord_weights(sizes);
    cached_sizes = sizes;
  }
  double area = 0;
  for (int index = 0; index < direction_count; ++index) {
    area += weights[index] * static_cast<double>(region.get<ChordCounts>().counts[index]);
  }
  return area;
}

constexpr std::array properties{
    define_property<ChordCounts>(
        {.name = "perimeter_crofton", .min_axis_count = 2, .max_axis_count = 2},
        [](const Region& region) { return compute_crofton_perimeter(region); }),
    define_property<ChordCounts>({.name = "surface_area", .min_axis_count = 3},
                                 [](const Region& region) { return compute_surface_area(region); }),
    define_property<ChordCounts, VaryingArea>({.name = "sphericity", .min_axis_count = 3},
                                              [](const Region& region) {
                                                const double volume = get_area(region);
                                                return std::cbrt(36 * pi * volume * volume) /
                                                       compute_surface_area(region);
                                              }),
};

}  // namespace

std::span<const Property> get_crofton_properties() { return properties; }

}  // namespace gridreach::regions
