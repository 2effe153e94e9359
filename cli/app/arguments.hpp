#pragma once

#include <span>
#include <string>

#include "app/command.hpp"

namespace gridreach::cli::app {

/// Assigns each flag its values, in the order of `flags`, and protects input paths from
/// overwriting.
void parse_arguments(std::span<const std::string> arguments, std::span<const Flag> flags,
                     support::Outputs& outputs);

}  // namespace gridreach::cli::app
