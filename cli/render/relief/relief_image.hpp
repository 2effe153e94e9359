#pragma once

#include <memory>

#include "render/relief/scene.hpp"

namespace gridreach::cli::render {

/// The cells that the map shows. They must be in the model's window when it is drawn.
formats::CellBox find_drawn_cells(const formats::TerrainResult& result);

/// A heading, the relief map with its legend and, if there is a route, its profile.
std::unique_ptr<api::Canvas> draw_relief_image(const Scene& scene);

}  // namespace gridreach::cli::render
