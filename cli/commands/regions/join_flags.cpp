#include "commands/regions/join_flags.hpp"

#include <algorithm>
#include <cmath>

#include "gridreach/axes.hpp"
#include "gridreach/regions.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

std::vector<int> parse_wrap_axes(const std::vector<std::string>& lists,
                                 const formats::GridMetadata& metadata) {
  if (lists.empty()) return {};
  const int axis_count = metadata.shape.size(), first_axis = metadata.has_batch_axis() ? 1 : 0;
  std::vector<int> axes;
  const std::string names = support::to_lower_case(support::join_strings(lists, ","));
  for (const std::string_view name : support::split_text(names, ',')) {
    bool is_known = false;
    for (int axis = first_axis; axis < axis_count; ++axis) {
      const std::string letter(1, "xyz"[axis_count - 1 - axis]);
      if (name != "all" && name != letter &&
          name != std::to_string(axis + metadata.leading_unit_axes))
        continue;
      is_known = true;
      if (!std::ranges::contains(axes, axis)) axes.push_back(axis);
    }
    if (!is_known) {
      support::fail("--wrap: {} is not an axis of this {}D grid", support::quote_excerpt(name),
                    axis_count - first_axis);
    }
  }
  return axes;
}

/// Inverts the grid's scale and offset.
ValueRange to_stored_range(const ValueRange& range, const formats::GridMetadata& metadata) {
  if (metadata.scale == 1 && metadata.offset == 0) return range;
  if (metadata.scale == 0) support::fail("--range: the scale of {} is 0", metadata.name);
  const auto convert = [&](const Value& limit) -> Value {
    const double stored = (limit.to_double() - metadata.offset) / metadata.scale;
    // Scales are often float32. Their rounding must not exclude a cell that equals the limit.
    const double magnitude = std::abs(stored) + std::abs(metadata.offset / metadata.scale);
    const bool is_near_integer =
        std::abs(stored - std::round(stored)) <= std::min(2e-7 * magnitude, 0.05);
    return is_near_integer && !is_float(metadata.dtype) ? std::round(stored) : stored;
  };
  const auto low = range.low.transform(convert), high = range.high.transform(convert);
  return metadata.scale > 0 ? ValueRange{low, high} : ValueRange{high, low};
}

bool contains_value(const AnyGridView& cells, const ValueRange& range) {
  // In pieces, so that a common value is found early.
  constexpr std::int64_t piece_cells = 1 << 16;
  const std::int64_t slice_count = cells.shape[0];
  if (cell_count(cells.shape) == 0) return false;
  RegionOptions options{.threads = 1, .value_range = range};
  if (cells.shape.size() > max_spatial_axes) options.batch_axes = {0};
  std::int64_t step = piece_cells / (cell_count(cells.shape) / slice_count) + 1;
  for (std::int64_t first = 0; first < slice_count; first += step, step *= 2) {
    if (count(cells.slice(0, first, std::min(step, slice_count - first)), options) > 0) return true;
  }
  return false;
}

}  // namespace

Value parse_number_limit(const std::string& text, bool /*is_upper*/) {
  Value limit;
  app::Target(&limit).take(text);
  return limit;
}

ValueRange parse_limits(std::string_view text, const LimitParser& parse_limit) {
  const std::vector<std::string_view> parts = support::split_text(text, ',');
  const auto parse_part = [&](std::size_t index) -> std::optional<Value> {
    const std::string part(support::trim_whitespace(parts[index]));
    return part.empty() ? std::nullopt : std::optional(parse_limit(part, index == 1));
  };
  const ValueRange range =
      parts.size() == 2 ? ValueRange{parse_part(0), parse_part(1)} : ValueRange{};
  if (!range.low && !range.high) {
    support::fail("expected LOW,HIGH, where one may be empty, as in 10,20 or 10,; got {}",
                  support::quote_excerpt(text));
  }
  if (range.low && range.high && range.low->to_double() > range.high->to_double()) {
    support::fail("LOW must not exceed HIGH; got {}", support::quote_excerpt(text));
  }
  return range;
}

