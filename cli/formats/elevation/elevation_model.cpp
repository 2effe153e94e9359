#include "formats/elevation/elevation_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

/// Rounds to 13 significant digits, so that 3 times a scale of 0.1 is 0.3.
double remove_rounding_error(double number) {
  return support::parse_number(support::format_text("{:.13g}", number))
      .value_or(number)
      .to_double();
}

template <class T>
T reverse_value(T cell) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(~cell);
  } else {
    return -cell;
  }
}

/// The least number of decimals that all values were rounded to, if they have at most
/// `significant_digits` in all.
std::optional<int> find_rounding_decimals(std::span<const double> values, int significant_digits) {
  const double max_scaled = std::pow(10, significant_digits);
  for (int decimals = 0; decimals <= 9; ++decimals) {
    const double factor = std::pow(10, decimals);
    const auto is_rounded = [&](double value) {
      const double scaled = std::abs(value) * factor;
      return (decimals == 0 || scaled < max_scaled) &&
             std::abs(scaled - std::round(scaled)) <= 0.1 * scaled / max_scaled;
    };
    if (std::ranges::all_of(values, is_rounded)) return decimals;
  }
  return std::nullopt;
}

}  // namespace

CellBox CellBox::intersect(const CellBox& other) const {
  return {std::max(top, other.top), std::min(bottom, other.bottom), std::max(left, other.left),
          std::min(right, other.right)};
}

CellBox CellBox::unite(const CellBox& other) const {
  return {std::min(top, other.top), std::max(bottom, other.bottom), std::min(left, other.left),
          std::max(right, other.right)};
}

ElevationModel::ElevationModel(GridMetadata metadata,
                               const std::optional<std::string>& vertical_unit)
    : metadata_(std::move(metadata)), is_reversed_(metadata_.scale < 0) {
  const Shape& shape = metadata_.shape;
  if (metadata_.notation != Notation::numbers) {
    support::fail("{}: holds {}, not elevations", metadata_.name,
                  metadata_.notation == Notation::names ? "text" : "colors");
  }
  if (shape.size() != 2 && shape.size() != 3) {
    support::fail("{}: must have 2 or 3 axes; got {}", metadata_.name, shape.size());
  }
  if (metadata_.scale == 0 || !std::isfinite(metadata_.scale) || !std::isfinite(metadata_.offset)) {
    support::fail("{}: a scale of {} and an offset of {} give no elevations", metadata_.name,
                  metadata_.scale, metadata_.offset);
  }
  domain = {0, shape[shape.size() - 2], 0, shape[shape.size() - 1]};
  if (vertical_unit) metadata_.unit = *vertical_unit;
  if (get_meters_per_unit() == 1) metadata_.unit = "m";
  if (!is_reversed_) return;
  dispatch(metadata_.dtype, [&]<class T>(T) {
    const std::optional<T> nodata = metadata_.nodata ? metadata_.nodata->as<T>() : std::nullopt;
    metadata_.nodata = nodata ? std::optional<Value>(reverse_value(*nodata)) : std::nullopt;
    metadata_.offset += metadata_.scale * static_cast<double>(reverse_value(T{0}));
    metadata_.scale = -metadata_.scale;
  });
}

void ElevationModel::reverse_order(const AnyGridSpan& dense_cells) {
  dispatch(dense_cells.dtype, [&]<class T>(T) {
    const auto count = static_cast<std::size_t>(cell_count(dense_cells.shape));
    for (T& cell : std::span(dense_cells.as<T>().data, count)) cell = reverse_value(cell);
  });
}

Value ElevationModel::to_file_value(const Value& stored) const {
  if (!is_reversed_) return stored;
  return dispatch(metadata_.dtype,
                  [&]<class T>(T) { return Value(reverse_value(stored.as<T>().value_or(0))); });
}

MapPoint ElevationModel::get_center(Point cell) const {
  const auto row = static_cast<double>(cell.row);
  const auto column = static_cast<double>(cell.column);
  if (!metadata_.georeference) return {column, row};
  return metadata_.georeference->to_map({row + 0.5, column + 0.5});
}

std::optional<double> ElevationModel::get_meters_per_unit() const {
  const std::string unit = support::to_lower_case(metadata_.unit);
  if (unit.contains("ft") || unit.contains("foot") || unit.contains("feet")) {
    return unit.contains("us") || unit.contains("survey") ? 1200.0 / 3937 : 0.3048;
  }
  struct Unit {
    const char *symbol, *prefix;
    double meters;
  };
  for (const auto& [symbol, prefix, meters] : {Unit{"m", "met", 1},
                                               {"dm", "decim", 0.1},
                                               {"cm", "centim", 0.01},
                                               {"mm", "millim", 0.001},
                                               {"km", "kilom", 1000}}) {
    if (unit == symbol || unit.starts_with(prefix)) return meters;
  }
  return std::nullopt;
}

void ElevationModel::set_window(const CellBox& box, const Slab& slab) {
  window_ = box;
  slab_ = slab;
}

