#include "gridreach/runtime.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "topics.hpp"

namespace gridreach::python {

void bind_runtime(nanobind::module_& module) {
#ifdef GRIDREACH_HIGHWAY_NOT_FOUND
  // pip hides the output of a build that succeeds.
  if (PyErr_WarnEx(PyExc_RuntimeWarning,
                   "gridreach was built without Highway's headers, so it uses no SIMD and is "
                   "slower. Install libhwy-dev (Debian, Ubuntu), highway-devel (Fedora) or libhwy "
                   "(conda-forge), then reinstall gridreach with pip --no-cache-dir.",
                   1) != 0) {
    throw nanobind::python_error();
  }
#endif
  module.def("build_info", [] {
    const BuildInfo info = build_info();
    return nanobind::make_tuple(info.version, info.simd, info.simd_targets);
  });
  module.def("use_simd_target", &use_simd_target);
}

}  // namespace gridreach::python
