#include "measure.hpp"

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "gil.hpp"
#include "gridreach/chunks.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

using PropertyNames = std::vector<std::string>;

Extents to_extents(const std::vector<std::int64_t>& numbers) {
  Extents extents;
  for (const std::int64_t number : numbers) extents.push_back(number);
  return extents;
}

void bind_chunk_measurer(nb::module_& module) {
  using Index = std::vector<std::int64_t>;
  using OptionalGrid = std::optional<AnyGridView>;
  nb::class_<ChunkMeasurer>(module, "ChunkMeasurer")
      .def("__init__",
           [](ChunkMeasurer* self, const Index& shape, const AnyGridView& sample,
              const RegionOptions& options, const Spacing& spacing, const PropertyNames& properties,
              const Index& intensity_shape) {
             new (self)
                 ChunkMeasurer(to_extents(shape), sample.dtype, options,
                               {.spacing = spacing,
                                .intensity = {nullptr, DType::float64, to_extents(intensity_shape)},
                                .properties = properties});
           })
      .def("measure_chunk",
           [](const ChunkMeasurer& self, const AnyGridView& cells, const OptionalGrid& mask,
              const OptionalGrid& intensity, const Index& origin, const OptionalGrid& values) {
             const Slab chunk{cells, mask.value_or(AnyGridView()),
                              intensity.value_or(AnyGridView())};
             return without_gil([&] {
               return self.measure_chunk(chunk, to_extents(origin), values.value_or(AnyGridView()));
             });
           })
      .def("remove_inner_faces",
           [](const ChunkMeasurer& self, const AnyGridSpan& rows, const AnyGridView& labels,
              const Index& origin, int axis, bool is_far_side) {
             without_gil([&] {
               self.remove_inner_faces(rows, labels, to_extents(origin), axis, is_far_side);
               return true;
             });
           })
      .def("merge_rows",
           [](const ChunkMeasurer& self, const AnyGridView& rows, const AnyGridView& groups,
              std::int64_t group_count) {
             const std::span indices(groups.as<std::int64_t>().data,
                                     static_cast<std::size_t>(groups.shape[0]));
             return without_gil([&] { return self.merge_rows(rows, indices, group_count); });
           })
      .def("finalize_rows", [](const ChunkMeasurer& self, const AnyGridView& rows) {
        return to_column_dict(without_gil([&] { return self.finalize_rows(rows); }));
      });
}

}  // namespace

nb::dict to_column_dict(RegionTable&& table) {
  nb::dict columns;
  for (std::size_t axis = 0; axis < table.batch.size(); ++axis) {
    columns[("batch-" + std::to_string(axis)).c_str()] = to_array(std::move(table.batch[axis]));
  }
  for (PropertyColumn& column : table.columns) {
    columns[column.name.c_str()] =
        std::visit([](auto& values) { return to_array(std::move(values)); }, column.values);
  }
  return columns;
}

void bind_measure(nb::module_& module) {
  module.def("get_default_properties", &get_default_properties);

  module.def("measure",
             [](const AnyGridView& grid, const RegionOptions& options, const Spacing& spacing,
                const std::optional<AnyGridView>& intensity, PropertyNames properties) {
               const MeasureOptions extras{.spacing = spacing,
                                           .intensity = intensity.value_or(AnyGridView()),
                                           .properties = std::move(properties)};
               return to_column_dict(without_gil([&] { return measure(grid, options, extras); }));
             });

  bind_chunk_measurer(module);
}

}  // namespace gridreach::python
