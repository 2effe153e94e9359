#pragma once

#include <array>

#include "gridreach/vision_color.hpp"

namespace gridreach::vision {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

constexpr double dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

constexpr Triple multiply(const Matrix& matrix, const Triple& vector) {
  return {dot(matrix[0], vector), dot(matrix[1], vector), dot(matrix[2], vector)};
}

/// The sRGB transfer curve: levels from 0 to 255, linear light from 0 to 1.
double decode_srgb(std::uint8_t level);
double encode_srgb(double linear);

/// Projects linear RGB on one of two half-planes that meet in the neutral axis. `projections[1]`
/// applies where the dot product with `separation_normal` is negative.
struct ViewerModel {
  Triple separation_normal{};
  std::array<Matrix, 2> projections{};
};

const ViewerModel& get_viewer_model(Viewer viewer);

/// None outside the sRGB gamut.
std::optional<Rgb> to_rgb(const Lab& color);

}  // namespace gridreach::vision
