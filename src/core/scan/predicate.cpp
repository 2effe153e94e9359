#include "core/scan/predicate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "core/base/cell_key.hpp"
#include "core/base/disjoint_sets.hpp"
#include "core/scan/compare.hpp"
#include "gridreach/error.hpp"

namespace gridreach::scan {
namespace {

/// Overlapping groups join. Nodata stays itself, whatever group names it.
std::vector<ConnectivityPredicate::Alias> make_aliases(
    const std::vector<std::vector<Value>>& groups, DType dtype,
    std::optional<std::uint64_t> nodata) {
  // A value that the type cannot hold still links the groups that name it.
  using Member = std::variant<std::uint64_t, Value::Number>;
  const auto to_member = [&](const Value& value) {
    const auto key = find_key(dtype, value);
    return key && key != nodata ? Member(std::in_place_index<0>, *key)
                                : Member(std::in_place_index<1>, value.number());
  };
  std::vector<Member> members;
  for (const auto& group : groups) {
    for (const Value& value : group) {
      if (std::isnan(value.to_double())) throw ArgumentError("same", "NaN is not a class");
      members.push_back(to_member(value));
    }
  }
  std::sort(members.begin(), members.end());
  members.erase(std::unique(members.begin(), members.end()), members.end());
  const auto find_index = [&](const Value& value) {
    const auto position = std::lower_bound(members.begin(), members.end(), to_member(value));
    return static_cast<std::size_t>(position - members.begin());
  };
  auto parent = base::make_singletons<std::size_t>(members.size());
  for (const auto& group : groups) {
    for (const Value& value : group)
      base::unite(parent.data(), find_index(group[0]), find_index(value));
  }
  std::vector<ConnectivityPredicate::Alias> aliases;
  for (std::size_t i = 0; i < members.size() && members[i].index() == 0; ++i) {
    const std::size_t root = base::find_root(parent.data(), i);
    if (root != i) aliases.push_back({std::get<0>(members[i]), std::get<0>(members[root])});
  }
  return aliases;
}

Value convert_tolerance(DType dtype, const Value& tolerance) {
  return dispatch(dtype, [&]<class T>(T) -> Value {
    if constexpr (std::is_floating_point_v<T>) {
      return tolerance.as<T>().value_or(std::numeric_limits<T>::max());
    } else {
      const bool whole = !std::holds_alternative<double>(tolerance.number());
      const Value floor = whole ? tolerance : Value(std::floor(tolerance.to_double()));
      return floor.as<base::Unsigned<T>>().value_or(std::numeric_limits<base::Unsigned<T>>::max());
    }
  });
}

/// The key of the cell nearest to `limit` on the inner side of the range, if the type has one.
/// Floats round to the nearest cell, as other option values do.
std::optional<std::uint64_t> find_limit_key(DType dtype, const Value& limit, bool is_low) {
  const double number = limit.to_double();
  if (std::isnan(number)) throw ArgumentError("value_range", "a limit must not be NaN");
  return dispatch(dtype, [&]<class T>(T) -> std::optional<std::uint64_t> {
    if (const std::optional<T> exact = limit.as<T>()) return base::to_key(*exact);
    if (std::is_integral_v<T> && std::holds_alternative<double>(limit.number())) {
      const Value rounded = is_low ? std::ceil(number) : std::floor(number);
      if (const std::optional<T> cell = rounded.as<T>()) return base::to_key(*cell);
    }
    // The limit is beyond the finite values of T.
    using Limits = std::numeric_limits<T>;
    if (is_low == (number < 0)) return base::to_key(is_low ? Limits::lowest() : Limits::max());
    if constexpr (Limits::has_infinity)
      return base::to_key(is_low ? Limits::infinity() : -Limits::infinity());
    return std::nullopt;
  });
}

void set_range(ConnectivityPredicate& predicate, const RegionOptions& options) {
  if (options.background || !options.same.empty() || options.tolerance.to_double() > 0) {
    throw ArgumentError("value_range", "cannot be combined with background, same or tolerance");
  }
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Value low = options.value_range->low.value_or(-infinity);
  const Value high = options.value_range->high.value_or(infinity);
  if (low.to_double() > high.to_double()) {
    throw ArgumentError("value_range", "low must not exceed high");
  }
  auto low_key = find_limit_key(predicate.dtype, low, true);
  auto high_key = find_limit_key(predicate.dtype, high, false);
  if (predicate.dtype == DType::boolean) {  // Any nonzero byte is true.
    if (low_key > 1U) low_key.reset();
    if (high_key > 0U) high_key = std::numeric_limits<std::uint8_t>::max();
  }
  predicate.kind = ConnectivityPredicate::Kind::in_range;
  predicate.low = low_key && high_key ? *low_key : 1;
  predicate.high = low_key && high_key ? *high_key : 0;
}

}  // namespace

std::optional<std::uint64_t> find_key(DType dtype, const Value& value) {
  return dispatch(dtype, [&]<class T>(T) -> std::optional<std::uint64_t> {
    const std::optional<T> cell = value.as<T>();
    if (!cell || (dtype == DType::boolean && *cell > 1)) return std::nullopt;
    return base::to_key(*cell);
  });
}

std::uint64_t ConnectivityPredicate::resolve_alias(std::uint64_t key) const {
  if (dtype == DType::boolean) key = key != 0 ? 1 : 0;
  const auto alias = std::ranges::lower_bound(aliases, key, {}, &Alias::member);
  return alias != aliases.end() && alias->member == key ? alias->least : key;
}

void ConnectivityPredicate::to_classes(const void* cells, std::int64_t count, void* classes) const {
  // One vector pass per alias is faster than a search per cell, up to this many bytes of aliases.
  constexpr std::int64_t max_alias_bytes = 256;
  if (dtype != DType::boolean && std::ssize(aliases) * size_of(dtype) <= max_alias_bytes) {
    return replace_aliases(*this, cells, count, classes);
  }
  dispatch(dtype, [&]<class T>(T) {
    T seen = 0;
    T its_class = base::from_key<T>(resolve_alias(base::to_key(seen)));
    for (std::int64_t i = 0; i < count; ++i) {
      const T cell = static_cast<const T*>(cells)[i];
      if (cell != seen) {
        seen = cell;
        its_class = base::from_key<T>(resolve_alias(base::to_key(seen)));
      }
      static_cast<T*>(classes)[i] = its_class;
    }
  });
}

ConnectivityPredicate make_predicate(DType dtype, const RegionOptions& options) {
  ConnectivityPredicate predicate{.dtype = dtype, .groups_by_value = options.by == Grouping::value};
  const double tolerance = options.tolerance.to_double();
  if (std::isnan(tolerance) || tolerance < 0) {
    throw ArgumentError("tolerance", "must be a non-negative number");
  }
  if (tolerance > 0) {
    if (!options.same.empty()) throw ArgumentError("same", "cannot be combined with a tolerance");
    if (predicate.groups_by_value) {
      throw ArgumentError("by", "grouping by value cannot be combined with a tolerance");
    }
    predicate.kind = ConnectivityPredicate::Kind::within_tolerance;
    predicate.tolerance = convert_tolerance(dtype, options.tolerance);
  }

  const auto nodata = options.nodata ? find_key(dtype, *options.nodata) : std::nullopt;
  if (!options.same.empty()) predicate.aliases = make_aliases(options.same, dtype, nodata);
  if (options.value_range) set_range(predicate, options);
  const bool is_mask = dtype == DType::boolean && !options.value_range;
  if (options.background || is_mask) {
    const auto background = find_key(dtype, options.background.value_or(0));
    if (background) predicate.excluded.push_back(predicate.resolve_alias(*background));
  }
  if (nodata) predicate.excluded.push_back(*nodata);

  const bool only_false_excluded =
      !predicate.excluded.empty() && std::ranges::max(predicate.excluded) == 0;
  if (is_mask && only_false_excluded && predicate.aliases.empty()) {
    predicate.kind = ConnectivityPredicate::Kind::any;
  }
  return predicate;
}

}  // namespace gridreach::scan
