#include "formats/grid/axis_mapping.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "gridreach/axes.hpp"
#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, text);
}

/// "z=6, c=2, y=30, x=50".
std::string format_axes(const std::vector<FileAxis>& axes) {
  std::vector<std::string> items;
  items.reserve(axes.size());
  for (const FileAxis& axis : axes)
    items.push_back(support::format_text("{}={}", axis.name, axis.length));
  return support::join_strings(items, ", ");
}

/// Names unnamed axes x, y and z from the last one that is longer than 1.
void name_axes(std::vector<FileAxis>& axes) {
  std::size_t end = axes.size();
  while (end > 2 && axes[end - 1].name.empty() && axes[end - 1].length == 1) --end;
  std::string letters = "zyx";
  for (std::size_t index = axes.size(); index-- > 0;) {
    FileAxis& axis = axes[index];
    const bool takes_letter = index < end && axis.kind == AxisKind::spatial && !letters.empty();
    if (axis.name.empty()) {
      axis.name =
          takes_letter ? letters.substr(letters.size() - 1) : support::format_text("axis{}", index);
    }
    if (takes_letter) letters.pop_back();
  }
}

/// The letters may omit axes of length 1.
void declare_axes(std::vector<FileAxis>& axes, std::string_view text, std::string_view name) {
  std::string letters = support::to_lower_case(text);
  const auto is_invalid = [&](char letter) {
    return !std::string_view("ntcszyx").contains(letter) || std::ranges::count(letters, letter) > 1;
  };
  if (std::ranges::any_of(letters, is_invalid)) {
    support::fail(
        "--axes: expected distinct letters of Z, Y, X, T, C, S (samples) and N (series); "
        "got {}",
        support::quote_excerpt(text));
  }
  // Readers list a pixel's samples before y and x, even where they are stored interleaved.
  if ((letters.ends_with("yxc") || letters.ends_with("yxs")) && axes.size() > 2 &&
      axes[axes.size() - 3].kind == AxisKind::channel) {
    std::rotate(letters.end() - 3, letters.end() - 1, letters.end());
  }
  std::ptrdiff_t surplus = std::ssize(axes) - std::ssize(letters);
  if (surplus < 0 || surplus > std::ranges::count(axes, 1, &FileAxis::length)) {
    support::fail("--axes: {} has {}, but {} has the axes {}", support::quote_excerpt(text),
                  support::format_count(letters.size(), "letter"), name, format_axes(axes));
  }
  auto letter = letters.begin();
  for (FileAxis& axis : axes) {
    if (surplus > 0 && axis.length == 1) {
      --surplus;
      axis = {.name = "unit", .kind = AxisKind::series};
    } else {
      axis = make_axis(*letter == 'n' ? "series" : std::string(1, *letter), axis.length,
                       axis.cell_size);
      ++letter;
    }
  }
}

/// By name, or else by the kind or the spatial position that `key` stands for.
std::optional<std::size_t> find_axis(const std::vector<FileAxis>& axes, const std::string& key) {
  if (const auto named = std::ranges::find(axes, key, &FileAxis::name); named != axes.end())
    return named - axes.begin();
  if (!is_one_of(key, {"c", "channel", "band", "t", "time", "series", "z", "y", "x"}))
    return std::nullopt;
  const AxisKind kind = make_axis(key, 1).kind;
  int skipped = key == "z" ? 2 : key == "y" ? 1 : 0;
  for (std::size_t index = axes.size(); index-- > 0;) {
    if (axes[index].kind == kind && skipped-- == 0) return index;
  }
  return std::nullopt;
}

[[noreturn]] void reject_axis(const std::vector<FileAxis>& axes, const FileAxis& axis,
                              std::string_view name) {
  const char* noun = axis.kind == AxisKind::channel ? "channels"
                     : axis.kind == AxisKind::time  ? "frames"
                                                    : "separate grids";
  support::fail(
      "{0}: has {1} {2} (axes {3}), which are not spatial; read one with --select {4}=0, process "
      "each with --batch {4}, or declare the axes with --axes, such as ZYX",
      name, axis.length, noun, format_axes(axes), axis.name);
}

