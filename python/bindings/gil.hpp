#pragma once

#include <nanobind/nanobind.h>

#include "gridreach/runtime.hpp"

namespace gridreach::python {

/// A checkpoint that runs Python's signal handlers a few times a second, so Ctrl-C raises
/// KeyboardInterrupt. Work that ends sooner never takes the GIL.
Checkpoint make_signal_checkpoint();

/// Runs `work()` with the GIL released, and returns its result. It must touch no Python object.
template <class Work>
auto without_gil(const Work& work) {
  const nanobind::gil_scoped_release release;
  return work();
}

}  // namespace gridreach::python
