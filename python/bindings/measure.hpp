#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "convert.hpp"
#include "gridreach/measure.hpp"

namespace gridreach::python {

/// The table's batch indices as "batch-0" and so on, then its `columns`.
nb::dict to_column_dict(RegionTable&& table);

}  // namespace gridreach::python
