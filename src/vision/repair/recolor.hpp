#pragma once

#include "gridreach/vision.hpp"
#include "vision/image/plane.hpp"

namespace gridreach::vision {

/// The image with some of the report's colors replaced. A blended pixel moves by as much as its
/// fraction of those colors, so edges stay smooth and text keeps its own color.
Grid recolor(const ImageView& image, const VisionReport& report, const Repair& repair,
             const StripExecutor& executor);

}  // namespace gridreach::vision
