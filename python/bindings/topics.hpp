#pragma once

#include <nanobind/nanobind.h>

/// Each is defined in the file of its name, and described in `gridreach/_core.pyi`.
namespace gridreach::python {

void bind_band(nanobind::module_& module);
void bind_landscape(nanobind::module_& module);
void bind_runtime(nanobind::module_& module);
void bind_region_options(nanobind::module_& module);
void bind_spacing(nanobind::module_& module);
void bind_regions(nanobind::module_& module);
void bind_measure(nanobind::module_& module);
void bind_sieve(nanobind::module_& module);
void bind_stream(nanobind::module_& module);
void bind_graph(nanobind::module_& module);
void bind_vision(nanobind::module_& module);

}  // namespace gridreach::python
