#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"
#include "commands/regions/class_values.hpp"
#include "gridreach/region_options.hpp"
#include "gridreach/slab.hpp"

namespace gridreach::cli::commands {

/// A value that a flag names. If no cell has it, it is probably a typing error.
struct ExpectedValue {
  std::string_view flag;
  ValueTerm term;
};

/// The flags that define which cells are connected.
class JoinFlags {
 public:
  /// The flags point at members of this object.
  std::vector<app::Flag> get_flags();

  /// Parses the flags' values in the notation of `metadata`, and stores them in `options`.
  void apply(const formats::GridMetadata& metadata, RegionOptions& options);

  [[nodiscard]] int get_connectivity() const { return connectivity_; }

  /// The values of --background and --same, after `apply`.
  [[nodiscard]] const std::vector<ExpectedValue>& get_expected_values() const {
    return expected_values_;
  }

 private:
  std::vector<Value> parse_values(std::string_view flag, std::string_view text,
                                  const formats::GridMetadata& metadata);
  void apply_background(const formats::GridMetadata& metadata, RegionOptions& options);

  int connectivity_ = 1;
  Value tolerance_ = 0;
  std::vector<std::string> background_, same_, wrap_;
  std::string by_ = "region";
  std::optional<ValueRange> range_;
  std::vector<ExpectedValue> expected_values_;
};

/// Removes from `values` those that occur in `cells`.
void erase_present_values(std::vector<ExpectedValue>& values, const AnyGridView& cells);

using LimitParser = std::function<Value(const std::string& text, bool is_upper)>;

Value parse_number_limit(const std::string& text, bool is_upper);

/// Parses "LOW,HIGH", where one limit may be empty.
ValueRange parse_limits(std::string_view text, const LimitParser& parse_limit = parse_number_limit);

}  // namespace gridreach::cli::commands
