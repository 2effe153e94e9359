#pragma once

#include <functional>
#include <optional>
#include <string>

#include "commands/cell_sizes.hpp"
#include "commands/regions/slab_plan.hpp"

namespace gridreach::cli::commands {

/// The output file and the summary of `sieve` and `fill-holes`.
class ReplacementOutput {
 public:
  using Replace = std::function<SieveSummary(const SlabSource&, const SlabSink&)>;

  app::Flag get_flag();

  /// Call it before the input is opened.
  void reserve(app::Context& context);

  /// Runs `replace` on the slabs, commits the file, and prints the summary. `verb` says what
  /// happened to the changed regions, and `sizes` is given if a limit depended on it.
  void run(const RegionInput& input, SlabJob job, const Replace& replace, std::string_view verb,
           const std::optional<CellSizes>& sizes, app::Context& context) const;

 private:
  std::string path_;
  support::OutputFile* file_ = nullptr;
};

}  // namespace gridreach::cli::commands
