#pragma once

#include "vision/image/pixels.hpp"

namespace gridreach::vision {

/// Overwrites the red, yellow and green buttons of macOS windows with the color of their title bar.
/// They are controls, not data: three equal discs at a fixed pitch on a neutral bar.
void erase_window_buttons(Pixels& pixels);

}  // namespace gridreach::vision
