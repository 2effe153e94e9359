// Ground sizes for any projection. The caller gives the longitude and latitude of a few positions,
// and finite differences of their points on the ellipsoid give the metric tensor there.

#include "gridreach/spacing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <utility>
#include <vector>

namespace gridreach {
namespace {

using Sample = SpacingLattice::Sample;
using Samples = std::vector<std::optional<Sample>>;
using Sizes = std::vector<std::vector<double>>;
using Vector = std::array<double, 3>;

struct Position {
  double row = 0, column = 0;
};

/// Longitude and latitude.
struct Point {
  double x = 0, y = 0;
};

constexpr double pole_latitude = std::numbers::pi / 2;
/// Map sizes are kept if every length and area is this close to the ground's.
constexpr double max_map_error = 0.02;
/// The lattice is refined until interpolation is this accurate, or it has `max_sample_count`.
constexpr double max_interpolation_error = 0.0005;
constexpr std::int64_t max_sample_count = 70'000;

/// The cell spanned by one step on each axis.
Sample to_sample(const Vector& down, const Vector& across) {
  const double height = std::hypot(down[0], down[1], down[2]);
  const double width = std::hypot(across[0], across[1], across[2]);
  const double product = down[0] * across[0] + down[1] * across[1] + down[2] * across[2];
  const double shear = product / (height * width);
  return {height, width, std::abs(shear) < 1e-12 ? 0 : shear};
}

double compute_area(const Sample& cell) {
  return cell.height * cell.width * std::sqrt(1 - cell.shear * cell.shear);
}

/// The largest relative difference in any length or area.
double compute_error(const Sample& actual, const Sample& expected) {
  return std::max({std::abs(actual.height / expected.height - 1),
                   std::abs(actual.width / expected.width - 1),
                   std::abs(compute_area(actual) / compute_area(expected) - 1),
                   std::abs(actual.shear - expected.shear) / 2});
}

/// Angles are in radians.
class Ellipsoid {
 public:
  Ellipsoid(double semi_major_axis, double semi_minor_axis)
      : radius_(semi_major_axis), e2_(1 - std::pow(semi_minor_axis / semi_major_axis, 2)) {}

  [[nodiscard]] Vector to_geocentric(const Point& point) const {
    const double sine = std::sin(point.y), cosine = std::cos(point.y);
    const double normal = radius_ / std::sqrt(1 - e2_ * sine * sine);
    return {normal * cosine * std::cos(point.x), normal * cosine * std::sin(point.x),
            normal * (1 - e2_) * sine};
  }

  /// Meters along a meridian, by Simpson's rule.
  [[nodiscard]] double compute_meridian_arc(double from, double to) const {
    const auto radius = [&](double latitude) {
      return radius_ * (1 - e2_) / std::pow(1 - e2_ * std::pow(std::sin(latitude), 2), 1.5);
    };
    return std::abs(to - from) * (radius(from) + 4 * radius((from + to) / 2) + radius(to)) / 6;
  }

  /// Square meters between two latitudes, per radian of longitude.
  [[nodiscard]] double compute_zone_area(double from, double to) const {
    const auto area_from_equator = [&](double latitude) {
      const double sine = std::sin(latitude), e = std::sqrt(e2_);
      const double series = e > 0 ? std::atanh(e * sine) / e : sine;
      return radius_ * radius_ * (1 - e2_) / 2 * (sine / (1 - e2_ * sine * sine) + series);
    };
    return std::abs(area_from_equator(to) - area_from_equator(from));
  }

 private:
  double radius_;
  /// The square of the eccentricity.
  double e2_;
};

/// Relates positions on a grid to the ellipsoid of its CRS.
class GroundSampler {
 public:
  explicit GroundSampler(const MapGeometry& geometry)
      : geometry_(geometry), ellipsoid_(geometry.semi_major_axis, geometry.semi_minor_axis) {
    const double radius = geometry.semi_major_axis;
    const Sample cell =
        compute_map_cell(geometry.transform, geometry.unit * (geometry.unproject ? 1 : radius));
    // About 60 m on Earth: far above PROJ's rounding, and far below the scale of its curvature.
    const double distance = 1e-5 * radius;
    delta_ = {distance / cell.height, distance / cell.width};
  }

  [[nodiscard]] const Ellipsoid& get_ellipsoid() const { return ellipsoid_; }

