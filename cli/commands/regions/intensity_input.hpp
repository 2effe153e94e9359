#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/regions/region_input.hpp"

namespace gridreach::cli::commands {

/// The options for reading a second grid. The first grid's own file is read with the same axes and
/// selections, except for the channel's.
formats::ReadOptions derive_read_options(const RegionInput& input, const std::string& path);

/// The second grid of `measure` and `sieve`, whose values are summarized in each region.
class IntensityInput {
 public:
  /// --intensity and --intensity-channels.
  std::vector<app::Flag> get_flags();

  [[nodiscard]] bool is_given() const { return path_.has_value(); }

  /// Null without --intensity. With several channels, its shape has them as one more, last axis.
  [[nodiscard]] std::unique_ptr<formats::GridReader> open_reader(const RegionInput& input,
                                                                 app::Context& context) const;

 private:
  std::optional<std::string> path_;
  std::vector<std::int64_t> channels_;
};

}  // namespace gridreach::cli::commands
