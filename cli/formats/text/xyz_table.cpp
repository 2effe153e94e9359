#include "formats/text/xyz_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "formats/text/column_names.hpp"
#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr const char* wgs84_wkt =
    R"(GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],)"
    R"(PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]])";

/// Evenly spaced coordinates, some of which may be unused.
struct Lattice {
  double first = 0;
  double step = 1;
  std::int64_t length = 1;

  [[nodiscard]] std::int64_t get_index(double coordinate) const {
    return std::llround((coordinate - first) / step);
  }
};

std::optional<Lattice> fit_lattice(std::vector<double> coordinates) {
  if (!std::ranges::all_of(coordinates, [](double x) { return std::isfinite(x); })) return {};
  std::ranges::sort(coordinates);
  coordinates.erase(std::ranges::unique(coordinates).begin(), coordinates.end());
  if (coordinates.size() == 1) return Lattice{coordinates[0]};
  double min_gap = std::numeric_limits<double>::infinity();
  for (std::size_t i = 1; i < coordinates.size(); ++i) {
    min_gap = std::min(min_gap, coordinates[i] - coordinates[i - 1]);
  }
  // Steps are counted gap by gap, so that rounded coordinates do not accumulate an error.
  double step_count = 0;
  for (std::size_t i = 1; i < coordinates.size(); ++i) {
    step_count += std::round((coordinates[i] - coordinates[i - 1]) / min_gap);
  }
  const double step = (coordinates.back() - coordinates[0]) / step_count;
  if (!(step_count < 0x1p30 && std::isnormal(step))) return std::nullopt;
  const Lattice lattice{coordinates[0], step, static_cast<std::int64_t>(step_count) + 1};
  constexpr double tolerance_in_cells = 0.1;
  const bool fits = std::ranges::all_of(coordinates, [&](double x) {
    return std::abs(std::remainder(x - lattice.first, step)) < tolerance_in_cells * step;
  });
  return fits ? std::optional(lattice) : std::nullopt;
}

std::vector<double> copy_column(const AnyGridView& table, std::size_t column) {
  std::vector<double> values(static_cast<std::size_t>(table.shape[0]));
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = value_at(table, static_cast<std::int64_t>(3 * row + column)).to_double();
  }
  return values;
}

bool is_monotonic(const std::vector<double>& values) {
  return std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
}

/// Whether three unnamed columns are too regular to be a grid three cells wide.
bool is_evident_raster(const std::vector<double>& xs, const std::vector<double>& ys,
                       const Shape& shape) {
  const std::int64_t point_count = std::ssize(xs);
  if (shape[0] < 2 || shape[1] < 2 || 4 * point_count < cell_count(shape)) return false;
  if (point_count >= 20 && 4 * point_count >= 3 * cell_count(shape)) return true;
  const bool is_class_code = xs[0] == std::round(xs[0]) && std::abs(xs[0]) < 256;
  const bool has_repeats = point_count >= 2 * std::min(shape[0], shape[1]);
  return (is_monotonic(xs) || is_monotonic(ys)) && has_repeats &&
         (point_count >= 9 || (!is_class_code && point_count == cell_count(shape)));
}

}  // namespace

std::optional<Grid> rasterize_xyz_table(const AnyGridView& table,
                                        std::span<const std::string> column_names,
                                        GridMetadata& metadata) {
  const std::optional<CoordinateColumns> named =
      find_coordinate_columns(column_names, Coordinates::x_y, metadata.name);
  const auto reject = [&](std::string_view problem) -> std::optional<Grid> {
    if (!named) return std::nullopt;
    support::fail("{}: the table has coordinate columns, but {}; --separator reads it as a grid",
                  metadata.name, problem);
  };
  if (table.shape[1] != 3) return reject("not exactly one column of values");
  const CoordinateColumns columns = named.value_or(CoordinateColumns{Coordinates::x_y, 0, 1});
  const std::vector<double> xs = copy_column(table, columns.x);
  const std::vector<double> ys = copy_column(table, columns.y);
  const std::optional<Lattice> x_axis = fit_lattice(xs);
  const std::optional<Lattice> y_axis = x_axis ? fit_lattice(ys) : std::nullopt;
  constexpr std::int64_t max_cells_per_point = 1000;
  if (!x_axis || !y_axis ||
      x_axis->length * y_axis->length > max_cells_per_point * std::ssize(xs)) {
    return reject("its points are not evenly spaced");
  }
  const Shape shape{y_axis->length, x_axis->length};
  if (!named && !is_evident_raster(xs, ys, shape)) return std::nullopt;

  const bool is_map = columns.coordinates != Coordinates::row_column;
  const bool has_gaps = cell_count(shape) > std::ssize(xs);
  Grid raster(has_gaps ? DType::float64 : table.dtype, shape);
  std::vector<bool> is_filled(static_cast<std::size_t>(cell_count(shape)));
  if (has_gaps) std::fill_n(raster.as<double>().data, is_filled.size(), std::nan(""));
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const std::int64_t y_index = y_axis->get_index(ys[i]);
    const std::int64_t row = is_map ? shape[0] - 1 - y_index : y_index;
    const std::int64_t cell = row * shape[1] + x_axis->get_index(xs[i]);
    if (is_filled[cell]) return reject(support::format_text("{}, {} occurs twice", xs[i], ys[i]));
    is_filled[cell] = true;
    const Value value =
        value_at(table, static_cast<std::int64_t>(3 * i + 3 - columns.x - columns.y));
    dispatch(raster.dtype(),
             [&]<class T>(T) { raster.as<T>().data[cell] = value.as<T>().value_or(T{}); });
  }
  if (is_map) {
    const bool is_geographic = columns.coordinates == Coordinates::lon_lat;
    const double top = y_axis->first + (static_cast<double>(shape[0]) - 0.5) * y_axis->step;
    metadata.georeference = {
        {x_axis->first - x_axis->step / 2, x_axis->step, 0, top, 0, -y_axis->step},
        is_geographic ? wgs84_wkt : "",
        is_geographic};
  }
  return raster;
}

}  // namespace gridreach::cli::formats
