#include "modules/geo/stack/tiff_series.hpp"

#include <tiff.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "formats/grid/length_unit.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

using formats::AxisKind;

/// The run of a series whose `plane_count` planes start at `first_page`.
PageRun make_run(const TiffInput& tiff, std::int64_t first_page, std::int64_t plane_count,
                 bool is_contiguous) {
  const std::int64_t available = std::ssize(tiff.get_pages()) - first_page;
  const TiffFormat& format = tiff.get_pages()[first_page].format;
  if (is_contiguous ? format.is_compressed() || format.is_tiled : plane_count != available) {
    support::fail("{}: its description declares {}, but it has {}; read a page with --layer",
                  tiff.get_name(), support::format_count(plane_count, "page"), available);
  }
  return {.count = plane_count, .first_page = first_page, .is_contiguous = is_contiguous};
}

TiffSeries parse_imagej_series(const TiffInput& tiff, std::string_view description) {
  std::map<std::string_view, std::string_view> items;
  for (const std::string_view line : support::split_text(description, '\n')) {
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos)
      items[line.substr(0, equals)] = support::trim_whitespace(line.substr(equals + 1));
  }
  const auto get_length = [&](std::string_view key, std::int64_t fallback) {
    return support::parse_number(items[key]).value_or(fallback).as<std::int32_t>().value_or(0);
  };
  const std::int64_t page_count = std::ssize(tiff.get_pages());
  const TiffPage& page = tiff.get_pages()[0];

  TiffSeries series{.unit = formats::normalize_length_unit(items["unit"])};
  if (items["unit"].empty() && page.resolution_unit == RESUNIT_CENTIMETER) series.unit = "cm";
  const auto convert_size = [&](double size, std::string_view unit_key) {
    const std::string unit = formats::normalize_length_unit(items[unit_key]);
    return formats::convert_length(std::abs(size), unit.empty() ? series.unit : unit, series.unit);
  };
  const auto get_pixel_size = [&](const TiffField& resolution) {
    return resolution.count > 0 ? 1 / tiff.read_rational(resolution) : 1;
  };
  double width = get_pixel_size(page.x_resolution);
  double height = convert_size(get_pixel_size(page.y_resolution), "yunit");
  double depth =
      convert_size(support::parse_number(items["spacing"]).value_or(1).to_double(), "zunit");
  // Without a unit, a resolution in inches is for printing.
  if (series.unit.empty() && page.resolution_unit == RESUNIT_INCH) width = height = 1;
  if (series.unit.empty() && width == 1 && height == 1 && depth == 1) width = height = depth = 0;
  series.column_axis.cell_size = width;
  series.row_axis.cell_size = height;

  const std::int64_t image_count = get_length("images", page_count);
  std::map<char, std::int64_t> lengths{{'c', get_length("channels", 1)},
                                       {'z', get_length("slices", 1)},
                                       {'t', get_length("frames", 1)}};
  // In a planar RGB file, the channels are the samples of a page.
  if (page.format.is_planar && lengths['c'] == page.format.sample_count) lengths['c'] = 1;
  if (lengths['c'] == 1 && lengths['z'] == 1 && lengths['t'] == 1 && !page.format.is_planar)
    lengths['z'] = image_count;
  std::string order = support::to_lower_case(items["order"]);
  if (!std::ranges::is_permutation(order, std::string_view("czt"))) order = "czt";
  for (const char letter : order | std::views::reverse) {
    const std::int64_t length = lengths[letter];
    series.page_axes.push_back(formats::make_axis({&letter, 1}, length, length > 1 ? depth : 0));
  }
  const std::int64_t plane_count = count_planes(series, tiff.get_name());
  // ImageJ writes a stack of over 4 GB with one directory.
  series.runs = {make_run(tiff, 0, plane_count, page_count == 1 && plane_count > 1)};
  return series;
}

