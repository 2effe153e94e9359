#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "landscape/totals.hpp"

/// Each metric is declared once, in one of the two lists in metrics.cpp.
namespace gridreach::landscape {

inline constexpr double square_meters_per_hectare = 1e4;

struct PatchMetric {
  std::string_view name;
  double (*compute)(const Patch& patch, bool has_square_cells);
  Requirements requirements = 0;
  bool is_count = false;
};

/// A metric of a class or of the landscape.
struct SummaryMetric {
  enum class Levels : std::uint8_t { both, classes, landscape };

  std::string_view name;
  Levels levels = Levels::both;
  /// `totals` is one of `landscape.classes`, or `landscape.all`. If it is null, the entry stands
  /// for three columns, NAME_mn, NAME_sd and NAME_cv, of the patch metric NAME or of the disjunct
  /// cores.
  double (*compute)(const Totals& totals, const LandscapeTotals& landscape) = nullptr;
  Requirements requirements = 0;
  bool is_count = false;
};

std::span<const PatchMetric> get_patch_metrics();
std::span<const SummaryMetric> get_summary_metrics();

}  // namespace gridreach::landscape
