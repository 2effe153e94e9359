#include "regions/schema/schema.hpp"

#include <algorithm>
#include <format>
#include <limits>

#include "gridreach/error.hpp"
#include "regions/schema/property.hpp"

namespace gridreach::regions {
namespace {

/// Small enough to keep many threads busy, and large enough for boundary merges to cost little.
/// The sets of each strip take at least one huge page, which this keeps small per cell.
constexpr std::int64_t fixed_strip_cells = 1 << 22;

bool has_trait(const Property& property, bool AccumulatorTraits::* trait, bool value = true) {
  return std::ranges::any_of(property.accumulators, [&](const Accumulator* accumulator) {
    return accumulator->traits.*trait == value;
  });
}

Shape get_component_shape(Components components, int axis_count) {
  switch (components) {
    case Components::scalar:
      return {};
    case Components::vector:
      return {axis_count};
    case Components::box:
      return {std::int64_t{2} * axis_count};
    case Components::matrix:
      return {axis_count, axis_count};
    case Components::moments:
      return axis_count == 2 ? Shape{4, 4} : Shape{4, 4, 4};
    case Components::hu_moments:
      break;
  }
  return {7};
}

void check_property(const Property& property, const MeasureRequest& request) {
  const auto reject = [&](std::string_view problem) {
    throw ArgumentError("properties", std::format("{} {}", property.name, problem));
  };
  if (request.axis_count < property.min_axis_count ||
      request.axis_count > property.max_axis_count) {
    reject(std::format("is not defined for a {}D grid", request.axis_count));
  }
  if (property.is_per_channel() && request.channel_count == 0) reject("needs an intensity");
  if (request.is_periodic && has_trait(property, &AccumulatorTraits::supports_wrap, false)) {
    reject("is not defined with periodic axes (wrap)");
  }
  if (property.check_request != nullptr) property.check_request(request);
}

}  // namespace

Mergeability Property::get_mergeability() const {
  Mergeability result = Mergeability::chunks;
  for (const Accumulator* accumulator : accumulators) {
    result = std::max(result, accumulator->traits.mergeability);
  }
  return result;
}

bool Property::is_per_channel() const {
  return has_trait(*this, &AccumulatorTraits::is_per_channel);
}

Shape Property::get_shape(const MeasureRequest& request) const {
  Shape shape = get_component_shape(components, request.axis_count);
  if (request.has_channel_axis && is_per_channel()) shape.push_back(request.channel_count);
  return shape;
}

const Property& find_definition(std::string_view name) {
  const std::span<const Property> properties = get_all_properties();
  const auto found = std::ranges::find(properties, name, &Property::name);
  if (found != properties.end()) return *found;
  std::vector<std::string> names;
  for (const Property& property : properties) names.emplace_back(property.name);
  const std::vector<std::string> nearest = find_nearest_names(name, names);
  std::string list;
  for (const std::string& candidate : nearest.empty() ? names : nearest) {
    list += (list.empty() ? "" : ", ") + candidate;
  }
  throw ArgumentError(
      "properties", nearest.empty() ? std::format("'{}' is not one of {}", name, list)
                                    : std::format("'{}' is unknown; did you mean {}?", name, list));
}

Schema::Schema(std::span<const std::string> names, const MeasureRequest& request,
               CoreNeeds core_needs)
    : core_needs_(core_needs) {
  // `Spacing` takes its varying sizes by the caller's axes 0 and 1.
  scan_requirements_.row_major = request.spacing.varies();
  if (request.spacing.varies()) scan_requirements_.strip_cells = fixed_strip_cells;
  properties_.reserve(names.size());
  for (const std::string& name : names) {
    const Property& property = find_definition(name);
    if (std::ranges::contains(properties_, &property)) continue;
    check_property(property, request);
    properties_.push_back(&property);
    core_needs_.key |= property.core_needs.key;
    core_needs_.perimeter |= property.core_needs.perimeter;
    core_needs_.first_cell |= property.core_needs.first_cell;
    for (const Accumulator* accumulator : property.accumulators) {
      add_accumulator(*accumulator, request);
    }
  }
  scan_requirements_.faces |= core_needs_.perimeter;
}

void Schema::add_accumulator(const Accumulator& accumulator, const MeasureRequest& request) {
  if (find_entry(accumulator) != nullptr) return;
  if (accumulator.is_needed != nullptr && !accumulator.is_needed(request)) return;
  const AccumulatorTraits& traits = accumulator.traits;
  first_entries_.push_back({&accumulator, 0, empty_states_.size()});
  for (int channel = 0; channel < (traits.is_per_channel ? request.channel_count : 1); ++channel) {
    const std::size_t offset = empty_states_.size();
    entries_.push_back({&accumulator, channel, offset});
    empty_states_.resize(offset + accumulator.slot_count);
    accumulator.initialize(&empty_states_[offset]);
  }
  std::ranges::stable_sort(entries_, {}, &Entry::channel);
  std::int64_t& strip_cells = scan_requirements_.strip_cells;
  if (!traits.is_exact) strip_cells = std::max(strip_cells, fixed_strip_cells);
  if (traits.mergeability == Mergeability::none) {
    strip_cells = std::numeric_limits<std::int64_t>::max();
  }
  scan_requirements_.faces |= traits.needs_faces;
  needs_end_strip_ |= traits.needs_end_strip;
  has_region_pass_ |= accumulator.add_regions != nullptr;
  merges_all_at_once_ |= accumulator.merges_all_at_once;
}

void Schema::check_mergeability(Mergeability parts, std::string_view situation) const {
  for (const Property* property : properties_) {
    if (property->get_mergeability() <= parts) continue;
    throw ArgumentError("properties",
                        std::format("{} cannot be computed {}, since it is not mergeable",
                                    property->name, situation));
  }
}

const Property* Schema::find_final_label_user(const strips::ScanConfig& config) const {
  if (config.predicate.groups_by_value ||
      (config.predicate.is_transitive() && config.connectivity_rank == config.dimensions)) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(properties_, [](const Property* property) {
    return has_trait(*property, &AccumulatorTraits::needs_final_labels);
  });
  return found == properties_.end() ? nullptr : *found;
}

void Schema::merge_rows(Slot* row, std::span<const Slot* const> parts,
                        const MeasureContext& context) const {
  for (const Slot* part : parts) get_state<CoreSums>(row).merge(get_state<CoreSums>(part));
  for (const Entry& entry : entries_) {
    if (entry.accumulator->merge == nullptr) continue;
    entry.accumulator->merge(row, parts, core_slot_count + entry.offset, context);
  }
}

void Schema::remove_state_faces(Slot* states, const FaceSum& faces) const {
  for (const Entry& entry : first_entries_) {
    if (entry.accumulator->remove_faces == nullptr) continue;
    entry.accumulator->remove_faces(states + entry.offset, faces);
  }
}

void Schema::remove_row_faces(Slot* row, const FaceSum& faces) const {
  get_state<CoreSums>(row).perimeter -= static_cast<double>(faces.count);
  remove_state_faces(row + core_slot_count, faces);
}

}  // namespace gridreach::regions
