#include "gridreach/sieve.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <ranges>

#include "convert.hpp"
#include "gil.hpp"
#include "gridreach/chunks.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

using Indices = std::vector<std::int64_t>;
using NamedRange = std::tuple<std::string, std::optional<double>, std::optional<double>>;
using ReplacementOptions = decltype(ChunkedSieveJob::rule);

Extents to_extents(const Indices& indices) {
  Extents extents;
  for (const std::int64_t index : indices) extents.push_back(index);
  return extents;
}

void construct_sieve_options(SieveOptions* uninitialized, const AnyGridView& seed_mask,
                             const AnyGridView& intensity, std::int64_t min_size,
                             std::optional<std::int64_t> largest, std::optional<Value> fill,
                             bool fill_from_neighbor, bool per_class, bool clear_border,
                             const std::optional<std::vector<Indices>>& seed_points,
                             const std::vector<NamedRange>& where, const Spacing& spacing) {
  SieveOptions rule{.min_size = min_size,
                    .largest = largest,
                    .fill = fill,
                    .fill_from_neighbor = fill_from_neighbor,
                    .per_class = per_class,
                    .clear_border = clear_border,
                    .spacing = spacing,
                    .intensity = intensity};
  if (seed_mask || seed_points) rule.seeds = Seeds{.mask = seed_mask};
  for (const Indices& point : seed_points.value_or({}))
    rule.seeds->points.push_back(to_extents(point));
  for (const auto& [column, low, high] : where) rule.where.push_back({column, low, high});
  std::construct_at(uninitialized, std::move(rule));
}

std::span<const std::byte> get_byte_span(const nb::bytes& bytes) {
  return {static_cast<const std::byte*>(bytes.data()), bytes.size()};
}

nb::bytes to_python_bytes(const std::vector<std::byte>& bytes) {
  return nb::bytes(bytes.data(), bytes.size());
}

/// A job with the cells of one chunk, which must outlive it.
struct ChunkArguments {
  ChunkedSieveJob job;
  SieveChunk chunk;
};

void bind_chunk_steps(nb::module_& module) {
  nb::class_<ChunkArguments>(module, "SieveChunk")
      .def(
          "__init__",
          [](ChunkArguments* uninitialized, const AnyGridView& cells, const RegionOptions& options,
             const ReplacementOptions& rule, const Indices& shape, const Indices& origin) {
            std::construct_at(uninitialized,
                              ChunkedSieveJob{to_extents(shape), cells.dtype, rule, options},
                              SieveChunk{to_extents(origin), cells});
          },
          nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
      .def("record",
           [](const ChunkArguments& self, const std::optional<AnyGridView>& rejected) {
             const SieveChunk chunk{self.chunk.origin, self.chunk.cells, rejected.value_or({})};
             return to_python_bytes(without_gil([&] { return record_chunk(self.job, chunk); }));
           })
      .def("merge",
           [](const ChunkArguments& self, const std::vector<nb::bytes>& records,
              const Indices& chunk_counts) {
             const std::vector spans(std::from_range,
                                     records | std::views::transform(get_byte_span));
             const auto tables = without_gil(
                 [&] { return merge_chunk_records(self.job, spans, to_extents(chunk_counts)); });
             return std::vector(std::from_range, tables | std::views::transform(to_python_bytes));
           })
      .def("write", [](const ChunkArguments& self, const nb::bytes& table, const AnyGridSpan& out) {
        const std::span bytes = get_byte_span(table);
        without_gil([&] { write_chunk(self.job, self.chunk, bytes, out); });
      });
}

}  // namespace

void bind_sieve(nb::module_& module) {
  using nb::literals::operator""_a;
  nb::class_<SieveOptions>(module, "SieveOptions")
      .def("__init__", &construct_sieve_options, nb::kw_only(), "seed_mask"_a.none(),
           "intensity"_a.none(), "min_size"_a, "largest"_a.none(), "fill"_a.none(),
           "fill_from_neighbor"_a, "per_class"_a, "clear_border"_a, "seed_points"_a.none(),
           "where"_a, "spacing"_a, nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>());
  nb::class_<FillHolesOptions>(module, "FillHolesOptions")
      .def(nb::init<std::optional<std::int64_t>>(), "max_size"_a.none());

  module.def("replace_regions", [](const AnyGridView& grid, const RegionOptions& options,
                                   const SieveOptions& rule, const AnyGridSpan& out) {
    without_gil([&] { return sieve(grid, out, rule, options); });
  });
  module.def("replace_regions", [](const AnyGridView& grid, const RegionOptions& options,
                                   const FillHolesOptions& rule, const AnyGridSpan& out) {
    without_gil([&] { return fill_holes(grid, out, rule, options); });
  });
  bind_chunk_steps(module);
}

}  // namespace gridreach::python
