#pragma once

#include <vector>

#include "regions/oracle.hpp"

namespace gridreach::oracle {

/// Uses the points of `rule.seeds`, but not its mask or `rule.where`.
std::vector<double> sieve_regions(const GridModel& model, const SieveOptions& rule);

/// `model.background` must be set.
std::vector<double> fill_holes(const GridModel& model, const FillHolesOptions& rule);

}  // namespace gridreach::oracle
