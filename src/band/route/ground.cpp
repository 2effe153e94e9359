#include "band/route/ground.hpp"

#include <algorithm>
#include <format>
#include <stdexcept>
#include <string_view>

#include "gridreach/error.hpp"

namespace gridreach::band {
namespace {

void check_not_negative(std::string_view name, const std::optional<double>& value) {
  if (value && !(*value >= 0 && std::isfinite(*value))) {
    throw ArgumentError(name, std::format("must be finite and not negative; got {}", *value));
  }
}

}  // namespace

Ground::Ground(const AnyGridView& elevation, const AnyGridView& avoid, const RouteOptions& options)
    : elevation_(elevation),
      avoid_(avoid ? avoid.as<std::uint8_t>() : GridView<std::uint8_t>{}),
      window_(options.window.value_or(RouteWindow{.model_shape = elevation.shape})),
      spacing_(options.spacing),
      vertical_scale_(options.vertical_scale),
      max_grade_(options.max_grade) {
  check_not_negative("climb_weight", options.climb_weight);
  check_not_negative("max_grade", options.max_grade);
  check_not_negative("vertical_scale", options.vertical_scale);
  const auto& [shape, origin, open_edges] = window_;
  if (shape.size() != 2 || origin.row < 0 || origin.column < 0 ||
      origin.row > shape[0] - elevation.shape[0] || origin.column > shape[1] - elevation.shape[1]) {
    throw std::invalid_argument("window: the grid at origin must lie within model_shape");
  }
  spacing_.check_shape(shape);
  if (options.shear != 0) spacing_ = spacing_.with_shear(options.shear);
  // A step whose grade equals the limit in decimal arithmetic is allowed.
  if (max_grade_) *max_grade_ *= 1 + 1e-14;
}

double Ground::find_max_deviation(const Lattice& lattice, double reference) const {
  double deviation = 0;
  for (Site site = 0; site < lattice.size(); ++site) {
    if (!lattice.is_usable(site)) continue;
    // The padding ends every run within its row.
    for (Point cell = lattice.to_point(site); lattice.is_usable(site); ++site, ++cell.column) {
      deviation = std::max(deviation, std::abs(get_elevation(cell) - reference));
    }
  }
  return deviation;
}

}  // namespace gridreach::band