/// tifffile's description, such as {"shape": [6, 2, 30, 50], "axes": "ZCYX"}.
std::optional<TiffSeries> parse_shaped_series(const TiffInput& tiff, std::int64_t first_page) {
  const TiffPage& page = tiff.get_pages()[first_page];
  std::string text = tiff.read_text(page.description);
  if (text.starts_with("shape=(") && text.ends_with(')'))  // Before 2015.
    text = "{\"shape\":[" + text.substr(7, text.size() - 8) + "]}";
  if (!text.starts_with('{')) return std::nullopt;
  nlohmann::json json = nlohmann::json::parse(text, nullptr, false);
  if (!json.is_object() || !json["shape"].is_array()) return std::nullopt;
  const nlohmann::json shape = json["shape"];
  std::string letters = json["axes"].is_string() ? json["axes"].get<std::string>() : "";
  if (letters.size() != shape.size()) letters.assign(shape.size(), 'Q');
  std::vector<formats::FileAxis> axes;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (!shape[i].is_number_unsigned()) return std::nullopt;
    axes.push_back(formats::make_axis({&letters[i], 1}, shape[i].get<std::int64_t>()));
  }

  // The last axes lie within a page. A description that does not fit was copied from another file.
  TiffSeries series;
  const TiffFormat& format = page.format;
  const auto take_axis = [&](formats::FileAxis& target, std::int64_t length) {
    if (length == 1) return true;
    while (!axes.empty() && axes.back().length == 1) axes.pop_back();
    if (axes.empty() || axes.back().length != length) return false;
    if (!axes.back().name.empty() || &target != &series.sample_axis) target = axes.back();
    axes.pop_back();
    return true;
  };
  if (!take_axis(series.sample_axis, format.get_samples_per_block()) ||
      !take_axis(series.column_axis, format.width) || !take_axis(series.row_axis, format.height) ||
      !take_axis(series.depth_axis, format.depth) ||
      !take_axis(series.sample_axis, format.is_planar ? format.sample_count : 1)) {
    return std::nullopt;
  }
  series.page_axes = std::move(axes);
  const std::int64_t plane_count = count_planes(series, tiff.get_name());
  if (json["truncated"] == true && plane_count > 1) {
    series.runs = {make_run(tiff, first_page, plane_count, true)};
  } else if (first_page + plane_count <= std::ssize(tiff.get_pages())) {
    series.runs = {{.count = plane_count, .first_page = first_page}};
  } else if (tiff.get_pages().size() == 1) {
    return std::nullopt;
  } else {
    series.runs = {make_run(tiff, first_page, plane_count, false)};
  }
  return series;
}

/// Empty unless each page belongs to a described series. Pages that were appended one at a time,
/// each as a series, are left to be read as slices.
std::vector<TiffSeries> parse_shaped_layout(const TiffInput& tiff) {
  std::vector<TiffSeries> all;
  bool has_stack = false;
  for (std::int64_t page = 0; page < std::ssize(tiff.get_pages());) {
    std::optional<TiffSeries> series = parse_shaped_series(tiff, page);
    if (!series && !has_stack) return {};
    if (!series) series = {.runs = {{.count = 1, .first_page = page}}};
    const PageRun& run = series->runs[0];
    has_stack = has_stack || run.count > 1 || tiff.get_pages()[page].format.depth > 1;
    page += run.is_contiguous ? 1 : run.count;
    all.push_back(std::move(*series));
  }
  if (all.size() > 1 && !has_stack) all.clear();
  return all;
}

}  // namespace

std::int64_t count_planes(const TiffSeries& series, const std::string& name) {
  double count = 1;
  for (const formats::FileAxis& axis : series.page_axes)
    count *= static_cast<double>(std::max<std::int64_t>(axis.length, 0));
  if (count < 1 || count > INT32_MAX)
    support::fail("{}: is damaged: its description declares {} pages", name, count);
  return static_cast<std::int64_t>(count);
}

TiffLayout read_tiff_layout(const TiffInput& tiff) {
  const std::vector<TiffPage>& pages = tiff.get_pages();
  const std::string description = tiff.read_text(pages[0].description);
  if (std::optional<TiffLayout> layout = parse_ome_layout(tiff, description)) return *layout;
  if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO="))
    return {.series = {parse_imagej_series(tiff, description)}};
  if (std::vector<TiffSeries> all = parse_shaped_layout(tiff); !all.empty())
    return {.series = std::move(all)};
  const auto has_first_size = [&first = pages[0].format](const TiffPage& page) {
    return page.format.width == first.width && page.format.height == first.height &&
           page.format.sample_count == first.sample_count;
  };
  if (!std::ranges::all_of(pages, has_first_size)) return {};
  TiffSeries series{.runs = {{.count = std::ssize(pages)}}};
  if (pages.size() > 1) {
    series.page_axes = {pages[0].format.depth > 1
                            ? formats::FileAxis{"series", AxisKind::series, std::ssize(pages)}
                            : formats::FileAxis{"z", AxisKind::spatial, std::ssize(pages)}};
  }
  return {.series = {series}};
}

}  // namespace gridreach::cli::geo
