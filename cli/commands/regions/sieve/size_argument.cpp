#include "commands/regions/sieve/size_argument.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// The length of a unit in meters, or 0 if it is unknown.
double get_unit_meters(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 9> units{{{"km", 1e3},
                                                                      {"m", 1},
                                                                      {"cm", 1e-2},
                                                                      {"mm", 1e-3},
                                                                      {"um", 1e-6},
                                                                      {"µm", 1e-6},
                                                                      {"μm", 1e-6},
                                                                      {"nm", 1e-9},
                                                                      {"ft", 0.3048}}};
  for (const auto& [name, meters] : units) {
    if (name == unit) return meters;
  }
  return 0;
}

std::int64_t saturate_count(double count) {
  return static_cast<std::int64_t>(std::min(count, 0x1p62));
}

}  // namespace

SizeArgument::SizeArgument(const std::string& text) : text_(text) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number_);
  if (error != std::errc() || !(number_ >= 0)) {
    support::fail("must be a number that is not negative, as in 10, 1ha or 50mm3; got {}",
                  support::quote_excerpt(text));
  }
  std::string unit =
      support::to_lower_case(support::trim_whitespace({end, text.data() + text.size()}));
  if (unit.empty()) return;
  if (unit == "ha" || unit == "acre" || unit == "acres") {
    number_ *= unit == "ha" ? 1e4 : 4046.8564224;
    unit = "m2";
  }
  if (unit == "ml") unit = "cm3";
  using Suffix = std::pair<std::string_view, int>;
  for (const auto& [suffix, exponent] : std::initializer_list<Suffix>{
           {"^2", 2}, {"^3", 3}, {"2", 2}, {"3", 3}, {"²", 2}, {"³", 3}}) {
    if (!unit.ends_with(suffix)) continue;
    exponent_ = exponent;
    meters_ = get_unit_meters(std::string_view(unit).substr(0, unit.size() - suffix.size()));
    break;
  }
  if (exponent_ == 0 || meters_ == 0) {
    support::fail(
        "{} has no unit of area or volume; use ha, acre, ml, or km, m, cm, mm, um, nm or ft "
        "followed by 2 or 3",
        support::quote_excerpt(text));
  }
}

double SizeArgument::convert(const CellSizes& sizes) const {
  if (!has_unit()) return number_;
  const double cell_unit_meters = get_unit_meters(sizes.unit);
  if (cell_unit_meters == 0) {
    support::fail(
        "the size {} needs cell sizes in a known unit, but they are in {}; give them as in "
        "--spacing 0.5um",
        support::quote_excerpt(text_), sizes.describe_unit());
  }
  if (exponent_ != sizes.spacing.axis_count()) {
    support::fail("the size {} is {}, but the grid is {}D", support::quote_excerpt(text_),
                  exponent_ == 2 ? "an area" : "a volume", sizes.spacing.axis_count());
  }
  return number_ * std::pow(meters_ / cell_unit_meters, exponent_);
}

std::int64_t SizeArgument::to_min_cell_count(const CellSizes& sizes) const {
  if (!has_unit()) return saturate_count(std::ceil(number_));
  const double limit = to_lower_limit(sizes);
  return saturate_count(std::ceil(limit / sizes.spacing.get_area()));
}

std::int64_t SizeArgument::to_max_cell_count(const CellSizes& sizes) const {
  if (!has_unit()) return saturate_count(number_);
  const double limit = to_upper_limit(sizes);
  return saturate_count(limit / sizes.spacing.get_area());
}

}  // namespace gridreach::cli::commands