std::int64_t ElevationModel::get_offset(const AnyGridView& grid, Voxel cell) const {
  const int row_axis = is_volume() ? 1 : 0;
  return cell.slice * grid.strides[0] + (cell.row - window_.top) * grid.strides[row_axis] +
         (cell.column - window_.left) * grid.strides[row_axis + 1];
}

Value ElevationModel::get_stored(Voxel cell) const {
  return dispatch(metadata_.dtype, [&]<class T>(T) {
    return Value(static_cast<const T*>(slab_.cells.data)[get_offset(slab_.cells, cell)]);
  });
}

double ElevationModel::get_elevation(Voxel cell) const {
  constexpr double missing = std::numeric_limits<double>::quiet_NaN();
  if (!window_.contains({cell.row, cell.column})) return missing;
  if (slab_.mask &&
      static_cast<const std::uint8_t*>(slab_.mask.data)[get_offset(slab_.mask, cell)] != 0) {
    return missing;
  }
  return dispatch(metadata_.dtype, [&]<class T>(T) {
    const T stored = static_cast<const T*>(slab_.cells.data)[get_offset(slab_.cells, cell)];
    const auto number = static_cast<double>(stored);
    const bool is_nodata = metadata_.nodata && metadata_.nodata->as<T>() == stored;
    return !std::isfinite(number) || is_nodata ? missing
                                               : number * metadata_.scale + metadata_.offset;
  });
}

Value ElevationModel::to_elevation(const Value& stored) const {
  if (!is_scaled()) return stored;
  return remove_rounding_error(stored.to_double() * metadata_.scale + metadata_.offset);
}

Value ElevationModel::to_height(const Value& stored_difference) const {
  if (!is_scaled()) return stored_difference;
  return remove_rounding_error(stored_difference.to_double() * metadata_.scale);
}

Band ElevationModel::widen_band(const Band& band, double slack) const {
  const double margin = remove_rounding_error(slack / metadata_.scale);
  return dispatch(metadata_.dtype, [&]<class T>(T) -> Band {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
      const auto steps = Value(std::floor(margin)).as<std::uint64_t>().value_or(~std::uint64_t{0});
      const auto to_bits = [](T value) { return static_cast<std::uint64_t>(value); };
      const std::uint64_t low = to_bits(band.low.as<T>().value_or(Limits::min()));
      const std::uint64_t high = to_bits(band.high.as<T>().value_or(Limits::max()));
      return {static_cast<T>(low - std::min(steps, low - to_bits(Limits::min()))),
              static_cast<T>(high + std::min(steps, to_bits(Limits::max()) - high))};
    } else {
      return {static_cast<T>(std::max<double>(band.low.to_double() - margin, Limits::lowest())),
              static_cast<T>(std::min<double>(band.high.to_double() + margin, Limits::max()))};
    }
  });
}

void ElevationModel::choose_decimals(Voxel center, std::span<const Value> answers) {
  if (!is_float(metadata_.dtype) && !is_scaled()) return;
  constexpr std::int64_t radius = 16;
  std::vector<double> values, steps;
  for (const Value& answer : answers) values.push_back(to_elevation(answer).to_double());
  const double width = std::ranges::max(values) - std::ranges::min(values);
  for (std::int64_t row = center.row - radius; row <= center.row + radius; ++row) {
    for (std::int64_t column = center.column - radius; column <= center.column + radius; ++column) {
      const double value = get_elevation({center.slice, row, column});
      const double step = std::abs(value - get_elevation({center.slice, row, column + 1}));
      if (!std::isnan(value)) values.push_back(value);
      if (step > 0) steps.push_back(step);
    }
  }

  // Up to 6 digits are taken as rounded on purpose. More may be a float32's noise, in any type.
  const std::optional<int> rounding = find_rounding_decimals(values, 6);
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  double resolution = (steps.empty() ? std::abs(values.front()) / 1000 : *middle) / 100;
  if (width > 0) resolution = std::min(resolution, width / 10);
  const double needed = std::round(-std::log10(std::clamp(resolution, 1e-20, 1.0)));
  decimals_ = rounding.value_or(static_cast<int>(needed));
}

std::string ElevationModel::format_digits(const Value& elevation) const {
  if (!std::holds_alternative<double>(elevation.number())) return support::format_number(elevation);
  const double number = elevation.to_double();
  if (std::abs(number) >= 1e15 || decimals_ > 12) return support::format_text("{:.6g}", number);
  return support::format_text("{:.{}f}", number, decimals_);
}

std::string ElevationModel::format_elevation(const Value& elevation) const {
  return format_digits(elevation) + (metadata_.unit.empty() ? "" : " " + metadata_.unit);
}

std::string ElevationModel::format_range(const Band& band) const {
  return format_elevation(to_elevation(band.low)) + " to " +
         format_elevation(to_elevation(band.high));
}

std::string ElevationModel::format_length(double length) const {
  if (length_unit != "m" || (length > 0 && length < 10)) {
    return length > 0 && length < 1 ? support::format_text("{:.3g} {}", length, length_unit)
                                    : support::format_text("{:.1f} {}", length, length_unit);
  }
  return length < 10'000 ? support::format_text("{:.0f} m", length)
                         : support::format_text("{:.1f} km", length / 1000);
}

}  // namespace gridreach::cli::formats
