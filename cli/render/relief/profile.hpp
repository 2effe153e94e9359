#pragma once

#include "render/relief/scene.hpp"

namespace gridreach::cli::render {

/// The route's elevation against its length, between the band's two ends.
void draw_profile(api::Canvas& canvas, const Scene& scene, const formats::RouteProfile& route,
                  const api::Box& box);

}  // namespace gridreach::cli::render
