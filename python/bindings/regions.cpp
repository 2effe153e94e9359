#include "gridreach/regions.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "convert.hpp"
#include "gil.hpp"
#include "gridreach/colors.hpp"
#include "topics.hpp"

namespace gridreach::python {

void bind_regions(nb::module_& module) {
  module.def("count", [](const AnyGridView& grid, const RegionOptions& options) {
    return without_gil([&] { return count(grid, options); });
  });

  module.def("label",
             [](const AnyGridView& grid, const RegionOptions& options, const AnyGridSpan& out) {
               return without_gil([&] { return label(grid, out, options); });
             });

  module.def("label_new", [](const AnyGridView& grid, const RegionOptions& options) {
    Labels result = without_gil([&] { return label(grid, options); });
    return nb::make_tuple(to_array(std::move(result.labels)), result.count);
  });

  module.def("contacts", [](const AnyGridView& grid, const RegionOptions& options) {
    ContactTable table = without_gil([&] { return contacts(grid, options); });
    nb::list batch;
    for (auto& indices : table.batch) batch.append(to_array(std::move(indices)));
    return nb::make_tuple(to_array(std::move(table.a)), to_array(std::move(table.b)),
                          to_array(std::move(table.faces)), batch);
  });

  module.def("index_colors", [](const AnyGridView& image, int channel_axis) {
    IndexedColors indexed =
        without_gil([&] { return index_colors(image, channel_axis, make_signal_checkpoint()); });
    return nb::make_tuple(to_array(std::move(indexed.classes)),
                          to_array(std::move(indexed.colors)));
  });
}

}  // namespace gridreach::python
