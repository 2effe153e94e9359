#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gridreach/region_options.hpp"
#include "gridreach/slab.hpp"
#include "gridreach/spacing.hpp"

/// Removing regions and filling holes. The result has the grid's type, or with
/// `RegionOptions::value_range` is the boolean mask. Each batch index is processed separately.
namespace gridreach {

/// Inclusive limits on a property of `measure`. NaN lies in no range.
struct PropertyRange {
  /// A scalar property such as "area", or one column of another, such as "centroid-0".
  std::string column;
  std::optional<double> low{}, high{};

  [[nodiscard]] std::string get_property() const { return column.substr(0, column.find('-')); }
};

/// Cells that select the regions which contain them.
struct Seeds {
  /// Each has one index per axis of the grid.
  std::vector<Extents> points{};
  /// Boolean or uint8, of the grid's shape.
  AnyGridView mask{};
  /// Replaces `mask` for a `SlabSource`: returns the mask of the slab that was read last.
  std::function<AnyGridView(std::int64_t first, std::int64_t layers)> read_mask{};
};

/// A region is kept if it meets every criterion. A removed region becomes `fill`; without that,
/// the background; and without a background, a neighbor's value.
struct SieveOptions {
  /// Regions with fewer cells are removed.
  std::int64_t min_size = 0;
  /// Of the regions that meet the other criteria, only this many with the most cells are kept. Ties
  /// go to the lowest label. Like `clear_border` and `seeds`, it needs a background or a fill.
  std::optional<std::int64_t> largest{};
  std::optional<Value> fill{};
  /// Use a neighbor's value even if there is a background: the least value that the largest kept
  /// neighbor has on the shared border. Without a kept face neighbor, a diagonal one within the
  /// connectivity serves, and without that, the nearest kept region in the adjacency graph. If none
  /// is reachable, the region becomes background, or is unchanged if there is none.
  bool fill_from_neighbor = false;
  /// Apply `largest` to each class separately.
  bool per_class = false;
  /// Remove the regions that touch an edge of the grid. A periodic axis has no edges.
  bool clear_border = false;
  /// Keep only the regions that contain a seed.
  std::optional<Seeds> seeds{};
  /// Keep only the regions that lie in all these ranges. It costs one call of `measure`.
  std::vector<PropertyRange> where{};
  /// For `where`, as in `MeasureOptions`.
  Spacing spacing{};
  AnyGridView intensity{};
};

/// A hole is a region of background that touches neither an edge of the grid nor a missing cell,
/// and whose neighbors are all of one class. The connectivity is that of the background, which is 0
/// by default.
struct FillHolesOptions {
  /// Holes with more cells are not filled. Required if every axis is periodic.
  std::optional<std::int64_t> max_size{};
};

/// For `fill_holes`, the regions are those of the background.
struct SieveSummary {
  std::uint64_t regions = 0;
  std::uint64_t changed_regions = 0;
  std::uint64_t changed_cells = 0;
};

/// Writes the grid without the removed regions to `out`, which may be the grid itself but must not
/// otherwise overlap it. Time is nearly linear in the cells; memory follows runs and regions.
SieveSummary sieve(const AnyGridView& grid, const AnyGridSpan& out, const SieveOptions& rule,
                   const RegionOptions& options = {});

/// The same into a new grid, in the input's memory order.
Grid sieve(const AnyGridView& grid, const SieveOptions& rule, const RegionOptions& options = {});

SieveSummary sieve(const SlabSource& source, const SlabSink& sink, const SieveOptions& rule,
                   const RegionOptions& options = {});

/// Fills each hole with the least value on its border. `out` is as for `sieve`.
SieveSummary fill_holes(const AnyGridView& grid, const AnyGridSpan& out,
                        const FillHolesOptions& rule = {}, const RegionOptions& options = {});

Grid fill_holes(const AnyGridView& grid, const FillHolesOptions& rule = {},
                const RegionOptions& options = {});

SieveSummary fill_holes(const SlabSource& source, const SlabSink& sink,
                        const FillHolesOptions& rule = {}, const RegionOptions& options = {});

}  // namespace gridreach
