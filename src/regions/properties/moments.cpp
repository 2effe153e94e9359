// Image moments up to order 3 on each axis, unweighted and weighted by the intensity. Moments
// about the grid's origin would cancel in doubles, so each state has an origin of its own.

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "gridreach/error.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

constexpr int order_count = 4;
using Powers = std::array<double, order_count>;
/// Row-major by the order on each axis.
using Moments = std::array<double, 64>;

/// Turns the sums of x^k, which lie `stride` apart, into those of (x + offset)^k.
void shift_powers(double* sums, std::size_t stride, double offset) {
  const double sum0 = sums[0], sum1 = sums[stride], sum2 = sums[2 * stride];
  sums[3 * stride] += offset * (3 * sum2 + offset * (3 * sum1 + offset * sum0));
  sums[2 * stride] += offset * (2 * sum1 + offset * sum0);
  sums[stride] += offset * sum0;
}

/// For raw moments, the origin is the corner of the box so far, so that no term is negative. For
/// central ones it is a cell of the region, which bounds the cancellation by the region's size.
enum class Origin : std::uint8_t { box_corner, first_cell };

template <int AxisCount, Origin Rule>
struct PowerSums {
  static constexpr std::size_t row_order_count = AxisCount == 3 ? order_count : 1;
  static constexpr PerAxis<std::size_t> strides{row_order_count * order_count, order_count, 1};

  static bool is_needed(const MeasureRequest& request) { return request.axis_count == AxisCount; }

  /// `column_sums` are about the run's first cell.
  void add_column_sums(const Run& run, Powers column_sums) {
    include_origin({run.slice, run.row, run.begin});
    shift_powers(column_sums.data(), 1, static_cast<double>(run.begin - origin[2]));
    const auto slice = static_cast<double>(run.slice - origin[0]);
    const auto row = static_cast<double>(run.row - origin[1]);
    double* sum = sums.data();
    double slice_power = 1;
    for (int i = 0; i < order_count; ++i, slice_power *= slice) {
      double factor = slice_power;
      for (std::size_t j = 0; j < row_order_count; ++j, factor *= row) {
        for (const double column_sum : column_sums) *sum++ += factor * column_sum;
      }
    }
  }

  /// Adds `offsets` to every cell's coordinates.
  void shift_sums(const PerAxis<double>& offsets) {
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      if (offsets[axis] == 0 || (axis == scan::row_axis && row_order_count == 1)) continue;
      const std::size_t stride = strides[axis];
      for (std::size_t outer = 0; outer < sums.size(); outer += order_count * stride) {
        for (std::size_t inner = 0; inner < stride; ++inner) {
          shift_powers(&sums[outer + inner], stride, offsets[axis]);
        }
      }
    }
  }

  void move_origin(const PerAxis<std::int64_t>& index) {
    shift_sums({static_cast<double>(origin[0] - index[0]),
                static_cast<double>(origin[1] - index[1]),
                static_cast<double>(origin[2] - index[2])});
    origin = index;
  }

  /// Applies the rule for the origin to further cells, whose own origin is `index`.
  void include_origin(const PerAxis<std::int64_t>& index) {
    if (!std::exchange(has_origin, true)) origin = index;
    if (Rule == Origin::first_cell) return;
    PerAxis<std::int64_t> corner{};
    std::ranges::transform(origin, index, corner.begin(), std::ranges::min);
    if (corner != origin) move_origin(corner);
  }

  void merge(PowerSums other) {
    if (!other.has_origin) return;
    include_origin(other.origin);
    other.move_origin(origin);
    for (std::size_t index = 0; index < sums.size(); ++index) sums[index] += other.sums[index];
  }

  PerAxis<std::int64_t> origin{};
  bool has_origin = false;
  /// On the scan's axes.
  std::array<double, order_count * strides[0]> sums{};
};

template <int AxisCount, Origin Rule>
struct CellMoments : PowerSums<AxisCount, Rule> {
  static constexpr AccumulatorTraits traits{.is_exact = false};

