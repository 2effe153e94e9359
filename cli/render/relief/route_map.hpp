#pragma once

#include "render/relief/map_view.hpp"

namespace gridreach::cli::render {

/// The relief, the route, the stops, the pass and the extremes with their labels, and a scale bar.
void draw_map(api::Canvas& canvas, const Scene& scene, const MapView& view);

}  // namespace gridreach::cli::render