  /// Longitude and latitude in radians; NaN outside the projection's domain.
  [[nodiscard]] Point to_radians(const Position& position) const {
    const AffineTransform& t = geometry_.transform;
    const double x = t[0] + position.column * t[1] + position.row * t[2];
    const double y = t[3] + position.column * t[4] + position.row * t[5];
    if (!geometry_.unproject) return {x * geometry_.unit, y * geometry_.unit};
    const auto [longitude, latitude] = geometry_.unproject(x, y);
    constexpr double nan = std::numeric_limits<double>::quiet_NaN();
    return std::isfinite(longitude + latitude) ? Point{longitude, latitude} : Point{nan, nan};
  }

  /// The cell that is centered on `center`; nothing outside the projection's domain.
  [[nodiscard]] std::optional<Sample> measure_cell(const Position& center) const {
    const Point origin = to_radians(center);
    if (!(std::abs(origin.y) < pole_latitude + 1e-12)) return std::nullopt;
    const Vector from = ellipsoid_.to_geocentric(origin);
    const auto differentiate = [&](const Position& position, double delta) -> Vector {
      const Vector to = ellipsoid_.to_geocentric(to_radians(position));
      return {(to[0] - from[0]) / delta, (to[1] - from[1]) / delta, (to[2] - from[2]) / delta};
    };
    const Sample cell =
        to_sample(differentiate({center.row + delta_.row, center.column}, delta_.row),
                  differentiate({center.row, center.column + delta_.column}, delta_.column));
    return compute_area(cell) > 0 ? std::optional(cell) : std::nullopt;
  }