  void add_run(const Run& run, const MeasureContext& /*context*/) {
    const auto count = static_cast<double>(run.get_length());
    const double sum = count * (count - 1) / 2;
    this->add_column_sums(run, {count, sum, sum * (2 * count - 1) / 3, sum * sum});
  }
};

template <int AxisCount, Origin Rule>
struct WeightedMoments : PowerSums<AxisCount, Rule> {
  static constexpr AccumulatorTraits traits{.is_exact = false, .is_per_channel = true};

  void add_run(const Run& run, std::span<const double> weights) {
    Powers column_sums{};
    double offset = 0;
    for (const double weight : weights) {
      double term = std::isnan(weight) ? 0 : weight;
      for (double& sum : column_sums) sum += std::exchange(term, term * offset);
      offset += 1;
    }
    this->add_column_sums(run, column_sums);
  }
};

/// The weighted moments of orders 0 and 1 alone, about the grid's origin.
struct WeightedCentroid {
  static constexpr AccumulatorTraits traits{.is_exact = false, .is_per_channel = true};

  void add_run(const Run& run, std::span<const double> weights) {
    double total = 0, column_sum = 0;
    auto column = static_cast<double>(run.begin);
    for (const double weight : weights) {
      const double term = std::isnan(weight) ? 0 : weight;
      total += term;
      column_sum += term * column;
      column += 1;
    }
    merge({total,
           {total * static_cast<double>(run.slice), total * static_cast<double>(run.row),
            column_sum}});
  }

  void merge(const WeightedCentroid& other) {
    weight_sum += other.weight_sum;
    for (int axis = 0; axis < scan::scan_axes; ++axis) index_sum[axis] += other.index_sum[axis];
  }

  double weight_sum = 0;
  PerAxis<double> index_sum{};
};

enum class MomentKind : std::uint8_t { raw, central, normalized };

/// On the caller's axes, in the spacing's units.
template <int AxisCount, Origin Rule>
Moments finalize_moments(PowerSums<AxisCount, Rule> state, const Region& region, MomentKind kind) {
  if (kind != MomentKind::raw) {
    const auto get_offset = [&](int axis) {
      return -state.sums[state.strides[axis]] / state.sums[0];
    };
    state.shift_sums({get_offset(0), get_offset(1), get_offset(2)});
  }

  const PerAxis<int>& scan_axes = region.get_context().scan_axes;
  const PerAxis<double> sizes = region.get_cell_sizes();
  double min_size = sizes[scan_axes[0]];
  for (int axis = 1; axis < AxisCount; ++axis)
    min_size = std::min(min_size, sizes[scan_axes[axis]]);
  Moments moments{};
  for (std::size_t position = 0; position < state.sums.size(); ++position) {
    std::size_t source = 0, total_order = 0;
    double factor = 1;
    for (int axis = 0; axis < AxisCount; ++axis) {
      const std::size_t order = position >> 2 * (AxisCount - 1 - axis) & 3;
      const double size = sizes[scan_axes[axis]] / (kind == MomentKind::normalized ? min_size : 1);
      source += order * state.strides[scan_axes[axis]];
      total_order += order;
      for (std::size_t i = 0; i < order; ++i) factor *= size;
    }
    moments[position] = state.sums[source] * factor;
    if (kind != MomentKind::normalized) continue;
    moments[position] /=
        total_order < 2 ? std::numeric_limits<double>::quiet_NaN()
                        : std::pow(state.sums[0], static_cast<double>(total_order) / AxisCount + 1);
  }
  return moments;
}

/// Hu, "Visual pattern recognition by moment invariants", 1962.
std::array<double, 7> compute_hu_moments(const Moments& normalized) {
  const auto get = [&](int first, int second) { return normalized[order_count * first + second]; };
  const double spread = get(2, 0) - get(0, 2), cross = get(1, 1);
  const double a = get(3, 0) + get(1, 2), b = get(2, 1) + get(0, 3);
  const double c = get(3, 0) - 3 * get(1, 2), d = 3 * get(2, 1) - get(0, 3);
  const double a_cubic = a * (a * a - 3 * b * b), b_cubic = b * (3 * a * a - b * b);
  return {get(2, 0) + get(0, 2),
          spread * spread + 4 * cross * cross,
          c * c + d * d,
          a * a + b * b,
          c * a_cubic + d * b_cubic,
          spread * (a * a - b * b) + 4 * cross * a * b,
          d * a_cubic - c * b_cubic};
}