std::vector<app::Flag> JoinFlags::get_flags() {
  return {
      {.name = "--connectivity",
       .value = "N",
       .help = "Neighbors of a cell: 4 (the default) or 8; in a volume, 6 (the default), 18 or 26.",
       .into = &connectivity_},
      {.name = "--background",
       .value = "A,B,...",
       .help = "Cells of these values or classes are in no region; or none. By default, 0 is a "
               "class like any other, except in the output of label.",
       .into = &background_},
      {.name = "--same",
       .value = "A,B,...",
       .help = "Treat these values, ranges such as 41-43, or class names as one class. Repeat it "
               "for more groups.",
       .into = &same_},
      {.name = "--tolerance",
       .value = "X",
       .help = "Join neighbors whose stored values differ by at most X.",
       .into = &tolerance_},
      {.name = "--range",
       .value = "LOW,HIGH",
       .help = "Use the mask of the cells in this inclusive range, with scale and offset applied. "
               "One limit may be empty.",
       .into = app::Target([this](const std::string& text) { range_ = parse_limits(text); })},
      {.name = "--by",
       .value = "region|value",
       .help = "With value, all cells of one value are one region, connected or not.",
       .into = &by_,
       .choices = {"region", "value"}},
      {.name = "--wrap",
       .value = "AXES",
       .help = "Join opposite edges. Name x, y or z, axis numbers from 0, or all.",
       .into = &wrap_,
       .implied = "all"}};
}

std::vector<Value> JoinFlags::parse_values(std::string_view flag, std::string_view text,
                                           const formats::GridMetadata& metadata) {
  const auto check_group = [&](bool has_one_value) {
    if (flag == "--same" && has_one_value) {
      support::fail("--same: name two values or more, as in 41,42 or 41-43 or R,G");
    }
  };
  check_group(metadata.notation == formats::Notation::names && !text.contains(','));
  std::vector<Value> values;
  const std::vector<ValueTerm> terms = parse_value_list(flag, text, metadata);
  for (const ValueTerm& term : terms) {
    values.append_range(term.values);
    expected_values_.push_back({flag, term});
  }
  check_group(terms.size() < 2 && values.size() < 2);
  return values;
}

/// Several backgrounds are a `same` group that contains the first.
void JoinFlags::apply_background(const formats::GridMetadata& metadata, RegionOptions& options) {
  const bool is_none = background_ == std::vector<std::string>{"none"} &&
                       !std::ranges::binary_search(metadata.names, "none");
  if (is_none) return;
  std::vector<Value> values;
  for (const std::string& list : background_)
    values.append_range(parse_values("--background", list, metadata));
  if (metadata.is_label_grid && !range_) {
    if (!std::ranges::contains(values, Value(0))) values.emplace_back(0);
    // The file declares 0 as nodata only for other programs.
    if (!metadata.is_nodata_overridden && options.nodata.transform(&Value::to_double) == 0)
      options.nodata.reset();
  }
  if (values.empty()) return;
  // The scan ignores a background that the type cannot hold, even in a group.
  std::ranges::stable_partition(values, [&](const Value& value) {
    return dispatch(metadata.dtype, [&]<class T>(T) { return value.as<T>().has_value(); });
  });
  options.background = values[0];
  if (values.size() == 1) return;
  if (tolerance_.to_double() != 0) support::fail("--background: takes one value with --tolerance");
  options.same.push_back(std::move(values));
}

void JoinFlags::apply(const formats::GridMetadata& metadata, RegionOptions& options) {
  const bool has_numbers = metadata.notation == formats::Notation::numbers;
  const bool is_ordered = has_numbers || (metadata.notation == formats::Notation::names &&
                                          metadata.dtype == DType::uint8);
  if ((!is_ordered && tolerance_.to_double() != 0) || (!has_numbers && range_)) {
    support::fail("{}: the cells of {} are colors or words, not numbers",
                  range_ ? "--range" : "--tolerance", metadata.name);
  }
  if (range_ && (!background_.empty() || !same_.empty() || tolerance_.to_double() != 0)) {
    support::fail("--range: cannot be combined with --background, --same or --tolerance");
  }
  options.connectivity = connectivity_;
  options.tolerance = tolerance_;
  options.wrap = parse_wrap_axes(wrap_, metadata);
  options.by = by_ == "value" ? Grouping::value : Grouping::region;
  if (range_) options.value_range = to_stored_range(*range_, metadata);
  if (metadata.has_batch_axis()) options.batch_axes = {0};
  apply_background(metadata, options);
  for (const std::string& list : same_) {
    std::vector<Value> group = parse_values("--same", list, metadata);
    if (!group.empty()) options.same.push_back(std::move(group));
  }
}

void erase_present_values(std::vector<ExpectedValue>& values, const AnyGridView& cells) {
  std::erase_if(values, [&](const ExpectedValue& expected) {
    const std::vector<Value>& members = expected.term.values;
    if (members.empty()) return false;
    // NaN cells are in no region, whatever the flags say.
    return std::isnan(members.front().to_double()) ||
           contains_value(cells, {members.front(), members.back()});
  });
}

}  // namespace gridreach::cli::commands
