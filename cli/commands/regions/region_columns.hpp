#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "formats/metadata.hpp"
#include "formats/table.hpp"
#include "gridreach/measure.hpp"

namespace gridreach::cli::commands {

/// A column of a grid's values, in the grid's notation. Borrows `metadata`.
formats::Column make_value_column(const formats::GridMetadata& metadata,
                                  std::function<Value(std::size_t row)> get_value);

/// The file's name for the class of each of `values`. Borrows its arguments.
formats::Column make_class_name_column(const Grid& values, const formats::GridMetadata& metadata);

/// The batch index and the `columns` of a table that was measured with `properties`. A centroid on
/// a georeferenced raster adds its map coordinates x and y. Borrows its arguments.
std::vector<formats::Column> make_region_columns(const RegionTable& table,
                                                 const formats::GridMetadata& metadata);

}  // namespace gridreach::cli::commands
