#include "vision/color/viewer_model.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace gridreach {
namespace vision {
namespace {

constexpr Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// Cramer's rule.
constexpr Triple solve(const Matrix& matrix, const Triple& image) {
  const Matrix cofactors{cross(matrix[1], matrix[2]), cross(matrix[2], matrix[0]),
                         cross(matrix[0], matrix[1])};
  Triple result{};
  for (std::size_t i = 0; i < 3; ++i) {
    result[i] = dot({cofactors[0][i], cofactors[1][i], cofactors[2][i]}, image) /
                dot(matrix[0], cofactors[0]);
  }
  return result;
}

constexpr Triple white{1, 1, 1};

/// Brettel's model: colors move along the missing cone's axis to the plane through white and the
/// anchor on their side. Anchors are lights, in XYZ, that dichromats see as everyone does.
constexpr ViewerModel make_dichromat_model(const Triple& missing_cone,
                                           const std::array<Triple, 2>& anchors) {
  // Smith and Pokorny (1975) give cones in Judd and Vos's XYZ, and Viénot et al. (1999) that of
  // RGB.
  constexpr Matrix judd_vos{{{0.409568, 0.355041, 0.179167},
                             {0.213389, 0.706743, 0.079868},
                             {0.0186297, 0.11462, 0.912367}}};
  constexpr Matrix lms_from_xyz{
      {{0.15514, 0.54312, -0.03286}, {-0.15514, 0.45684, 0.03286}, {0, 0, 0.01608}}};
  const Triple axis = solve(judd_vos, solve(lms_from_xyz, missing_cone));
  ViewerModel model{.separation_normal = cross(white, axis)};
  for (const Triple& light : anchors) {
    const Triple anchor = solve(judd_vos, light);
    const Triple normal = cross(white, anchor);
    Matrix& projection = model.projections[dot(model.separation_normal, anchor) < 0 ? 1 : 0];
    for (std::size_t i = 0; i < 3; ++i) {
      for (std::size_t j = 0; j < 3; ++j) {
        projection[i][j] = (i == j ? 1 : 0) - axis[i] * normal[j] / dot(normal, axis);
      }
    }
  }
  return model;
}

constexpr Matrix xyz_from_rgb{{{0.412456, 0.3575761, 0.1804375},
                               {0.212672, 0.7151522, 0.072175},
                               {0.019333, 0.119192, 0.9503041}}};
constexpr double lab_knee = 6.0 / 29;
constexpr Triple white_xyz = multiply(xyz_from_rgb, white);

}  // namespace

double decode_srgb(std::uint8_t level) {
  static const auto table = [] {
    std::array<double, 256> linear{};
    for (std::size_t i = 0; i < linear.size(); ++i) {
      const double value = static_cast<double>(i) / 255;
      linear[i] = value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
    }
    return linear;
  }();
  return table[level];
}

double encode_srgb(double linear) {
  return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

const ViewerModel& get_viewer_model(Viewer viewer) {
  constexpr Triple nm475{0.13287, 0.11284, 0.9422};
  constexpr Triple nm575{0.84394, 0.91558, 0.00197};
  constexpr Triple nm485{0.05699, 0.16987, 0.5864};
  constexpr Triple nm660{0.16161, 0.061, 0.00001};
  constexpr Triple rec709{0.2126, 0.7152, 0.0722};
  constexpr Matrix luminance{rec709, rec709, rec709};
  static constexpr std::array models{make_dichromat_model({1, 0, 0}, {nm475, nm575}),
                                     make_dichromat_model({0, 1, 0}, {nm475, nm575}),
                                     make_dichromat_model({0, 0, 1}, {nm485, nm660}),
                                     ViewerModel{.projections = {luminance, luminance}}};
  return models.at(std::to_underlying(viewer));
}

std::optional<Rgb> to_rgb(const Lab& color) {
  const double y = (color.l + 16) / 116;
  Triple xyz{y + color.a / 500, y, y - color.b / 200};
  for (std::size_t i = 0; i < 3; ++i) {
    const double t = xyz[i];
    xyz[i] = white_xyz[i] * (t > lab_knee ? t * t * t : 3 * lab_knee * lab_knee * (t - 4.0 / 29));
  }
  const Triple linear = solve(xyz_from_rgb, xyz);
  if (std::ranges::min(linear) < -0.002 || std::ranges::max(linear) > 1.02) return std::nullopt;
  const auto level = [](double light) {
    return static_cast<std::uint8_t>(std::lround(encode_srgb(std::clamp(light, 0.0, 1.0))));
  };
  return Rgb{level(linear[0]), level(linear[1]), level(linear[2])};
}

}  // namespace vision

Lab to_lab(Rgb color, std::optional<Viewer> viewer) {
  using namespace vision;
  Triple linear{decode_srgb(color.r), decode_srgb(color.g), decode_srgb(color.b)};
  if (viewer) {
    const ViewerModel& model = get_viewer_model(*viewer);
    linear = multiply(model.projections[dot(model.separation_normal, linear) < 0 ? 1 : 0], linear);
    for (double& light : linear) light = std::clamp(light, 0.0, 1.0);
  }
  Triple xyz{};
  for (std::size_t i = 0; i < 3; ++i) {
    const double t = dot(xyz_from_rgb[i], linear) / white_xyz[i];
    xyz[i] = t > lab_knee * lab_knee * lab_knee ? std::cbrt(t)
                                                : t / (3 * lab_knee * lab_knee) + 4.0 / 29;
  }
  return {116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

}  // namespace gridreach
