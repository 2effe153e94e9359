#pragma once

#include "app/json.hpp"
#include "gridreach/vision.hpp"

namespace gridreach::cli::commands {

/// Adds the report's fields to an object that names the input.
void add_vision_fields(app::Json& object, const VisionReport& report, const Repair& repair);

}  // namespace gridreach::cli::commands
