#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gridreach/vision_color.hpp"

namespace gridreach::cli::api {

/// In pixels from the top left corner, so the first pixel's center is (0.5, 0.5).
struct CanvasPoint {
  double x = 0, y = 0;
};

struct Box {
  double x = 0, y = 0, width = 0, height = 0;
};

struct Paint {
  Rgb color{};
  double opacity = 1;
};

inline constexpr Paint black_paint{{0, 0, 0}};
inline constexpr Paint white_paint{{255, 255, 255}};

/// Lines have round ends and joints.
struct Pen {
  Paint paint{};
  double width = 1;
  /// The length of dashes and of the gaps between them; 0 for a solid line.
  double dash = 0;
};

enum class Align : std::uint8_t { left, center, right };

struct TextStyle {
  /// In pixels.
  double size = 14;
  bool bold = false;
  Paint paint{};
  Align align = Align::left;
  /// The width of a white rim that keeps the text legible on a map.
  double halo = 0;
  /// Longer text loses its middle to an ellipsis; 0 for no limit.
  double max_width = 0;
};

/// An RGB image to draw on, with anti-aliasing. Get one from `get_image_module().canvas`.
class Canvas {
 public:
  virtual ~Canvas() = default;

  /// Draws an image of 3 or 4 channels, scaled to fill the box: averaged where it shrinks, and
  /// with square pixels where it grows.
  virtual void image(const ImageView& pixels, const Box& box) = 0;

  virtual void line(std::span<const CanvasPoint> points, const Pen& pen) = 0;
  virtual void polygon(std::span<const CanvasPoint> corners, const Paint& paint) = 0;
  virtual void rectangle(const Box& box, const Paint& paint) = 0;
  virtual void frame(const Box& box, const Pen& pen) = 0;
  virtual void disc(CanvasPoint center, double radius, const Paint& paint) = 0;
  virtual void ring(CanvasPoint center, double radius, const Pen& pen) = 0;

  /// One line of UTF-8, never taken as markup. `at` is halfway up the line.
  virtual void text(CanvasPoint at, std::string_view words, const TextStyle& style) = 0;
  virtual double text_width(std::string_view words, const TextStyle& style) = 0;

  /// (rows, columns, 3), valid until the next call.
  virtual ImageView pixels() = 0;
};

}  // namespace gridreach::cli::api
