#pragma once

#include <array>
#include <future>
#include <vector>

#include "app/terminal.hpp"
#include "commands/regions/slab_plan.hpp"
#include "support/spill.hpp"

namespace gridreach::cli::commands {

/// Connects a reader and a writer to the library's slab interface, and shows the progress.
class SlabFlow {
 public:
  SlabFlow(const RegionInput& input, const SlabJob& job, const app::Context& context);

  [[nodiscard]] SlabSource source();

  /// For a job with an output. Call `finish` after the library has used it.
  [[nodiscard]] SlabSink sink();
  void finish();

 private:
  struct Slot {
    std::int64_t first = -1;
    Slab slab;
    formats::SlabBuffer cells;
    formats::SlabBuffer intensity;
  };

  /// Selects the constructor that adds nothing to the job's `reserved_bytes`.
  struct Unreserved {};

  SlabFlow(const RegionInput& input, const SlabJob& job, const app::Context& context,
           Unreserved tag);
  static SlabJob reserve_value_memory(const RegionInput& input, SlabJob job,
                                      const app::Context& context);

  Slot& get_slot(std::int64_t first);
  void load_slab(std::int64_t first);
  Slab read_slab(std::int64_t first);
  void check_expected_values(bool is_last_slab);

  formats::GridReader& reader_;
  const app::Context& context_;
  /// The values named in flags that no slab has had so far.
  std::vector<ExpectedValue> absent_values_;
  SlabJob job_;
  std::unique_ptr<formats::GridWriter> writer_;
  SlabPlan plan_;
  support::Spill spill_;
  app::Progress progress_;
  std::int64_t slices_read_ = 0;
  std::vector<Slot> slots_;
  Slab current_;
  std::array<Grid, 2> results_;
  // Declared last, so that the background tasks end before the members that they use.
  std::future<void> reading_;
  std::future<void> writing_;
};

}  // namespace gridreach::cli::commands
