#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "regions/schema/region_block.hpp"

namespace gridreach::regions {

struct Property;

/// The members of `CoreSums` that cost time beyond the scan, and so are computed only on request.
struct CoreNeeds {
  bool key = false, perimeter = false, first_cell = false;
};

/// The properties of one job, and the layout of the row of accumulator states behind them.
class Schema {
 public:
  struct Entry {
    const Accumulator* accumulator;
    int channel;
    /// In slots after the `CoreSums`.
    std::size_t offset;
  };

  /// Throws `ArgumentError` for a property that is unknown or undefined for this request.
  /// `core_needs` adds to those of the properties.
  Schema(std::span<const std::string> names, const MeasureRequest& request,
         CoreNeeds core_needs = {});

  /// Adds it to the row, unless it is there or not needed.
  void add_accumulator(const Accumulator& accumulator, const MeasureRequest& request);

  /// Throws `ArgumentError` with the name of the first property that cannot be merged from such
  /// parts. `situation` completes "cannot be computed ...".
  void check_mergeability(Mergeability parts, std::string_view situation) const;

  /// The first property whose regions must have their final labels while a strip is summed, or
  /// null. Where all neighbors of one class join, a strip's own labels are as good.
  [[nodiscard]] const Property* find_final_label_user(const strips::ScanConfig& config) const;

  [[nodiscard]] std::span<const Property* const> get_properties() const { return properties_; }
  /// By channel.
  [[nodiscard]] std::span<const Entry> get_entries() const { return entries_; }
  [[nodiscard]] const CoreNeeds& get_core_needs() const { return core_needs_; }
  [[nodiscard]] const strips::ScanRequirements& get_scan_requirements() const {
    return scan_requirements_;
  }
  [[nodiscard]] bool needs_end_strip() const { return needs_end_strip_; }
  [[nodiscard]] bool has_region_pass() const { return has_region_pass_; }
  /// Whether `merge_rows` must get all connected parts of a region in one call.
  [[nodiscard]] bool merges_all_at_once() const { return merges_all_at_once_; }

  /// In slots, the `CoreSums` included.
  [[nodiscard]] std::size_t get_row_width() const { return core_slot_count + empty_states_.size(); }
  /// The states after the `CoreSums`, for a region with no cells.
  [[nodiscard]] std::span<const Slot> get_empty_states() const { return empty_states_; }

  /// The entry of its first channel; null if the accumulator is not in use.
  [[nodiscard]] const Entry* find_entry(const Accumulator& accumulator) const {
    for (const Entry& entry : first_entries_) {
      if (entry.accumulator == &accumulator) return &entry;
    }
    return nullptr;
  }

  /// The one row merge: adds other parts of a region to `row`.
  void merge_rows(Slot* row, std::span<const Slot* const> parts,
                  const MeasureContext& context) const;
  void merge_row(Slot* row, const Slot* part, const MeasureContext& context) const {
    merge_rows(row, {&part, 1}, context);
  }

  /// Takes faces off the perimeters in the states after a `CoreSums`, or in a whole row.
  void remove_state_faces(Slot* states, const FaceSum& faces) const;
  void remove_row_faces(Slot* row, const FaceSum& faces) const;

 private:
  std::vector<const Property*> properties_;
  std::vector<Entry> entries_, first_entries_;
  std::vector<Slot> empty_states_;
  CoreNeeds core_needs_;
  strips::ScanRequirements scan_requirements_{.ordered_labels = true};
  bool needs_end_strip_ = false, has_region_pass_ = false, merges_all_at_once_ = false;
};

}  // namespace gridreach::regions
