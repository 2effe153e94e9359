// Properties of the covariance of a region's cell positions.

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

__extension__ using Uint128 = unsigned __int128;
__extension__ using Int128 = __int128;
using Matrix = std::array<std::array<double, 3>, 3>;

/// Sums of indices and of their products, in closed form for each run. They are exact integers, so
/// nothing cancels far from the origin.
struct SecondMoments {
  static constexpr AccumulatorTraits traits{};

  void add_run(const Run& run, const MeasureContext& /*context*/) {
    const auto count = static_cast<std::uint64_t>(run.get_length());
    const auto slice = static_cast<std::uint64_t>(run.slice);
    const auto row = static_cast<std::uint64_t>(run.row);
    const auto begin = static_cast<std::uint64_t>(run.begin);
    const std::uint64_t offset_sum = count * (count - 1) / 2;
    const std::uint64_t slice_sum = count * slice, column_sum = count * begin + offset_sum;
    sums[0] += slice_sum;
    sums[2] += column_sum;
    products[to_index(0, 0)] += Uint128{slice_sum} * slice;
    products[to_index(0, 2)] += Uint128{column_sum} * slice;
    products[to_index(2, 2)] +=
        Uint128{column_sum + offset_sum} * begin + offset_sum * (2 * count - 1) / 3;
    if (row == 0) return;
    const std::uint64_t row_sum = count * row;
    sums[1] += row_sum;
    products[to_index(0, 1)] += Uint128{slice_sum} * row;
    products[to_index(1, 1)] += Uint128{row_sum} * row;
    products[to_index(1, 2)] += Uint128{column_sum} * row;
  }

  void merge(const SecondMoments& other) {
    std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
    std::ranges::transform(products, other.products, products.begin(), std::plus());
  }

  static constexpr int to_index(int axis, int other_axis) {
    return axis == other_axis ? axis : 2 + axis + other_axis;
  }

  PerAxis<Uint128> sums{};
  std::array<Uint128, 6> products{};
};

/// On the caller's axes, in the spacing's units. Entries past the grid's axes are 0.
Matrix compute_covariance(const Region& region) {
  const MeasureContext& context = region.get_context();
  const auto& moments = region.get<SecondMoments>();
  const PerAxis<double> sizes = region.get_cell_sizes();
  const double count = region.get_size();
  Matrix covariance{};
  for (int i = 0; i < context.axis_count; ++i) {
    for (int j = 0; j <= i; ++j) {
      const int a = context.scan_axes[i], b = context.scan_axes[j];
      // Both terms may wrap around, but their difference is small.
      const auto numerator = static_cast<Int128>(
          static_cast<std::uint64_t>(count) * moments.products[SecondMoments::to_index(a, b)] -
          moments.sums[a] * moments.sums[b]);
      covariance[i][j] = covariance[j][i] =
          static_cast<double>(numerator) / (count * count) * (sizes[a] * sizes[b]);
    }
  }
  return covariance;
}

/// The covariance's eigenvalues in decreasing order, by cyclic Jacobi rotations.
std::array<double, 3> compute_variances(const Region& region) {
  Matrix m = compute_covariance(region);
  constexpr int max_sweep_count = 16;
  const double negligible = 1e-20 * (m[0][0] + m[1][1] + m[2][2]);
  for (int sweep = 0, rotation_count = 1; sweep < max_sweep_count && rotation_count > 0; ++sweep) {
    rotation_count = 0;
    for (const auto& [p, q, r] : {std::array{0, 1, 2}, std::array{0, 2, 1}, std::array{1, 2, 0}}) {
      if (std::abs(m[p][q]) <= negligible) continue;
      ++rotation_count;
      const double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
      const double tangent =
          std::copysign(1.0, ratio) / (std::abs(ratio) + std::sqrt(ratio * ratio + 1));
      const double cosine = 1 / std::sqrt(tangent * tangent + 1), sine = tangent * cosine;
      m[p][p] -= tangent * m[p][q];
      m[q][q] += tangent * m[p][q];
      m[p][q] = m[q][p] = 0;
      const double with_p = m[r][p], with_q = m[r][q];
      m[r][p] = m[p][r] = cosine * with_p - sine * with_q;
      m[r][q] = m[q][r] = sine * with_p + cosine * with_q;
    }
  }
  std::array variances{std::max(m[0][0], 0.0), std::max(m[1][1], 0.0), std::max(m[2][2], 0.0)};
  std::ranges::sort(variances, std::greater());
  return variances;
}

/// The length of one axis of the ellipse or ellipsoid with the region's covariance.
double compute_axis_length(const Region& region, int rank) {
  return std::sqrt((region.get_context().axis_count == 2 ? 16 : 20) *
                   compute_variances(region)[rank]);
}

std::array<double, 9> compute_inertia_tensor(const Region& region) {
  const Matrix covariance = compute_covariance(region);
  const int axis_count = region.get_context().axis_count;
  std::array<double, 9> tensor{};
  for (int i = 0; i < axis_count; ++i) {
    for (int j = 0; j < axis_count; ++j) {
      const int next = (i + 1) % 3, last = (i + 2) % 3;
      tensor[i * axis_count + j] =
          i == j ? covariance[next][next] + covariance[last][last] : 0 - covariance[i][j];
    }
  }
  return tensor;
}

double compute_orientation(const Region& region) {
  const Matrix covariance = compute_covariance(region);
  const double difference = covariance[0][0] - covariance[1][1];
  // scikit-image's convention where the two variances are equal.
  if (difference == 0) return (covariance[0][1] > 0 ? 1 : -1) * std::numbers::pi / 4;
  return std::atan2(2 * covariance[0][1], difference) / 2;
}

constexpr std::array properties{
    define_property<SecondMoments>(
        {.name = "inertia_tensor", .components = Components::matrix, .min_axis_count = 2},
        [](const Region& region) { return compute_inertia_tensor(region); }),
    define_property<SecondMoments>(
        {.name = "inertia_tensor_eigvals", .components = Components::vector, .min_axis_count = 2},
        [](const Region& region) {
          const auto [major, middle, minor] = compute_variances(region);
          return region.get_context().axis_count == 2
                     ? std::array{major, middle, 0.0}
                     : std::array{major + middle, major + minor, middle + minor};
        }),
    define_property<SecondMoments>(
        {.name = "axis_major_length", .min_axis_count = 2},
        [](const Region& region) { return compute_axis_length(region, 0); }),
    define_property<SecondMoments>({.name = "axis_minor_length", .min_axis_count = 2},
                                   [](const Region& region) {
                                     return compute_axis_length(
                                         region, region.get_context().axis_count - 1);
                                   }),
    define_property<SecondMoments>(
        {.name = "eccentricity", .min_axis_count = 2, .max_axis_count = 2},
        [](const Region& region) {
          const std::array<double, 3> variances = compute_variances(region);
          return variances[0] == 0 ? 0 : std::sqrt(1 - variances[1] / variances[0]);
        }),
    define_property<SecondMoments>(
        {.name = "orientation", .min_axis_count = 2, .max_axis_count = 2},
        [](const Region& region) { return compute_orientation(region); }),
};

}  // namespace

std::span<const Property> get_inertia_properties() { return properties; }

}  // namespace gridreach::regions