/// Returns, for each axis, whether an index of it is selected.
std::vector<bool> apply_selections(AxisMapping& mapping, const ReadOptions& options,
                                   std::string_view name) {
  const std::vector<FileAxis>& axes = mapping.axes;
  std::vector<bool> selected(axes.size());
  for (const auto& [key, index] : options.selections) {
    const std::optional<std::size_t> axis = find_axis(axes, key);
    // Formats omit axes of length 1.
    if (!axis && index == 0 && is_one_of(key, {"c", "t", "z", "series"})) continue;
    if (!axis) {
      support::fail("--select: {} has no axis {}; its axes are {}", name,
                    support::quote_excerpt(key), format_axes(axes));
    }
    if (selected[*axis]) support::fail("--select: the axis {} is selected more than once", key);
    if (index >= axes[*axis].length) {
      support::fail("--select: {}={} must be less than {}, the length of that axis in {}", key,
                    index, axes[*axis].length, name);
    }
    selected[*axis] = true;
    mapping.start[*axis] = index;
  }
  return selected;
}

/// Removes the axes of length 1 that are not spatial by the library's rule.
void drop_unit_axes(AxisMapping& mapping, std::vector<std::size_t>& spatial, int connectivity) {
  std::vector<std::int64_t> lengths;
  bool has_sizes = connectivity != 4 && connectivity != 8;
  for (const std::size_t axis : spatial) {
    lengths.push_back(mapping.axes[axis].length);
    has_sizes = has_sizes && mapping.axes[axis].cell_size > 0;
  }
  const AxisRange range =
      find_spatial_axes(lengths, connectivity, has_sizes ? static_cast<int>(lengths.size()) : 0);
  mapping.leading_unit_axes = range.first;
  mapping.trailing_unit_axes = static_cast<int>(spatial.size()) - range.first - range.count;
  spatial = {spatial.begin() + range.first, spatial.begin() + range.first + range.count};
}

}  // namespace

bool AxisMapping::is_kept(std::size_t file_axis) const {
  return std::ranges::contains(kept, file_axis);
}

void AxisMapping::describe_axes(GridMetadata& metadata) const {
  metadata.shape = {};
  metadata.axes.clear();
  metadata.voxel_size.clear();
  for (const std::size_t index : kept) {
    const FileAxis& axis = axes[index];
    metadata.shape.push_back(axis.length);
    metadata.axes.push_back({axis.name, axis.kind});
    metadata.voxel_size.push_back(axis.kind == AxisKind::spatial ? axis.cell_size : 1);
  }
  const auto is_valid = [](double size) { return std::isnormal(size) && size > 0; };
  if (metadata.georeference || !std::ranges::all_of(metadata.voxel_size, is_valid)) {
    metadata.voxel_size.clear();
    metadata.voxel_unit.clear();
  }
  metadata.leading_unit_axes = leading_unit_axes;
  metadata.trailing_unit_axes = trailing_unit_axes;
  metadata.file_channel_count = channel_count;
}

