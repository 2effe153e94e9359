#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"
#include "commands/grid_input.hpp"
#include "commands/regions/join_flags.hpp"
#include "formats/grid/grid_file.hpp"
#include "gridreach/regions.hpp"
#include "gridreach/stream.hpp"

namespace gridreach::cli::commands {

/// The grid of a region command, with the flags that say which of its cells join.
class RegionInput {
 public:
  /// GRID, then the command's `own` flags, then the region flags.
  std::vector<app::Flag> flags(std::vector<app::Flag> own);

  /// Opens the grid. Values in flags are understood only now, in the grid's own notation.
  void open(app::Context& context, formats::GeoreferenceMode georeference_mode);

  [[nodiscard]] formats::GridReader& reader() const { return *reader_; }
  [[nodiscard]] const formats::GridMetadata& metadata() const { return reader_->metadata(); }
  [[nodiscard]] const formats::ReadOptions& get_read_options() const { return read_options_; }
  [[nodiscard]] const RegionOptions& options() const { return options_; }

  /// 4 or 8; 6, 18 or 26.
  [[nodiscard]] int neighbors() const;
  /// "4 regions (4 neighbors)".
  [[nodiscard]] std::string summary(std::uint64_t regions) const;

  [[nodiscard]] const std::vector<ExpectedValue>& get_expected_values() const {
    return join_flags_.get_expected_values();
  }

 private:
  std::string path_;
  formats::ReadOptions read_options_;
  JoinFlags join_flags_;
  RegionOptions options_;
  std::unique_ptr<formats::GridReader> reader_;
};

}  // namespace gridreach::cli::commands
