#include "gridreach/vision.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <ranges>

#include "convert.hpp"
#include "gil.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

nb::tuple pair_to_tuple(const ConfusablePair& pair) {
  nb::list places;
  for (const Place& place : pair.places) {
    places.append(nb::make_tuple(place.row, place.column,
                                 nb::make_tuple(place.top, place.left, place.bottom, place.right),
                                 place.length));
  }
  const auto& [first, second] = pair.colors;
  return nb::make_tuple(nb::make_tuple(to_hex(first), to_hex(second)),
                        nb::make_tuple(name_of(first), name_of(second)), pair.normal_difference,
                        pair.seen_difference, pair.border, places, pair.lost_contrast);
}

nb::list list_viewers(const VisionReport& report) {
  nb::list viewers;
  for (const ViewerReport& view : report.viewers) {
    nb::list pairs;
    for (const ConfusablePair& pair : view.pairs) pairs.append(pair_to_tuple(pair));
    viewers.append(nb::make_tuple(name_of(view.viewer), view.judged, view.regions, pairs));
  }
  return viewers;
}

nb::dict get_palette_roles(const VisionReport& report) {
  nb::dict roles;
  for (const PaletteColor& entry : report.palette) {
    roles[to_hex(entry.color).c_str()] = name_of(entry.role);
  }
  return roles;
}

nb::dict get_replacements(const Repair& repair) {
  nb::dict changes;
  for (const Replacement& change : repair.replacements) {
    changes[to_hex(change.from).c_str()] = to_hex(change.to);
  }
  return changes;
}

Grid simulate_image(const AnyGridView& image, std::string_view viewer, double severity,
                    int threads) {
  const SimulateOptions options{severity, threads, make_signal_checkpoint()};
  return without_gil(
      [&] { return simulate(image.as<std::uint8_t>(), viewer_named(viewer), options); });
}

using Levels = std::array<std::uint8_t, 3>;

Rgb to_rgb(const Levels& levels) { return {levels[0], levels[1], levels[2]}; }

std::vector<Rgb> to_colors(const std::vector<Levels>& levels) {
  return levels | std::views::transform(to_rgb) | std::ranges::to<std::vector>();
}

VisionOptions make_options(const std::vector<std::string>& viewers, int threads) {
  VisionOptions options{{}, threads, make_signal_checkpoint()};
  for (const std::string& name : viewers) options.viewers.push_back(viewer_named(name));
  return options;
}

VisionReport check_image(const AnyGridView& image, const std::vector<std::string>& viewers,
                         int threads, const std::vector<Levels>& source_colors) {
  VisionOptions options = make_options(viewers, threads);
  options.source_colors = to_colors(source_colors);
  return without_gil([&] { return check_vision(image.as<std::uint8_t>(), options); });
}

/// Returns the drawn raster, and its report if it is classified.
nb::tuple check_raster(const AnyGridView& classes, const std::optional<AnyGridView>& mask,
                       const std::vector<std::optional<Levels>>& table,
                       const std::vector<std::string>& viewers, int threads) {
  ClassRaster raster{.classes = classes, .mask = mask.value_or(AnyGridView{})};
  for (const auto& entry : table) raster.table.push_back(entry.transform(to_rgb));
  const VisionOptions options = make_options(viewers, threads);
  Grid image = without_gil([&] { return draw_classes(raster); });
  auto report = without_gil([&] {
    return is_classified(raster) ? std::optional(check_classes(raster, options)) : std::nullopt;
  });
  return nb::make_tuple(std::move(image), std::move(report));
}

VisionReport check_colors(const std::vector<Levels>& colors, std::string_view use,
                          const std::vector<std::string>& viewers) {
  const VisionOptions options = make_options(viewers, 1);
  return without_gil(
      [&] { return check_palette(to_colors(colors), parse_palette_use(use), options); });
}

std::optional<nb::tuple> parse_color(std::string_view text) {
  return parse_css_color(text).transform([](const CssColor& parsed) {
    return nb::make_tuple(parsed.color.r, parsed.color.g, parsed.color.b, parsed.opacity);
  });
}

Grid fix_image(const VisionReport& report, const AnyGridView& image, int threads) {
  const VisionOptions options{.threads = threads, .checkpoint = make_signal_checkpoint()};
  RepairedImage repaired =
      without_gil([&] { return repair_image(image.as<std::uint8_t>(), report, options); });
  if (!repaired.image.view()) throw nb::value_error(repaired.repair.obstacle.c_str());
  return std::move(repaired.image);
}

}  // namespace

void bind_vision(nb::module_& module) {
  using Unlocked = nb::call_guard<nb::gil_scoped_release>;
  nb::class_<Repair>(module, "Repair").def("replacements", get_replacements);
  nb::class_<VisionReport>(module, "VisionReport")
      .def_prop_ro("verdict", [](const VisionReport& report) { return name_of(report.verdict); })
      .def_ro("regions", &VisionReport::regions)
      .def("viewers", list_viewers)
      .def("palette", get_palette_roles)
      .def("suggest_repair", suggest_repair, Unlocked())
      .def("describe", [](const VisionReport& report,
                          const Repair& repair) { return gridreach::describe(report, repair); })
      .def("fixed", fix_image)
      .def(
          "mark_borders",
          [](const VisionReport& report, const AnyGridSpan& image, std::string_view viewer) {
            mark_borders(image.as<std::uint8_t>(), report, viewer_named(viewer));
          },
          Unlocked());
  module.def("simulate", simulate_image);
  module.def("check_vision", check_image);
  module.def("check_classes", check_raster, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  module.def("check_palette", check_colors);
  module.def("parse_css_color", parse_color);
}

}  // namespace gridreach::python
