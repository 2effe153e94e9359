#include "convert.hpp"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <variant>

namespace gridreach::python {
namespace {

/// From the `struct` module's code. NumPy puts a prefix on swapped and unaligned types.
std::optional<DType> parse_buffer_format(std::string_view format, Py_ssize_t bytes) {
  if (format.size() != 1) return std::nullopt;
  switch (format.front()) {
    case '?':
      return DType::boolean;
    case 'b':
      return DType::int8;
    case 'B':
      return DType::uint8;
    case 'h':
      return DType::int16;
    case 'H':
      return DType::uint16;
    case 'i':
    case 'l':
    case 'q':
      return bytes == 4 ? DType::int32 : DType::int64;
    case 'I':
    case 'L':
    case 'Q':
      return bytes == 4 ? DType::uint32 : DType::uint64;
    case 'f':
      return DType::float32;
    case 'd':
      return DType::float64;
    default:
      return std::nullopt;
  }
}

bool read_buffer(const Py_buffer& buffer, AnyGridSpan& cells) {
  const std::optional<DType> dtype = parse_buffer_format(buffer.format, buffer.itemsize);
  if (!dtype || buffer.ndim < 1 || buffer.ndim > Shape::max_axes) return false;
  cells.data = buffer.buf;
  cells.dtype = *dtype;
  for (int axis = 0; axis < buffer.ndim; ++axis) {
    cells.shape.push_back(buffer.shape[axis]);
    cells.strides.push_back(buffer.strides[axis] / buffer.itemsize);
  }
  return true;
}

}  // namespace

// The buffer protocol, because nb::ndarray takes longer to import a small grid than labeling it
// does.
bool borrow_cells(nb::handle array, bool writable, AnyGridSpan& cells) noexcept {
  cells = {};
  if (array.is_none()) return true;
  Py_buffer buffer;
  if (PyObject_GetBuffer(array.ptr(), &buffer, writable ? PyBUF_RECORDS : PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return false;
  }
  const bool is_supported = read_buffer(buffer, cells);
  PyBuffer_Release(&buffer);
  return is_supported;
}

bool read_value(nb::handle number, Value& value) noexcept {
  const auto read = [&]<class T>(T converted) {
    if (!nb::try_cast(number, converted, /*convert=*/false)) return false;
    value = converted;
    return true;
  };
  return read(std::int64_t{}) || read(std::uint64_t{}) || read(double{});
}

nb::object to_number(const Value& value) {
  return std::visit([](auto number) { return nb::cast(number); }, value.number());
}

nb::object to_array(const AnyGridSpan& cells, const nb::capsule& owner) {
  std::array<std::size_t, Shape::max_axes> shape{};
  std::ranges::copy(cells.shape, shape.begin());
  const nb::dlpack::dtype dtype =
      cells.dtype == DType::boolean
          ? nb::dtype<bool>()
          : dispatch(cells.dtype, []<class T>(T) { return nb::dtype<T>(); });
  nb::object array =
      nb::ndarray<nb::numpy>(cells.data, static_cast<std::size_t>(cells.shape.size()), shape.data(),
                             owner, cells.strides.begin(), dtype)
          .cast();
  // nanobind exports these as long long, whose scalars are not instances of numpy.int64.
  if (cells.dtype == DType::int64) return array.attr("view")("int64");
  if (cells.dtype == DType::uint64) return array.attr("view")("uint64");
  return array;
}

nb::object to_array(Grid&& grid) {
  const AnyGridSpan cells = grid.span();
  if (!cells) return nb::none();
  return to_array(cells, to_capsule(std::make_unique<Grid>(std::move(grid))));
}

}  // namespace gridreach::python
