#pragma once

#include "render/relief/scene.hpp"

namespace gridreach::cli::render {

/// Projects a model to an image with north up and true proportions, framing the route and the
/// pass, or else the whole domain.
class MapView {
 public:
  /// The map is as wide as `max_box`, and at most as high.
  MapView(const formats::TerrainResult& result, const api::Box& max_box);

  /// Whole pixels.
  [[nodiscard]] const api::Box& box() const { return box_; }
  [[nodiscard]] api::CanvasPoint get_center(Point cell) const;
  [[nodiscard]] formats::Position get_position(api::CanvasPoint pixel) const {
    return pixels_.to_grid({pixel.x, pixel.y});
  }
  /// May extend past the model.
  [[nodiscard]] formats::CellBox find_cell_bounds() const;
  /// The side of a square as large as a cell, in pixels.
  [[nodiscard]] double get_cell_size() const;
  /// Whether cells are large enough to be drawn one by one, each with its elevation.
  [[nodiscard]] bool shows_cells() const { return get_cell_size() >= 36; }
  /// In the unit of the route's length, at the middle of the map.
  [[nodiscard]] double length_per_pixel() const { return length_per_pixel_; }

 private:
  /// From the grid to the image.
  formats::Georeference pixels_;
  api::Box box_;
  double length_per_pixel_ = 1;
};

}  // namespace gridreach::cli::render
