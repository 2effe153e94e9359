#pragma once

#include <string_view>

#include "gridreach/vision.hpp"

namespace gridreach::vision {

/// Throws `ArgumentError` if the grid `name` is empty or too large, or if no viewer is judged.
void validate_check(std::string_view name, const Shape& shape, const VisionOptions& options);

}  // namespace gridreach::vision
