#pragma once

#include "render/relief/map_view.hpp"

namespace gridreach::cli::render {

/// The map's pixels, (rows, columns, 3): hills lit from the northwest, and tinted by whether they
/// lie below, within or above the band.
Grid shade_relief(const Scene& scene, const MapView& view);

}  // namespace gridreach::cli::render
