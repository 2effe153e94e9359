#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "formats/features.hpp"
#include "formats/grid/grid_file.hpp"
#include "formats/zones.hpp"

namespace gridreach::cli::commands {

/// --zones, --zone-field and --zone-layer.
class ZoneInput {
 public:
  std::vector<app::Flag> get_flags();

  /// The zones on one grid, or nothing without --zones. They are valid until the next call. A zone
  /// raster is read as by `make_row_source`.
  std::optional<formats::ZoneLayer> read_zones(const formats::GridMetadata& grid,
                                               std::int64_t slab_row_count, double cache_bytes,
                                               app::Context& context);

 private:
  std::optional<std::string> path_, field_name_, layer_name_;
  std::unique_ptr<formats::GridReader> raster_;
};

}  // namespace gridreach::cli::commands
