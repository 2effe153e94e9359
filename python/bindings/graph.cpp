#include "gridreach/graph.hpp"

#include <nanobind/ndarray.h>

#include <span>
#include <stdexcept>

#include "convert.hpp"
#include "gil.hpp"
#include "topics.hpp"

namespace gridreach::python {
namespace {

template <class T>
using Column = nb::ndarray<T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<T> to_span(const Column<T>& column) {
  return {column.data(), column.size()};
}

/// `labels[:] = table[labels]`, which NumPy does through two temporary arrays.
template <class Label>
void renumber(const Column<Label>& labels, const Column<const Label>& table) {
  without_gil([cells = to_span(labels), numbers = to_span(table)] {
    for (Label& cell : cells) {
      if (cell >= numbers.size())
        throw std::invalid_argument("table: must have an entry for every label");
      cell = numbers[cell];
    }
  });
}

}  // namespace

void bind_graph(nb::module_& module) {
  module.def("join_pairs", [](std::uint64_t nodes, const Column<const std::uint64_t>& a,
                              const Column<const std::uint64_t>& b) {
    Components joined = without_gil([&] { return join_pairs(nodes, to_span(a), to_span(b)); });
    return nb::make_tuple(to_array(std::move(joined.labels)), joined.count);
  });
  module.def("renumber", &renumber<std::uint32_t>, nb::arg().noconvert(), nb::arg().noconvert());
  module.def("renumber", &renumber<std::uint64_t>, nb::arg().noconvert(), nb::arg().noconvert());
}

}  // namespace gridreach::python
