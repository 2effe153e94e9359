#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "regions/schema/schema.hpp"

/// A property is declared once, in the list of a file in regions/properties:
///
///     define_property<IntensitySums>({.name = "intensity_sum"}, [](const Region& region) {
///       return region.get<IntensitySums>().sum;
///     })
///
/// The template arguments are its accumulators, and the function is its finalizer. A double gives
/// a real column, an int64 an integer one, and an array one column for each of its `components`.
namespace gridreach::regions {

/// The columns of a property, for a grid of d axes.
enum class Components : std::uint8_t {
  scalar,
  /// d
  vector,
  /// 2 d
  box,
  /// d by d
  matrix,
  /// Orders 0 to 3 on each axis.
  moments,
  /// Seven.
  hu_moments,
};

enum class ColumnType : std::uint8_t { real, integer, label, value };

/// What a finalizer reads and writes: a block of regions, and the property's columns for them.
struct FinalizeArguments {
  /// Where the block's first number of one component goes.
  template <class T>
  [[nodiscard]] T* get_column(std::size_t component = 0) const {
    return static_cast<T*>(columns[component * column_stride]);
  }
  [[nodiscard]] std::span<const double> get_used(const RegionBlock::Column<double>& column) const {
    return {column.data(), block.count};
  }

  const RegionBlock& block;
  const Schema& schema;
  const MeasureContext& context;
  int channel;
  void* const* columns;
  std::size_t component_count, column_stride;
};

/// One region of a block. Axes are the scan's.
class Region {
 public:
  Region(const FinalizeArguments& arguments, std::size_t index)
      : arguments_(&arguments), index_(index) {}

  [[nodiscard]] const MeasureContext& get_context() const { return arguments_->context; }

  /// The state of one of the property's accumulators, or null if its `is_needed` was false.
  template <class State>
  [[nodiscard]] const State* find() const {
    const Schema::Entry* const entry = arguments_->schema.find_entry(accumulator<State>);
    if (entry == nullptr) return nullptr;
    const std::size_t channel = State::traits.is_per_channel ? arguments_->channel : 0;
    return &get_state<State>(get_block().states[index_] + entry->offset +
                             channel * slot_count<State>);
  }
  template <class State>
  [[nodiscard]] const State& get() const {
    return *find<State>();
  }

  [[nodiscard]] double get_size() const { return get_block().size[index_]; }
  [[nodiscard]] double get_perimeter() const { return get_block().perimeter[index_]; }
  [[nodiscard]] double get_index_sum(int axis) const { return get_block().index_sum[axis][index_]; }
  [[nodiscard]] double get_low(int axis) const { return get_block().low[axis][index_]; }
  [[nodiscard]] double get_high(int axis) const { return get_block().high[axis][index_]; }

  /// The sizes of the cell at the center of its bounding box.
  [[nodiscard]] PerAxis<double> get_cell_sizes() const {
    const auto get_center = [&](int axis) {
      return static_cast<std::int64_t>((get_low(axis) + get_high(axis) - 1) / 2);
    };
    return get_context().get_cell_sizes(get_center(scan::slice_axis),
                                        get_center(scan::column_axis));
  }

 private:
  [[nodiscard]] const RegionBlock& get_block() const { return arguments_->block; }

  const FinalizeArguments* arguments_;
  std::size_t index_;
};

struct Property {
  std::string_view name;
  Components components = Components::scalar;
  /// The numbers of axes for which it is defined.
  int min_axis_count = 1, max_axis_count = 3;
  CoreNeeds core_needs{};
  /// Throws `ArgumentError` if it is undefined for a request for any other reason.
  void (*check_request)(const MeasureRequest& request) = nullptr;

  /// `define_property` sets the rest, but for the type of a finalizer that takes a whole block.
  ColumnType type = ColumnType::real;
  std::span<const Accumulator* const> accumulators{};
  void (*finalize)(const FinalizeArguments& arguments) = nullptr;

  [[nodiscard]] Mergeability get_mergeability() const;
  [[nodiscard]] bool is_per_channel() const;
  /// The shape of its value for one region, with the channel axis if there is one. A scalar has no
  /// axes.
  [[nodiscard]] Shape get_shape(const MeasureRequest& request) const;
};

template <class... States>
inline constexpr std::array<const Accumulator*, sizeof...(States)> accumulator_list{
    &accumulator<States>...};

/// Applies a finalizer of one region to a block.
template <class Finalizer>
void finalize_regions(const FinalizeArguments& arguments) {
  using Result = std::invoke_result_t<Finalizer, const Region&>;
  for (std::size_t index = 0; index < arguments.block.count; ++index) {
    const Result result = Finalizer{}(Region(arguments, index));
    if constexpr (std::is_arithmetic_v<Result>) {
      arguments.get_column<Result>()[index] = result;
    } else {
      for (std::size_t component = 0; component < arguments.component_count; ++component) {
        arguments.get_column<double>(component)[index] = result[component];
      }
    }
  }
}

/// `Finalizer` is a lambda without captures. It takes a `Region`, or for speed a whole block's
/// `FinalizeArguments`.
template <class... States, class Finalizer>
constexpr Property define_property(Property property, Finalizer finalizer) {
  property.accumulators = accumulator_list<States...>;
  if constexpr (std::invocable<Finalizer, const Region&>) {
    using Result = std::invoke_result_t<Finalizer, const Region&>;
    static_assert(!std::is_arithmetic_v<Result> || std::same_as<Result, double> ||
                  std::same_as<Result, std::int64_t>);
    property.type = std::is_integral_v<Result> ? ColumnType::integer : ColumnType::real;
    property.finalize = &finalize_regions<Finalizer>;
  } else {
    property.finalize = finalizer;
  }
  return property;
}

/// The same property under a second name.
constexpr Property rename_property(Property property, std::string_view name) {
  property.name = name;
  return property;
}

/// The properties of all files in regions/properties.
std::span<const Property> get_all_properties();

/// Throws `ArgumentError`, with the nearest names, if there is no such property.
const Property& find_definition(std::string_view name);

}  // namespace gridreach::regions
