#pragma once

#include <memory>
#include <string_view>

#include "gridreach/vision.hpp"
#include "modules/api/canvas.hpp"

namespace gridreach::cli::render {

/// The original beside each affected viewer's view, with the vanished borders drawn and numbered
/// in black and white, and a key beneath.
std::unique_ptr<api::Canvas> draw_comparison(std::string_view name, const ImageView& image,
                                             const VisionReport& report, const Repair& repair);

}  // namespace gridreach::cli::render