AxisMapping map_axes(std::vector<FileAxis> file_axes, const ReadOptions& options,
                     std::string_view name) {
  const bool is_plain_array =
      !options.axes && !options.batch_axis &&
      std::ranges::all_of(file_axes, [](const FileAxis& axis) { return axis.name.empty(); });
  name_axes(file_axes);
  if (options.axes) declare_axes(file_axes, *options.axes, name);
  AxisMapping mapping{.axes = std::move(file_axes)};
  std::vector<FileAxis>& axes = mapping.axes;
  mapping.start.resize(axes.size());
  const std::vector<bool> selected = apply_selections(mapping, options, name);

  if (options.batch_axis) {
    const auto axis = find_axis(axes, support::to_lower_case(*options.batch_axis));
    if (!axis || selected[*axis]) {
      support::fail("--batch: {} has no unselected axis {}; its axes are {}", name,
                    support::quote_excerpt(*options.batch_axis), format_axes(axes));
    }
    if (axes[*axis].kind == AxisKind::spatial) axes[*axis].kind = AxisKind::series;
    mapping.kept.push_back(*axis);
  }
  std::vector<std::size_t> spatial;
  for (std::size_t index = 0; index < axes.size(); ++index) {
    const FileAxis& axis = axes[index];
    if (selected[index] || mapping.is_kept(index)) continue;
    if (axis.kind == AxisKind::spatial) {
      spatial.push_back(index);
    } else if (axis.kind == AxisKind::channel && options.channel && mapping.channel_count == 1 &&
               *options.channel < axis.length) {
      mapping.channel_count = axis.length;
      mapping.start[index] = *options.channel;
    } else if (axis.length != 1) {
      reject_axis(axes, axis, name);
    }
  }
  drop_unit_axes(mapping, spatial, options.connectivity);
  if (!is_plain_array) mapping.leading_unit_axes = mapping.trailing_unit_axes = 0;
  if (spatial.empty() || std::ssize(spatial) > max_spatial_axes) {
    support::fail(
        "{}: has {} spatial axes ({}), but a grid has 1, 2 or 3; declare the axes with "
        "--axes, such as TZYX, and choose an index with --select",
        name, spatial.size(), format_axes(axes));
  }
  mapping.kept.append_range(spatial);
  return mapping;
}

FileAxis make_axis(std::string_view name, std::int64_t length, double cell_size) {
  FileAxis axis{support::to_lower_case(name), AxisKind::series, length, cell_size};
  const std::string_view stem(axis.name.data(), axis.name.find_last_not_of("0123456789_") + 1);
  if (is_one_of(stem, {"", "q", "dim", "phony_dim", "axis"})) {
    axis.name.clear();
    axis.kind = AxisKind::spatial;
  } else if (is_one_of(stem, {"x",      "y",     "z",        "i",         "j",        "k",
                              "lat",    "lon",   "latitude", "longitude", "row",      "col",
                              "column", "depth", "height",   "width",     "altitude", "elevation",
                              "lev",    "level", "slice",    "plane"})) {
    axis.kind = AxisKind::spatial;
  } else if (is_one_of(stem, {"c", "s", "channel", "channels", "band", "bands", "rgb", "sample"})) {
    axis.kind = AxisKind::channel;
  } else if (is_one_of(stem, {"t", "frame", "date", "year", "month", "day"}) ||
             stem.contains("time")) {
    axis.kind = AxisKind::time;
  }
  return axis;
}

bool addresses_samples(const ReadOptions& options, const std::vector<FileAxis>& other_axes) {
  const auto is_long = [](const FileAxis& axis) { return axis.length > 1; };
  const bool has_channels = std::ranges::any_of(other_axes, [&](const FileAxis& axis) {
    return axis.kind == AxisKind::channel && is_long(axis);
  });
  const auto names_samples = [&](const std::string& key) {
    return key == "s" || (!has_channels && make_axis(key, 1).kind == AxisKind::channel);
  };
  if (options.axes) {
    return std::ssize(*options.axes) >
           std::max<std::ptrdiff_t>(std::ranges::count_if(other_axes, is_long), 2);
  }
  return (options.channel && !has_channels) ||
         (options.batch_axis && names_samples(*options.batch_axis)) ||
         std::ranges::any_of(options.selections, names_samples, &AxisSelection::axis);
}

std::size_t choose_layer(const std::vector<std::string>& titles, const ReadOptions& options,
                         std::string_view name, std::string_view hint) {
  constexpr std::size_t max_listed = 12;
  const std::string layer = support::to_lower_case(options.layer.value_or(""));
  std::vector<std::string> choices;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const std::string number = support::format_text("{}", i + 1);
    if (options.layer ? layer == number || layer == support::to_lower_case(titles[i])
                      : titles.size() == 1) {
      return i;
    }
    if (i < max_listed || i + 1 == titles.size()) {
      choices.push_back(titles[i].empty() ? number
                                          : support::format_text("{} ({})", number, titles[i]));
    } else if (i == max_listed) {
      choices.emplace_back("...");
    }
  }
  support::fail("{}: has {}; choose with --layer {}{}", name,
                support::format_count(titles.size(), "layer"), support::format_choices(choices),
                hint);
}

}  // namespace gridreach::cli::formats
