#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/strips/two_pass_driver.hpp"
#include "regions/measure/boundary_rows.hpp"

namespace gridreach::regions {

/// Runs a schema's accumulators over the strips of a `TwoPassDriver`. The first pass completes the
/// regions that span strips, and the second yields each region with the strip where it begins.
class RegionMeasurer {
 public:
  using Part = strips::TwoPassDriver::Part;
  using PartVisitor = std::function<void(const Part&)>;

  /// Borrows the reader and the schema. `needs_faces` retains the face masks for another stage.
  RegionMeasurer(strips::SlabReader& reader, const RegionOptions& options, const Schema& schema,
                 const MeasureRequest& request, bool needs_faces = false);

  /// For one chunk of the grid that `grid_context` describes. The chunk's first cell is at
  /// `grid_context.origin`.
  RegionMeasurer(strips::SlabReader& reader, const RegionOptions& options, const Schema& schema,
                 const MeasureContext& grid_context, bool is_last_chunk);

  [[nodiscard]] strips::TwoPassDriver& get_driver() { return driver_; }
  [[nodiscard]] const strips::ScanConfig& get_config() const { return config_; }
  [[nodiscard]] const MeasureContext& get_context() const { return context_; }

  /// `visit` sees each part once, as in `TwoPassDriver::first_pass`.
  void run_first_pass(const PartVisitor& visit = {});

  /// `visit` may call `for_each_block` and `make_table`.
  void run_second_pass(const PartVisitor& visit);

  /// The finished regions that begin in one strip of the current part, in scan order. Threads may
  /// call this for different strips at once.
  void for_each_block(const Part& part, std::size_t strip_index,
                      const std::function<void(const RegionBlock&)>& visit) const;

  /// The table of the current part. With several slabs, the labels must be in scan order.
  [[nodiscard]] RegionTable make_table(const Part& part);

  /// After the first pass: passes the whole table to `take`, in at least one part.
  void write_tables(const std::function<void(RegionTable)>& take);

  /// After the first pass over a single slab: the rows of all regions, in the order of the labels.
  [[nodiscard]] base::Buffer<Slot> collect_rows();

 private:
  void sum_strips(const Part& part);
  void write_tables_by_value(const std::function<void(RegionTable)>& take);

  strips::SlabReader* reader_;
  const Schema* schema_;
  strips::ScanConfig config_;
  MeasureContext context_;
  strips::TwoPassDriver driver_;
  bool needs_final_labels_ = schema_->find_final_label_user(config_) != nullptr;
  BoundaryRows boundary_rows_{*schema_, context_, driver_.pager()};
  /// For each strip of the current part: its sums, and the merged rows of its boundary regions.
  std::vector<std::optional<StripSums>> strip_sums_;
  std::vector<base::Buffer<Slot>> merged_rows_;
};

/// The request of a job on `source`, whose first slab it reads. Checks the spacing's shape.
MeasureRequest make_request(strips::SlabReader& reader, const RegionOptions& options,
                            const MeasureOptions& extras);

/// A pointer to each row of `slots`.
std::vector<const Slot*> list_rows(std::span<const Slot> slots, std::size_t row_width);

}  // namespace gridreach::regions
