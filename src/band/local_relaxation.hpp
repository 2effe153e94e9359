#pragma once

#include <optional>

#include "band/terrain.hpp"

namespace gridreach::band {

/// The narrowest band within which every point of a volume can leave a small cube around it. No
/// band that connects the points precedes it, so it is the answer if it connects them. That is
/// common, because a thin shell around a level surface is hardest to follow where it is steep, and
/// only at the points can such parts not be avoided. None if the cubes would cost too much.
std::optional<KeyRange> find_local_lower_bound(const Terrain& terrain);

}  // namespace gridreach::band
