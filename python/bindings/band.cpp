#include "gridreach/band.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include <exception>
#include <optional>
#include <utility>
#include <vector>

#include "convert.hpp"
#include "gil.hpp"
#include "gridreach/route.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

/// The arguments that every function here starts with.
struct BandJob {
  AnyGridView grid;
  std::vector<Voxel> points;
  BandOptions options;
};

/// `indices` has a row of two or three for each point, or is none.
std::vector<Voxel> to_voxels(const AnyGridView& indices) {
  std::vector<Voxel> points;
  if (!indices) return points;
  const GridView<std::int64_t> table = indices.as<std::int64_t>();
  const std::int64_t row_axis = table.shape[1] - 2;
  points.reserve(static_cast<std::size_t>(table.shape[0]));
  for (std::int64_t i = 0; i < table.shape[0]; ++i) {
    points.emplace_back(row_axis == 0 ? 0 : table(i, 0), table(i, row_axis),
                        table(i, row_axis + 1));
  }
  return points;
}

void translate_unreachable(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Unreachable& error) {
    const nb::object type = nb::module_::import_("gridreach._band").attr("Unreachable");
    PyErr_SetObject(type.ptr(), type(error.what(), error.groups()).ptr());
  }
}

/// Binds `run(job, extras...)`, with the job's members as separate arguments.
template <class... Extras, class Run>
void bind_job(nb::module_& module, const char* name, Run run) {
  module.def(
      name,
      [run](const AnyGridView& grid, const AnyGridView& mask, const AnyGridView& avoid,
            const AnyGridView& points, int connectivity, std::optional<Value> nodata, int threads,
            Extras... extras) {
        return run(
            BandJob{grid,
                    to_voxels(points),
                    {connectivity, nodata, mask, threads, make_signal_checkpoint(), 0, avoid}},
            extras...);
      },
      nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none(),
      nb::arg(), (static_cast<void>(sizeof(Extras)), nb::arg().none())...);
}

nb::object run_band(const BandJob& job) {
  const Band band = without_gil([&] { return narrowest_band(job.grid, job.points, job.options); });
  return nb::make_tuple(band.low, band.high, band.width());
}

nb::object run_bottleneck(const BandJob& job, std::optional<int> across, bool is_low) {
  const Limit limit = is_low ? Limit::low : Limit::high;
  const auto [level, cell] = without_gil([&] {
    return across ? find_bottleneck(job.grid, Across{*across}, limit, job.options)
                  : find_bottleneck(job.grid, job.points, limit, job.options);
  });
  return nb::make_tuple(level, nb::make_tuple(cell.slice, cell.row, cell.column));
}

Grid run_reachable(const BandJob& job, Value low, Value high) {
  return without_gil(
      [&] { return reachable(job.grid, job.points.at(0), {low, high}, job.options); });
}

nb::object run_route(const BandJob& job, Value low, Value high, const Spacing& spacing,
                     std::optional<double> climb_weight, std::optional<double> max_grade,
                     bool is_closed, bool keeps_order) {
  std::vector<Point> points;
  points.reserve(job.points.size());
  for (const Voxel point : job.points) points.push_back({point.row, point.column});
  const RouteOptions route_options{.spacing = spacing,
                                   .climb_weight = climb_weight,
                                   .max_grade = max_grade,
                                   .closed = is_closed,
                                   .keep_order = keeps_order};
  const Route found =
      without_gil([&] { return route(job.grid, points, {low, high}, job.options, route_options); });

  std::vector<std::int64_t> cells;
  cells.reserve(2 * found.cells.size());
  for (const Point cell : found.cells) cells.insert(cells.end(), {cell.row, cell.column});
  return nb::make_tuple(to_array(std::move(cells), {std::ssize(found.cells), 2}),
                        to_array(std::vector<std::int64_t>(found.order.begin(), found.order.end())),
                        found.length, found.climb, found.steepest_grade, found.climb_weight);
}

}  // namespace

void bind_band(nb::module_& module) {
  nb::register_exception_translator(translate_unreachable);
  bind_job(module, "narrowest_band", run_band);
  bind_job<std::optional<int>, bool>(module, "find_bottleneck", run_bottleneck);
  bind_job<Value, Value>(module, "reachable", run_reachable);
  bind_job<Value, Value, const Spacing&, std::optional<double>, std::optional<double>, bool, bool>(
      module, "route", run_route);
}

}  // namespace gridreach::python
