#include "regions/sieve/property_filter.hpp"

#include <cmath>
#include <format>
#include <limits>

#include "gridreach/error.hpp"
#include "gridreach/stream.hpp"

namespace gridreach::regions {
namespace {

const PropertyColumn& find_column(const RegionTable& table, const PropertyRange& range) {
  std::vector<std::string_view> names;
  for (const PropertyColumn& column : table.columns) {
    if (column.name == range.column) return column;
    if (column.get_property() == range.get_property()) names.push_back(column.name);
  }
  throw ArgumentError(
      "where", std::format("{} is not a single column; use one of {:n:}", range.column, names));
}

}  // namespace

void flag_regions_outside_ranges(const SlabSource& source, const SieveOptions& rule,
                                 const RegionOptions& options, FlagList& flags) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  MeasureOptions extras{.spacing = rule.spacing};
  for (const PropertyRange& range : rule.where) {
    if (!(range.low.value_or(-infinity) <= range.high.value_or(infinity))) {
      throw ArgumentError(
          "where", std::format("the range of {} is empty: {} to {}", range.column,
                               range.low.value_or(-infinity), range.high.value_or(infinity)));
    }
    if (!std::ranges::contains(extras.properties, range.get_property())) {
      extras.properties.emplace_back(range.get_property());
    }
  }
  flags.push_back(0);
  const auto flag_rows = [&](const RegionTable& table) {
    const std::uint64_t first_label = flags.size();
    const std::size_t row_count = table.rows();
    flags.grow(first_label + row_count, 0);
    for (const PropertyRange& range : rule.where) {
      const PropertyColumn& column = find_column(table, range);
      const double low = range.low.value_or(-infinity), high = range.high.value_or(infinity);
      for (std::size_t row = 0; row < row_count; ++row) {
        const double value = column.to_double(row);
        if (!(low <= value && value <= high)) flags[first_label + row] = region_flag::rejected;
      }
    }
  };
  try {
    measure(source, flag_rows, options, extras);
  } catch (const ArgumentError& error) {
    if (error.get_parameter() != "properties") throw;
    throw ArgumentError("where", error.get_problem());
  }
}

}  // namespace gridreach::regions
