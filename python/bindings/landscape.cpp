#include "gridreach/landscape.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "gil.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

nb::dict to_dict(LandscapeTable table, LandscapeLevel level) {
  nb::dict columns;
  if (level == LandscapeLevel::patch) columns["label"] = to_array(std::move(table.label));
  if (level != LandscapeLevel::landscape) columns["value"] = to_array(std::move(table.value));
  for (LandscapeColumn& column : table.columns) {
    columns[column.name.c_str()] =
        std::visit([](auto& values) { return to_array(std::move(values)); }, column.values);
  }
  return columns;
}

/// Returns the zones' values and a table for each zone.
nb::tuple measure_zones(const AnyGridView& grid, RegionOptions options,
                        const LandscapeOptions& extras, const AnyGridView& zone_grid,
                        const RegionOptions& zone_options) {
  const SlabSource source = make_row_source({grid, std::exchange(options.mask, {})});
  std::vector<LandscapeTable> tables;
  ZoneList list = without_gil([&] {
    ZoneList found = find_zones(make_row_source({zone_grid, zone_options.mask}), zone_options);
    for (const Zone& zone : found.zones) {
      options.checkpoint();
      measure_landscape(
          source, zone, [&](LandscapeTable table) { tables.push_back(std::move(table)); }, options,
          extras);
    }
    return found;
  });
  nb::list dicts;
  for (LandscapeTable& table : tables) dicts.append(to_dict(std::move(table), extras.level));
  return nb::make_tuple(std::move(list.value), dicts);
}

}  // namespace

void bind_landscape(nb::module_& module) {
  nb::class_<LandscapeOptions>(module, "LandscapeOptions")
      .def("__init__", [](LandscapeOptions* self, const Spacing& spacing, std::uint8_t level,
                          std::vector<std::string> metrics, int edge_depth) {
        new (self) LandscapeOptions{spacing, LandscapeLevel{level}, std::move(metrics), edge_depth};
      });
  module.def("measure_landscape", [](const AnyGridView& grid, const RegionOptions& options,
                                     const LandscapeOptions& extras) {
    return to_dict(without_gil([&] { return measure_landscape(grid, options, extras); }),
                   extras.level);
  });
  module.def("measure_zones", measure_zones);
}

}  // namespace gridreach::python