 private:
  const MapGeometry& geometry_;
  Ellipsoid ellipsoid_;
  Position delta_;
};

/// Cell centers, evenly spread from the first to the last on both axes.
std::vector<Position> list_probe_positions(const Shape& shape) {
  constexpr int interval_count = 8;
  const auto spread = [&](int axis, int index) {
    return 0.5 + static_cast<double>((shape[axis] - 1) * index) / interval_count;
  };
  std::vector<Position> positions;
  for (int i = 0; i <= interval_count; ++i) {
    for (int j = 0; j <= interval_count; ++j) positions.push_back({spread(0, i), spread(1, j)});
  }
  return positions;
}

/// Exact sizes for each row, if rows are parallels and columns are evenly spaced meridians.
std::optional<Sizes> compute_sizes_by_row(const GroundSampler& sampler, const Shape& shape) {
  constexpr double turn = 2 * std::numbers::pi, tolerance = 1e-11;
  const double first_longitude = sampler.to_radians({0.5, 0}).x;
  // Quarters of a cell, because one column may span the globe.
  const double step = 4 * std::remainder(sampler.to_radians({0.5, 0.25}).x - first_longitude, turn);
  const auto is_on_graticule = [&](const Position& position) {
    const Point point = sampler.to_radians(position);
    const double offset = point.x - first_longitude - step * position.column;
    return std::abs(point.y - sampler.to_radians({position.row, 0}).y) < tolerance &&
           std::abs(std::remainder(offset, turn)) < tolerance * (1 + position.column);
  };
  if (!std::ranges::all_of(list_probe_positions(shape), is_on_graticule)) return std::nullopt;

  // A row that is centered on a pole reaches beyond it.
  const auto find_latitude = [&](std::int64_t row) {
    return std::clamp(sampler.to_radians({static_cast<double>(row), 0}).y, -pole_latitude,
                      pole_latitude);
  };
  Sizes sizes(2);
  double to = find_latitude(0);
  for (std::int64_t row = 0; row < shape[0]; ++row) {
    const double from = std::exchange(to, find_latitude(row + 1));
    if (std::isnan(from + to)) return std::nullopt;
    const double height = sampler.get_ellipsoid().compute_meridian_arc(from, to);
    if (height == 0) throw std::invalid_argument("the raster reaches beyond a pole; check its CRS");
    sizes[0].push_back(height);
    sizes[1].push_back(sampler.get_ellipsoid().compute_zone_area(from, to) * std::abs(step) /
                       height);
  }
  return sizes;
}

/// Calls `visit(index)` for the samples before and after `index` on `axis`, where they exist.
void for_each_neighbor(const SpacingLattice& lattice, std::int64_t index, int axis,
                       const auto& visit) {
  const std::int64_t stride = axis == 0 ? lattice.count_samples(1) : 1;
  const std::int64_t position = index / stride % lattice.count_samples(axis);
  if (position > 0) visit(index - stride);
  if (position + 1 < lattice.count_samples(axis)) visit(index + stride);
}

/// From second differences: halving the step of a linear interpolation quarters its error.
bool needs_refinement(const SpacingLattice& lattice, const Samples& samples, int axis) {
  for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
    if (!samples[index]) return true;
    Sample mean{0, 0, 0};
    int count = 0;
    for_each_neighbor(lattice, index, axis, [&](std::int64_t neighbor) {
      if (!samples[neighbor]) return;
      const auto& [height, width, shear] = *samples[neighbor];
      mean = {mean.height + height / 2, mean.width + width / 2, mean.shear + shear / 2};
      ++count;
    });
    if (count == 2 && compute_error(mean, *samples[index]) / 4 > max_interpolation_error) {
      return true;
    }
  }
  return false;
}

/// Gives each sample outside the domain the sizes of the nearest inside, by breadth-first search.
void fill_missing_samples(const SpacingLattice& lattice, Samples& samples) {
  std::vector<std::int64_t> queue;
  for (std::int64_t index = 0; index < std::ssize(samples); ++index) {
    if (samples[index]) queue.push_back(index);
  }
  if (queue.empty()) {
    throw std::invalid_argument("the raster lies outside the domain of its CRS; check the CRS");
  }
  for (std::size_t next = 0; next < queue.size(); ++next) {
    for (const int axis : {0, 1}) {
      for_each_neighbor(lattice, queue[next], axis, [&](std::int64_t neighbor) {
        if (samples[neighbor]) return;
        samples[neighbor] = samples[queue[next]];
        queue.push_back(neighbor);
      });
    }
  }
}

SpacingLattice compute_lattice(const GroundSampler& sampler, const Shape& shape) {
  SpacingLattice lattice{.shape = shape};
  for (const int axis : {0, 1}) {
    const auto step = static_cast<std::uint64_t>(std::max<std::int64_t>(shape[axis] / 8, 1));
    lattice.step[axis] = static_cast<std::int64_t>(std::bit_floor(step));
  }
  Samples samples;
  for (bool is_refined = true; is_refined;) {
    samples.clear();
    for (std::int64_t i = 0; i < lattice.count_samples(0); ++i) {
      for (std::int64_t j = 0; j < lattice.count_samples(1); ++j) {
        samples.push_back(sampler.measure_cell({static_cast<double>(i * lattice.step[0]) + 0.5,
                                                static_cast<double>(j * lattice.step[1]) + 0.5}));
      }
    }
    SpacingLattice finer = lattice;
    for (const int axis : {0, 1}) {
      if (lattice.step[axis] > 1 && needs_refinement(lattice, samples, axis) &&
          2 * finer.count_samples(0) * finer.count_samples(1) <= max_sample_count) {
        finer.step[axis] /= 2;
      }
    }
    is_refined = std::exchange(lattice.step, finer.step) != finer.step;
  }
  fill_missing_samples(lattice, samples);
  for (const std::optional<Sample>& sample : samples) {
    lattice.samples.push_back(sample.value_or(Sample()));
  }
  return lattice;
}

}  // namespace

Sample compute_map_cell(const AffineTransform& transform, double scale) {
  return to_sample({transform[2] * scale, transform[5] * scale, 0},
                   {transform[1] * scale, transform[4] * scale, 0});
}

std::optional<GroundSizes> compute_ground_sizes(const MapGeometry& geometry) {
  if (cell_count(geometry.shape) == 0) return std::nullopt;
  const GroundSampler sampler(geometry);
  const Sample map_cell = compute_map_cell(geometry.transform, geometry.unit);
  const auto is_true_to_scale = [&](const Position& position) {
    const std::optional<Sample> cell = sampler.measure_cell(position);
    return cell && compute_error(map_cell, *cell) <= max_map_error;
  };
  if (geometry.unproject &&
      std::ranges::all_of(list_probe_positions(geometry.shape), is_true_to_scale)) {
    return std::nullopt;
  }
  if (auto sizes = compute_sizes_by_row(sampler, geometry.shape)) return std::move(*sizes);
  return compute_lattice(sampler, geometry.shape);
}

}  // namespace gridreach
