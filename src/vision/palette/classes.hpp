#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "gridreach/vision.hpp"
#include "vision/image/pixels.hpp"

namespace gridreach::vision {

/// For each pixel, the index of its color in the palette.
using Classes = Plane<std::uint8_t>;

inline constexpr std::uint8_t no_class = 255;

/// A bit for each class. An image with more flat colors than this is taken for a gradient.
using ClassSet = std::uint64_t;
inline constexpr std::size_t max_classes = 64;

/// Assigns each pixel its palette color. Blends get `no_class`; if `noisy`, so does a margin of 2
/// or 3 pixels around each area.
Classes classify(const Pixels& pixels, std::span<const YCbCr> palette, bool noisy,
                 const StripExecutor& executor);

/// The class of most of the image's edge, unless the content runs up to that edge.
std::optional<std::uint8_t> find_background(const Classes& classes, std::span<const YCbCr> palette);

/// Sets the `place` of each color but the thin features to a wide run of its class.
void locate_classes(const Classes& classes, std::span<PaletteColor> palette);

/// Which classes occur where, in squares of 8x8 pixels.
class Tiles {
 public:
  static constexpr std::int64_t side = 8;

  struct Tile {
    ClassSet classes;
    bool has_unclassified;
  };

  Tiles(const Classes& classes, const StripExecutor& executor);

  [[nodiscard]] const Plane<Tile>& get_plane() const { return tiles_; }
  /// The classes in a tile and the eight around it.
  [[nodiscard]] ClassSet get_nearby_classes(std::int64_t tile_row, std::int64_t tile_column) const;

 private:
  Plane<Tile> tiles_;
};

/// The indices of a set's classes.
std::vector<std::size_t> list_classes(ClassSet classes);

}  // namespace gridreach::vision
