#include "gridreach/spacing.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "convert.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

using Sizes = std::vector<std::vector<double>>;
using Pair = std::array<std::int64_t, 2>;

/// `samples` has a row of height, width and shear for each sample.
void construct_lattice(Spacing* spacing, Pair shape, Pair step, const AnyGridView& samples) {
  SpacingLattice lattice{.shape = {shape[0], shape[1]}, .step = step};
  const GridView<double> rows = samples.as<double>();
  for (std::int64_t i = 0; i < rows.shape[0]; ++i) {
    lattice.samples.push_back({rows(i, 0), rows(i, 1), rows(i, 2)});
  }
  std::construct_at(spacing, lattice);
}

nb::object to_arguments(const Sizes& sizes) { return nb::make_tuple(sizes); }

nb::object to_arguments(const SpacingLattice& lattice) {
  std::vector<double> samples;
  for (const auto& [height, width, shear] : lattice.samples) {
    samples.insert(samples.end(), {height, width, shear});
  }
  return nb::make_tuple(Pair{lattice.shape[0], lattice.shape[1]}, lattice.step,
                        to_array(std::move(samples), {std::ssize(lattice.samples), 3}));
}

}  // namespace

void bind_spacing(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<Spacing>(module, "Spacing")
      .def(nb::init<const Sizes&, double>(), "sizes"_a, "shear"_a = 0.0)
      .def("__init__", &construct_lattice)
      .def("__bool__", [](const Spacing& spacing) { return !spacing.empty(); });

  module.def("compute_map_cell", [](const AffineTransform& transform, double scale) {
    const auto [height, width, shear] = compute_map_cell(transform, scale);
    return nb::make_tuple(height, width, shear);
  });
  // Holds the GIL, since `unproject` is a Python function.
  module.def(
      "compute_ground_sizes",
      [](Pair shape, const AffineTransform& transform, double unit, std::array<double, 2> radii,
         const decltype(MapGeometry::unproject)& unproject) -> nb::object {
        const std::optional<GroundSizes> ground = compute_ground_sizes(
            {{shape[0], shape[1]}, transform, unit, radii[0], radii[1], unproject});
        if (!ground) return nb::none();
        return std::visit([](const auto& sizes) { return to_arguments(sizes); }, *ground);
      },
      "shape"_a, "transform"_a, "unit"_a, "radii"_a, "unproject"_a.none());
}

}  // namespace gridreach::python
