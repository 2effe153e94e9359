#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gridreach/region_options.hpp"

namespace gridreach::scan {

/// Decides which cells are inside a region, and which neighbors join. Values are held as keys; see
/// `base::to_key`.
struct ConnectivityPredicate {
  enum class Kind : std::uint8_t {
    equal,
    within_tolerance,
    /// All cells that belong to a region join, so no values are compared.
    any,
    /// As `any`, with cells that are uint64 words of 64 bits each.
    packed_bits,
    /// As `any`, for the cells from `low` to `high` once aliases are replaced. Their class is true.
    in_range,
  };
  struct Alias {
    std::uint64_t member, least;
  };

  DType dtype = DType::uint8;
  Kind kind = Kind::equal;
  /// At most two: background and nodata.
  std::vector<std::uint64_t> excluded{};
  /// By rising member.
  std::vector<Alias> aliases{};
  /// Exact for the cells' type: an unsigned integer, or a float.
  Value tolerance{};
  /// For `Kind::in_range`. The range is empty if `low` exceeds `high`.
  std::uint64_t low = 0, high = 0;
  /// For `Kind::in_range`: selects the cells outside the range, except excluded and NaN cells.
  bool is_inverted = false;
  /// Whether all cells of one class are one region, connected or not.
  bool groups_by_value = false;

  [[nodiscard]] bool is_threshold() const { return kind == Kind::in_range; }

  /// The type to which class keys refer.
  [[nodiscard]] DType class_dtype() const { return is_threshold() ? DType::boolean : dtype; }

  [[nodiscard]] bool compares_values() const {
    return kind == Kind::equal || kind == Kind::within_tolerance;
  }

  /// Whether joining is an equivalence relation on values.
  [[nodiscard]] bool is_transitive() const { return kind != Kind::within_tolerance; }

  [[nodiscard]] std::int64_t cells_per_item() const { return kind == Kind::packed_bits ? 64 : 1; }

  /// Whether cells must pass `to_classes` before they are compared.
  [[nodiscard]] bool rewrites_cells() const {
    return !aliases.empty() || (dtype == DType::boolean && compares_values());
  }

  /// Whether `get_class_key` can differ from its argument for a cell that is inside.
  [[nodiscard]] bool maps_keys() const { return rewrites_cells() || !compares_values(); }

  /// The key under which the class of an inside cell is reported.
  [[nodiscard]] std::uint64_t get_class_key(std::uint64_t key) const {
    return is_threshold() ? 1 : resolve_alias(key);
  }

  [[nodiscard]] std::uint64_t resolve_alias(std::uint64_t key) const;

  /// Replaces aliases, and normalizes booleans. It applies no threshold. `classes` may equal
  /// `cells`.
  void to_classes(const void* cells, std::int64_t count, void* classes) const;
};

/// Throws `std::invalid_argument` for options that make no sense.
ConnectivityPredicate make_predicate(DType dtype, const RegionOptions& options);

/// The key of the cell that `value` names, if that type has one.
std::optional<std::uint64_t> find_key(DType dtype, const Value& value);

}  // namespace gridreach::scan
