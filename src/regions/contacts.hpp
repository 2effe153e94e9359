#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "gridreach/regions.hpp"
#include "regions/strip_lists.hpp"

namespace gridreach::regions {

/// Two regions of a strip, by its own labels, and some of the faces between them.
struct StripContact {
  scan::RunId a, b;
  std::uint64_t faces;
};

/// The stage of a two-pass job that lists contacts. The scan must retain `RetainedMasks::faces`.
class ContactCollector {
 public:
  ContactCollector(strips::TwoPassDriver& driver, const strips::ScanConfig& config)
      : driver_(&driver),
        config_(&config),
        contacts_(driver.pager(), make_label_map_source(driver)) {}

  /// Call this for each part of the first pass.
  void add(const strips::TwoPassDriver::Part& part);

  /// After the first pass: calls `take` at least once, with at most `max_rows` rows each time.
  void finish(std::size_t max_rows, const std::function<void(ContactTable)>& take);

 private:
  strips::TwoPassDriver* driver_;
  const strips::ScanConfig* config_;
  StripLists<StripContact> contacts_;
};

}  // namespace gridreach::regions
