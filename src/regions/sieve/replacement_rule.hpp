#pragma once

#include <memory>

#include "gridreach/sieve.hpp"
#include "regions/sieve/records.hpp"

namespace gridreach::regions {

/// Decides which regions get another value. Immutable, so threads may share it.
class ReplacementRule {
 public:
  virtual ~ReplacementRule() = default;

  [[nodiscard]] virtual strips::ScanRequirements get_requirements() const = 0;

  /// Whether regions on an edge of the grid get `region_flag::rejected`.
  [[nodiscard]] virtual bool rejects_edge_regions() const = 0;

  /// Completes the records of a numbered strip, which have sizes, classes and flags.
  virtual void record(const strips::Strip& strip, const strips::ScanConfig& config,
                      StripRecords& records) const = 0;

  /// Returns each region's new key and its size, which is 0 if the region is unchanged. `flags` has
  /// the merged flags of every label, and `config` describes the whole grid.
  virtual RegionList decide(GridRecords& records, FlagList& flags,
                            const strips::ScanConfig& config) const = 0;
};

/// These validate their arguments.
std::unique_ptr<ReplacementRule> make_rule(const SieveOptions& rule, const Shape& shape,
                                           DType dtype, const RegionOptions& options);
std::unique_ptr<ReplacementRule> make_rule(const FillHolesOptions& rule, const Shape& shape,
                                           DType dtype, const RegionOptions& options);

}  // namespace gridreach::regions
