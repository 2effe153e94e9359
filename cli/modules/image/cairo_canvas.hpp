#pragma once

#include <memory>

#include "modules/api/canvas.hpp"

namespace gridreach::cli::image {

std::unique_ptr<api::Canvas> make_canvas(int width, int height, Rgb background);

}  // namespace gridreach::cli::image
