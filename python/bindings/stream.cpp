#include "gridreach/stream.hpp"

#include <utility>

#include "gil.hpp"
#include "measure.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

/// Labels arrays that may be larger than memory, such as mapped files, a slab at a time.
std::uint64_t label_in_slabs(const AnyGridView& grid, RegionOptions options, const AnyGridSpan& out,
                             std::int64_t slab_layers) {
  const AnyGridView mask = std::exchange(options.mask, {});
  const SlabSource source{.shape = grid.shape,
                          .dtype = grid.dtype,
                          .slab_layers = slab_layers,
                          .read = [&](std::int64_t first, std::int64_t slice_count) {
                            return Slab{grid.slice(0, first, slice_count),
                                        mask.slice(0, first, slice_count)};
                          }};
  const SlabSink sink{
      .lend = [&](std::int64_t first,
                  std::int64_t slice_count) { return out.slice(0, first, slice_count); },
      .write = [](std::int64_t, const AnyGridView&) {}};
  return without_gil([&] { return label(source, sink, options); });
}

}  // namespace

void bind_stream(nb::module_& module) {
  module.def("label_in_slabs", &label_in_slabs);
  nb::class_<RegionStream>(module, "Stream")
      .def("__init__",
           [](RegionStream* self, const RegionOptions& options, const Spacing& spacing,
              const std::vector<std::string>& properties) {
             new (self) RegionStream(options, {.spacing = spacing, .properties = properties});
           })
      .def("push",
           [](RegionStream& self, const AnyGridView& cells, const std::optional<AnyGridView>& mask,
              const std::optional<AnyGridView>& intensity) {
             const Slab slab{cells, mask.value_or(AnyGridView()),
                             intensity.value_or(AnyGridView())};
             return to_column_dict(without_gil([&] { return self.push(slab); }));
           })
      .def("finish", [](RegionStream& self) {
        return to_column_dict(without_gil([&] { return self.finish(); }));
      });
}

}  // namespace gridreach::python