template <template <int, Origin> class State, MomentKind Kind>
constexpr Property define_moments(std::string_view name) {
  static constexpr Origin rule = Kind == MomentKind::raw ? Origin::box_corner : Origin::first_cell;
  return define_property<State<2, rule>, State<3, rule>>(
      {.name = name, .components = Components::moments, .min_axis_count = 2},
      [](const Region& region) {
        return region.get_context().axis_count == 2
                   ? finalize_moments(region.get<State<2, rule>>(), region, Kind)
                   : finalize_moments(region.get<State<3, rule>>(), region, Kind);
      });
}

template <class State>
constexpr Property define_hu_moments(std::string_view name) {
  return define_property<State>({.name = name,
                                 .components = Components::hu_moments,
                                 .min_axis_count = 2,
                                 .max_axis_count = 2},
                                [](const Region& region) {
                                  return compute_hu_moments(finalize_moments(
                                      region.get<State>(), region, MomentKind::normalized));
                                });
}

/// The mean position in the spacing's units, from the grid's origin or the box's.
template <class GetMeanIndex>
PerAxis<double> scale_centroid(const Region& region, bool is_local, const GetMeanIndex& get_mean) {
  const MeasureContext& context = region.get_context();
  const PerAxis<double> sizes = region.get_cell_sizes();
  PerAxis<double> centroid{};
  for (int axis = 0; axis < context.axis_count; ++axis) {
    const int scan_axis = context.scan_axes[axis];
    centroid[axis] =
        (get_mean(scan_axis) - (is_local ? region.get_low(scan_axis) : 0)) * sizes[scan_axis];
  }
  return centroid;
}

template <bool IsLocal>
constexpr auto compute_weighted_centroid = [](const Region& region) {
  const auto& sums = region.get<WeightedCentroid>();
  return scale_centroid(region, IsLocal,
                        [&](int axis) { return sums.index_sum[axis] / sums.weight_sum; });
};

void check_constant_spacing(const MeasureRequest& request) {
  if (!request.spacing.varies()) return;
  throw ArgumentError("properties",
                      "centroid_weighted needs a constant spacing; one of 1 gives it in indices");
}

void check_not_periodic(const MeasureRequest& request) {
  if (!request.is_periodic) return;
  throw ArgumentError("properties", "centroid_local is not defined with periodic axes (wrap)");
}

constexpr std::array properties{
    define_moments<CellMoments, MomentKind::raw>("moments"),
    define_moments<CellMoments, MomentKind::central>("moments_central"),
    define_moments<CellMoments, MomentKind::normalized>("moments_normalized"),
    define_hu_moments<CellMoments<2, Origin::first_cell>>("moments_hu"),
    define_moments<WeightedMoments, MomentKind::raw>("moments_weighted"),
    define_moments<WeightedMoments, MomentKind::central>("moments_weighted_central"),
    define_moments<WeightedMoments, MomentKind::normalized>("moments_weighted_normalized"),
    define_hu_moments<WeightedMoments<2, Origin::first_cell>>("moments_weighted_hu"),
    define_property({.name = "centroid_local",
                     .components = Components::vector,
                     .check_request = check_not_periodic},
                    [](const Region& region) {
                      return scale_centroid(region, /*is_local=*/true, [&](int axis) {
                        return region.get_index_sum(axis) / region.get_size();
                      });
                    }),
    define_property<WeightedCentroid>({.name = "centroid_weighted",
                                       .components = Components::vector,
                                       .check_request = check_constant_spacing},
                                      compute_weighted_centroid<false>),
    define_property<WeightedCentroid>(
        {.name = "centroid_weighted_local", .components = Components::vector},
        compute_weighted_centroid<true>),
};

}  // namespace

std::span<const Property> get_moment_properties() { return properties; }

}  // namespace gridreach::regions
