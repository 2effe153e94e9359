#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "regions/schema/schema.hpp"

namespace gridreach::regions {

/// Finalizes regions into the columns of a schema.
class TableWriter {
 public:
  /// Borrows the schema and the context. All `row_count` rows must be written.
  TableWriter(const Schema& schema, const MeasureContext& context, std::size_t row_count);

  /// After this, threads may write different rows at once.
  void allocate_rows() { resize_columns(row_count_); }

  /// Without `allocate_rows`, blocks must come in order. The columns then grow block by block, so
  /// that their zero fill stays in cache.
  void write_block(const RegionBlock& block, std::size_t first_row);

  /// Writes all rows, with labels from `first_label` on.
  void write_rows(std::span<const Slot* const> rows, std::uint64_t first_label = 0);

  /// Moves row i to row `labels[i] - 1`, in all columns but "label".
  void permute_rows(std::span<const std::int64_t> labels);

  RegionTable finish() &&;

 private:
  void resize_columns(std::size_t size);

  const Schema* schema_;
  const MeasureContext* context_;
  std::size_t row_count_, allocated_count_ = 0;
  std::vector<PropertyColumn> columns_;
  /// The index of each property's first column, and last the number of columns.
  std::vector<std::size_t> first_columns_;
};

/// `extras.properties`, or if there are none, the properties behind the members of `RegionTable`.
std::vector<std::string> select_properties(const MeasureOptions& extras,
                                           const MeasureRequest& request, bool has_labels);

/// Moves the columns into the table's members, unless `extras` names properties.
RegionTable fill_members(RegionTable table, const MeasureOptions& extras);

}  // namespace gridreach::regions
