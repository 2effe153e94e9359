#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "gridreach/vision.hpp"
#include "modules/api/canvas.hpp"

/// What the comparison image and the HTML report share.
namespace gridreach::cli::render {

/// The image on white, with its longer side from `min_side` to `max_side` pixels.
Grid scale_to_fit(const ImageView& image, double min_side, double max_side);

/// Its number is its position in the list, from 1.
struct NumberedPlace {
  const ConfusablePair* pair = nullptr;
  const Place* place = nullptr;
};

/// Up to `max_count` of the viewer's places, longest first. Each pair's worst is among them if it
/// can be.
std::vector<NumberedPlace> number_places(const ViewerReport& view, std::size_t max_count);

/// "green #2CA02C".
std::string format_color(Rgb color);

/// "Deutan (no green cones): 7 regions".
std::string format_viewer_heading(const ViewerReport& view);

/// "Original: 8 regions".
std::string format_original_heading(const VisionReport& report);

}  // namespace gridreach::cli::render
