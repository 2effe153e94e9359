#pragma once

#include "support/input_file.hpp"

namespace gridreach::cli::formats {

/// Throws if `file` is in a known format that no reader handles. The message names the format and a
/// way to convert it.
void reject_unsupported_format(const support::InputFile& file);

}  // namespace gridreach::cli::formats
