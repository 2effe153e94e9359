#include "gil.hpp"

#include <chrono>

namespace gridreach::python {

Checkpoint make_signal_checkpoint() {
  using Clock = std::chrono::steady_clock;
  // Taking the GIL from a busy thread costs up to 5 ms, so the overhead is at most 5%.
  static constexpr std::chrono::milliseconds interval(100);
  return [due = Clock::time_point()]() mutable {
    const Clock::time_point now = Clock::now();
    if (now < due) return;
    if (due != Clock::time_point()) {
      const nanobind::gil_scoped_acquire acquire;
      if (acquire && PyErr_CheckSignals() != 0) throw nanobind::python_error();
    }
    due = now + interval;
  };
}

}  // namespace gridreach::python
