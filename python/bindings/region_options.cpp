#include "gridreach/region_options.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "convert.hpp"
#include "gil.hpp"
#include "gridreach/axes.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

using OptionalValue = std::optional<Value>;

void construct_options(RegionOptions* options, const AnyGridView& mask, int connectivity,
                       OptionalValue background, OptionalValue nodata,
                       std::vector<std::vector<Value>> same, Value tolerance, std::vector<int> wrap,
                       int threads, bool by_value,
                       const std::optional<std::pair<OptionalValue, OptionalValue>>& value_range,
                       std::vector<int> batch_axes) {
  const auto to_range = [](const auto& limits) { return ValueRange{limits.first, limits.second}; };
  std::construct_at(options, RegionOptions{.connectivity = connectivity,
                                           .background = background,
                                           .nodata = nodata,
                                           .same = std::move(same),
                                           .tolerance = tolerance,
                                           .wrap = std::move(wrap),
                                           .mask = mask,
                                           .threads = threads,
                                           .checkpoint = make_signal_checkpoint(),
                                           .by = by_value ? Grouping::value : Grouping::region,
                                           .value_range = value_range.transform(to_range),
                                           .batch_axes = std::move(batch_axes)});
}

}  // namespace

void bind_region_options(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<RegionOptions>(module, "RegionOptions")
      .def("__init__", &construct_options, nb::kw_only(), "mask"_a = nb::none(),
           "connectivity"_a = 1, "background"_a = nb::none(), "nodata"_a = nb::none(),
           "same"_a = nb::tuple(), "tolerance"_a = 0, "wrap"_a = nb::tuple(), "threads"_a = 0,
           "by_value"_a = false, "value_range"_a = nb::none(), "batch_axes"_a = nb::tuple(),
           nb::keep_alive<1, 2>());

  module.def("decode_connectivity", &decode_connectivity);
  module.def("find_spatial_axes",
             [](const std::vector<std::int64_t>& shape, int connectivity, int spacing_count) {
               const AxisRange axes = find_spatial_axes(shape, connectivity, spacing_count);
               return std::pair(axes.first, axes.count);
             });
}

}  // namespace gridreach::python
