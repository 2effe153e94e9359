#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "gridreach/grid.hpp"

/// With this header a binding takes `AnyGridView`, `AnyGridSpan` and `Value` as arguments, and
/// returns `Grid` and `Value`. The Python layer has validated them: see `_arguments.py`.
namespace gridreach::python {

namespace nb = nanobind;

/// Borrows the cells of an aligned NumPy array in native byte order, for as long as the caller
/// holds it. None becomes the empty grid. False for anything else.
bool borrow_cells(nb::handle array, bool writable, AnyGridSpan& cells) noexcept;

bool read_value(nb::handle number, Value& value) noexcept;
nb::object to_number(const Value& value);

/// A NumPy array of `cells` that keeps `owner` alive.
nb::object to_array(const AnyGridSpan& cells, const nb::capsule& owner);

template <class Owner>
nb::capsule to_capsule(std::unique_ptr<Owner> owner) {
  nb::capsule capsule(owner.get(),
                      [](void* pointer) noexcept { delete static_cast<Owner*>(pointer); });
  static_cast<void>(owner.release());
  return capsule;
}

/// A NumPy array that owns the grid's memory.
nb::object to_array(Grid&& grid);

/// A NumPy array that owns the vector's memory, of one axis unless `shape` is given.
template <Cell T>
nb::object to_array(std::vector<T>&& numbers, Shape shape = {}) {
  if (shape.size() == 0) shape.push_back(std::ssize(numbers));
  auto owner = std::make_unique<std::vector<T>>(std::move(numbers));
  owner->reserve(1);  // An array needs an address even if it is empty.
  const AnyGridSpan cells(owner->data(), dtype_of<T>(), shape);
  return to_array(cells, to_capsule(std::move(owner)));
}

}  // namespace gridreach::python

namespace nanobind::detail {

template <class Void>
struct type_caster<gridreach::BasicAnyGrid<Void>> {
  NB_TYPE_CASTER(gridreach::BasicAnyGrid<Void>, const_name("numpy.ndarray"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept {
    gridreach::AnyGridSpan cells;
    if (!gridreach::python::borrow_cells(source, !std::is_const_v<Void>, cells)) return false;
    value = cells;
    return true;
  }
};

template <>
struct type_caster<gridreach::Grid> {
  NB_TYPE_CASTER(gridreach::Grid, const_name("numpy.ndarray"))

  static handle from_cpp(gridreach::Grid&& grid, rv_policy /*policy*/, cleanup_list* /*list*/) {
    return gridreach::python::to_array(std::move(grid)).release();
  }
};

template <>
struct type_caster<gridreach::Value> {
  NB_TYPE_CASTER(gridreach::Value, const_name("int | float"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept {
    return gridreach::python::read_value(source, value);
  }
  static handle from_cpp(const Value& number, rv_policy /*policy*/, cleanup_list* /*list*/) {
    return gridreach::python::to_number(number).release();
  }
};

}  // namespace nanobind::detail
