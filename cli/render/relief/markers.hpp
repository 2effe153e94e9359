#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "render/relief/scene.hpp"

/// The markers and labels that the map, its legend and the profile share.
namespace gridreach::cli::render {

/// The radius of a stop's marker, which is smaller with more stops.
double get_stop_radius(const Scene& scene);

/// A disc with the number of the stop, if its radius allows. The depot's is dark.
void draw_stop(api::Canvas& canvas, api::CanvasPoint at, std::size_t stop, double radius);

/// A triangle that points up for the route's highest point, and down for its lowest.
void draw_extreme(api::Canvas& canvas, api::CanvasPoint at, bool is_highest);

/// The index of the route's highest or lowest cell. None on a level route, and where a pass has the
/// marker instead.
std::optional<std::size_t> find_extreme(const Scene& scene, bool is_highest);

/// A ring around a bottleneck's cell.
void draw_pass(api::Canvas& canvas, api::CanvasPoint at, double radius);

/// A length of 1, 2 or 5 times a power of ten that is at most `max_length`, which is positive.
double round_down_length(double max_length);

/// A round length with its unit.
std::string format_round_length(double length, const std::string& unit);

}  // namespace gridreach::cli::render
