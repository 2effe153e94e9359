#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include "gridreach/region_options.hpp"
#include "gridreach/slab.hpp"
#include "gridreach/spacing.hpp"

/// Landscape metrics of a 2D class map, with the names, definitions and units of FRAGSTATS. A patch
/// is a region. docs/landscape.md has the formulas.
namespace gridreach {

enum class LandscapeLevel : std::uint8_t { patch, patch_class, landscape };

/// The names of a level's metrics, in the order of FRAGSTATS' tables.
std::vector<std::string> list_landscape_metrics(LandscapeLevel level);

struct LandscapeOptions {
  /// In meters. Required.
  Spacing spacing{};
  LandscapeLevel level = LandscapeLevel::patch_class;
  /// In any letter case. Empty for all of the level.
  std::vector<std::string> metrics{};
  /// A core cell is more than this many orthogonal steps from any cell outside its patch.
  int edge_depth = 1;
  /// The nearest-neighbor metrics keep every run in RAM, and throw if that exceeds this limit.
  std::int64_t max_nearest_neighbor_bytes = std::numeric_limits<std::int64_t>::max();
  /// Called on the calling thread with the completed fraction of the work.
  std::function<void(double)> report_progress{};
};

struct LandscapeColumn {
  std::string name;
  /// Integers for counts. An undefined metric is NaN.
  std::variant<std::vector<double>, std::vector<std::int64_t>> values;
};

/// A row per patch in the order of `label`, a row per class by rising value, or one row.
struct LandscapeTable {
  std::size_t row_count = 0;
  /// For patches.
  std::vector<std::uint64_t> label{};
  /// For patches and classes: one axis, of the grid's type.
  Grid value{};
  std::vector<LandscapeColumn> columns{};
};

inline constexpr std::int64_t max_landscape_class_count = 2048;
inline constexpr std::int64_t nearest_neighbor_bytes_per_run = 96;

/// Of `options` it uses connectivity (FRAGSTATS' default is 8), background, nodata, same, mask,
/// threads and checkpoint. Background cells count toward the landscape's area; missing cells do
/// not. Time is linear in the cells, and O(n log n) in the runs for nearest neighbors.
LandscapeTable measure_landscape(const AnyGridView& grid, const RegionOptions& options,
                                 const LandscapeOptions& extras);

/// Reads a source of several slabs up to four times. If the source has a scratch, the patches are
/// kept there, and `take` may get the table in several parts.
void measure_landscape(const SlabSource& source, const std::function<void(LandscapeTable)>& take,
                       const RegionOptions& options, const LandscapeOptions& extras);

/// A part of a grid that is measured as a landscape of its own.
struct Zone {
  /// The bounding box.
  std::int64_t first_row = 0, first_column = 0;
  Shape shape{};
  /// Fills dense rows of the bounding box, from the grid's row `first` on, with 1 for the cells
  /// outside the zone and 0 for the others.
  std::function<void(std::int64_t first, const GridSpan<std::uint8_t>& is_outside)> write_mask{};
};

struct ZoneList {
  /// One axis, in rising order.
  Grid value{};
  std::vector<Zone> zones{};
};

/// A source whose `read` accepts any range of rows, as the functions below require.
SlabSource make_row_source(const Slab& grid);

/// A zone for each value of a 2D grid, except its background and missing cells. The zones read
/// `source` again.
ZoneList find_zones(const SlabSource& source, const RegionOptions& options = {});

/// The zone's bounding box in `source`, with the cells outside the zone masked.
SlabSource crop_to_zone(const SlabSource& source, const Zone& zone);

/// Measures one zone of `source`. The spacing is that of the whole grid.
void measure_landscape(const SlabSource& source, const Zone& zone,
                       const std::function<void(LandscapeTable)>& take,
                       const RegionOptions& options, const LandscapeOptions& extras);

}  // namespace gridreach
