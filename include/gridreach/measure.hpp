#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gridreach/region_options.hpp"
#include "gridreach/regions.hpp"
#include "gridreach/spacing.hpp"

namespace gridreach {

/// From which parts of a grid a property can be assembled.
enum class Mergeability : std::uint8_t {
  /// Any boxes, such as Dask's chunks, and also slabs.
  chunks,
  /// Consecutive ranges of axis 0.
  slabs,
  /// None: the property needs the whole grid in memory.
  none,
};

struct PropertyInfo {
  std::string_view name;
  Mergeability mergeability;
  bool needs_intensity;
  /// Whether it has one number for each region and channel, rather than a vector or a matrix.
  bool is_scalar;
};

/// Every property that `measure` computes. docs/properties.md defines them.
std::span<const PropertyInfo> list_properties();

/// Throws `std::invalid_argument`, with the nearest names, if there is no such property.
const PropertyInfo& find_property(std::string_view name);

struct MeasureOptions {
  /// Empty if the cells' sizes are unknown. `{{30}, {30}}` is a 30 m raster.
  Spacing spacing{};
  /// Of the grid's shape and any type, optionally with one more axis of channels at the end. Its
  /// NaN cells are left out of the statistics.
  AnyGridView intensity{};
  /// Without `properties`: also measure the part of each perimeter that lies on the grid's edge.
  bool rim = false;
  /// The properties to compute into `RegionTable::columns`. If there are none, the other members of
  /// `RegionTable` are computed instead.
  std::vector<std::string> properties{};
};

/// The columns that the command and the Python package give by default.
std::vector<std::string> get_default_properties(bool has_spacing, bool has_intensity);

/// One number for each region.
struct PropertyColumn {
  /// The property's name, then its indices and last the channel, as in "inertia_tensor-0-1".
  std::string name;
  /// A `Grid` for "value", unsigned for "label", signed for counts and indices, and else real.
  std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::uint64_t>, Grid>
      values;

  /// `name` without its indices.
  [[nodiscard]] std::string_view get_property() const {
    return std::string_view(name).substr(0, name.find('-'));
  }
  [[nodiscard]] AnyGridView get_view() const;
  [[nodiscard]] double to_double(std::size_t row) const;
};

/// A row per region. Columns that were not asked for are empty.
struct RegionTable {
  /// As `label` numbers them; rows are in this order.
  std::vector<std::uint64_t> label;
  /// The row-major position of the region's first cell.
  std::vector<std::int64_t> first_cell;
  /// One axis, of the grid's type. With a tolerance, the region's least value.
  Grid value;
  /// Cells.
  std::vector<std::int64_t> size;
  /// Cell faces that border anything else, the grid's edge included.
  std::vector<std::int64_t> perimeter;
  /// As in scikit-image: a column per axis of least indices, then one of greatest plus one.
  std::vector<std::vector<std::int64_t>> bbox;
  /// A column per axis: the mean index, weighted by area where spacing varies. On a periodic axis
  /// it is that of the unwrapped region, unless the region has a cell at every index.
  std::vector<std::vector<double>> centroid;

  /// With `spacing`: size and perimeter in its units (volume and surface in 3D).
  std::vector<double> area, edge_length;

  /// With `rim`: the part of `perimeter`, and with `spacing` of `edge_length`, on the grid's edge.
  std::vector<std::int64_t> rim;
  std::vector<double> rim_length;

  /// With `intensity`: statistics of its `samples` cells that are not NaN; NaN if there are none.
  std::vector<double> min, mean, max;
  std::vector<std::int64_t> samples;

  /// With `MeasureOptions::properties`, in their order. All members above are then empty.
  std::vector<PropertyColumn> columns;

  /// For each batch axis, in increasing order: the index on it. Positions, boxes and centroids then
  /// refer to the other axes only.
  std::vector<std::vector<std::int64_t>> batch;

  [[nodiscard]] std::size_t rows() const;

  /// Throws `std::invalid_argument` if `columns` has none of this name.
  [[nodiscard]] const PropertyColumn& get_column(std::string_view name) const;

  /// The numbers of one of `columns`, which must have the type `T`.
  template <class T = double>
  [[nodiscard]] const std::vector<T>& get(std::string_view name) const {
    return std::get<std::vector<T>>(get_column(name).values);
  }
};

/// Measures every region from its runs, with no label image. Memory follows runs and regions. The
/// result does not depend on the number of threads, to the last bit.
RegionTable measure(const AnyGridView& grid, const RegionOptions& options = {},
                    const MeasureOptions& extras = {});

struct AnalysisOptions {
  /// Where to write the labels, as for `label`; absent for none.
  AnyGridSpan labels{};
  MeasureOptions measure{};
  bool contacts = false;
};

struct RegionAnalysis {
  RegionTable table;
  ContactTable contacts;
};

/// The results of `measure`, and optionally of `label` and `contacts`, from one scan. It takes no
/// batch axes.
RegionAnalysis analyze_regions(const AnyGridView& grid, const RegionOptions& options,
                               const AnalysisOptions& analysis);

}  // namespace gridreach
