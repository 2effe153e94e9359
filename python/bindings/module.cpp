#include "topics.hpp"

NB_MODULE(_core, module) {
  using namespace gridreach::python;
  module.doc() = "The private extension of gridreach. It only computes.";
  bind_spacing(module);
  bind_band(module);
  bind_runtime(module);
  bind_region_options(module);
  bind_regions(module);
  bind_measure(module);
  bind_landscape(module);
  bind_sieve(module);
  bind_stream(module);
  bind_graph(module);
  bind_vision(module);
}
