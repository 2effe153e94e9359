#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "gridreach/vision_color.hpp"

namespace gridreach::vision {

/// Red in the low byte, then green and blue.
using Pixel = std::uint32_t;

constexpr Pixel pack_pixel(unsigned r, unsigned g, unsigned b) { return r | g << 8U | b << 16U; }

constexpr Rgb unpack_pixel(Pixel pixel) {
  return {static_cast<std::uint8_t>(pixel), static_cast<std::uint8_t>(pixel >> 8U),
          static_cast<std::uint8_t>(pixel >> 16U)};
}

/// The largest difference in any channel.
inline int get_max_channel_difference(Pixel first, Pixel second) {
  const Rgb a = unpack_pixel(first);
  const Rgb b = unpack_pixel(second);
  return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

/// JPEG's luma and chroma, in 8-bit levels, the unit of every distance between such colors. Anti-
/// aliasing and compression are linear in this space, and compression damages chroma more than
/// luma.
struct YCbCr {
  float y = 0, u = 0, v = 0;

  friend constexpr YCbCr operator+(YCbCr a, YCbCr b) { return {a.y + b.y, a.u + b.u, a.v + b.v}; }
  friend constexpr YCbCr operator-(YCbCr a, YCbCr b) { return {a.y - b.y, a.u - b.u, a.v - b.v}; }
  friend constexpr YCbCr operator*(YCbCr a, float k) { return {a.y * k, a.u * k, a.v * k}; }
  constexpr YCbCr& operator+=(YCbCr other) { return *this = *this + other; }
};

inline constexpr YCbCr ycbcr_black{};
inline constexpr YCbCr ycbcr_white{.y = 255};

constexpr YCbCr to_ycbcr(float r, float g, float b) {
  const float y = 0.299F * r + 0.587F * g + 0.114F * b;
  return {y, (b - y) * (1 / 1.772F), (r - y) * (1 / 1.402F)};
}

constexpr YCbCr to_ycbcr(Rgb color) { return to_ycbcr(color.r, color.g, color.b); }
constexpr YCbCr to_ycbcr(Pixel pixel) { return to_ycbcr(unpack_pixel(pixel)); }

/// Rounds and clips to 8 bits.
inline Rgb to_rgb(YCbCr ycbcr) {
  const auto level = [](float value) {
    return static_cast<std::uint8_t>(std::lrint(std::clamp(value, 0.0F, 255.0F)));
  };
  return {level(ycbcr.y + 1.402F * ycbcr.v),
          level(ycbcr.y - 0.344136F * ycbcr.u - 0.714136F * ycbcr.v),
          level(ycbcr.y + 1.772F * ycbcr.u)};
}

constexpr float dot(YCbCr a, YCbCr b) { return a.y * b.y + a.u * b.u + a.v * b.v; }
constexpr float squared_norm(YCbCr ycbcr) { return dot(ycbcr, ycbcr); }
inline float norm(YCbCr ycbcr) { return std::sqrt(squared_norm(ycbcr)); }
constexpr bool is_within(YCbCr a, YCbCr b, float radius) {
  return squared_norm(a - b) <= radius * radius;
}

/// The color with zero luma.
constexpr YCbCr get_chroma(YCbCr ycbcr) { return {0, ycbcr.u, ycbcr.v}; }

inline constexpr float max_gray_chroma_levels = 5;
constexpr bool is_gray(YCbCr ycbcr) {
  return is_within(get_chroma(ycbcr), {}, max_gray_chroma_levels);
}

/// Whether two colors can be one colorant at different strengths: blends with white, gray or black
/// keep the direction of the chroma.
inline bool has_same_hue(YCbCr a, YCbCr b) {
  constexpr float cos_15_degrees = 0.966F;
  return !is_gray(a) && !is_gray(b) &&
         dot(get_chroma(a), get_chroma(b)) >
             cos_15_degrees * norm(get_chroma(a)) * norm(get_chroma(b));
}

/// The convex combination of two or three colors that is nearest to a target color.
struct BlendFit {
  /// Weights of the second and third colors; the three weights sum to 1.
  float second = 0, third = 0;
  float residual = 0;
};

inline BlendFit fit_blend(YCbCr target, YCbCr first, YCbCr second) {
  const YCbCr along = second - first;
  const float fraction =
      std::clamp(dot(target - first, along) / std::max(squared_norm(along), 1e-6F), 0.0F, 1.0F);
  return {.second = fraction, .residual = norm(target - first - along * fraction)};
}

inline BlendFit fit_blend(YCbCr target, YCbCr first, YCbCr second, YCbCr third) {
  const YCbCr a = second - first;
  const YCbCr b = third - first;
  const YCbCr p = target - first;
  const float determinant = squared_norm(a) * squared_norm(b) - dot(a, b) * dot(a, b);
  if (determinant > 1e-4F * squared_norm(a) * squared_norm(b)) {
    const float s = (dot(p, a) * squared_norm(b) - dot(p, b) * dot(a, b)) / determinant;
    const float t = (dot(p, b) * squared_norm(a) - dot(p, a) * dot(a, b)) / determinant;
    if (s >= 0 && t >= 0 && s + t <= 1) return {s, t, norm(p - a * s - b * t)};
  }
  const BlendFit no_third = fit_blend(target, first, second);
  const BlendFit no_second = fit_blend(target, first, third);
  const BlendFit no_first = fit_blend(target, second, third);
  return std::min({no_third, BlendFit{0, no_second.second, no_second.residual},
                   BlendFit{1 - no_first.second, no_first.second, no_first.residual}},
                  [](const BlendFit& x, const BlendFit& y) { return x.residual < y.residual; });
}

}  // namespace gridreach::vision
