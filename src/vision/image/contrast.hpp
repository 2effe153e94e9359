#pragma once

#include <array>
#include <optional>

#include "gridreach/vision.hpp"
#include "vision/palette/classes.hpp"

/// The check for continuous tone, which has no palette: it samples pairs of nearby colored points
/// at several distances, and sums, block by block, the contrast of those that a viewer confuses.
namespace gridreach::vision {

/// On a ground this dark, the spots of a continuous-tone image are signal, not drawn features.
inline constexpr float max_dark_field_luma = 48;

/// For each viewer, the finding, if some block loses too much of its color contrast.
using ContrastLosses = std::array<std::optional<ConfusablePair>, all_viewers.size()>;

/// Empty if adjacent pixels differ as much as distant ones, so that there is no structure to judge.
std::optional<ContrastLosses> measure_contrast_loss(const Pixels& pixels);

/// Whether much of the image's color is textured, rather than flat, smooth or in thin features.
bool has_continuous_tone(const Pixels& pixels, const Classes& classes);

}  // namespace gridreach::vision
