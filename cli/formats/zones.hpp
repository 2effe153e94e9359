#pragma once

#include <vector>

#include "formats/features.hpp"
#include "gridreach/landscape.hpp"

namespace gridreach::cli::formats {

/// Zones on one grid, with the value that identifies each in a table.
struct ZoneLayer {
  FieldType id_type = FieldType::integer;
  std::vector<FieldValue> ids{};
  std::vector<Zone> zones{};
};

}  // namespace gridreach::cli::formats
