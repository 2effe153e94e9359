#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "formats/grid/grid_file.hpp"

/// Animated GIF, PNG and WebP. GDAL decodes only still images, so each frame is rewrapped as one
/// and composited here.
namespace gridreach::cli::geo {

/// What happens to a frame's rectangle before the next frame is drawn.
enum class Disposal : std::uint8_t { keep, clear, restore };

struct AnimationFrame {
  std::int64_t left = 0, top = 0, width = 0, height = 0;
  /// Whether it is composited over the canvas, rather than replacing it.
  bool blends = true;
  Disposal disposal = Disposal::keep;
  /// Parts of the file that hold its cells, and for a GIF its transparency and palette.
  std::vector<std::string_view> parts{};
};

/// What the cells of an animation are.
enum class PixelKind : std::uint8_t { palette_index, gray, color };

struct Animation {
  std::int64_t width = 0, height = 0;
  PixelKind kind = PixelKind::color;
  std::vector<AnimationFrame> frames{};
  /// Parts of the file that all frames share.
  std::vector<std::string_view> shared_parts{};
  /// Builds a still image in the same format.
  std::string (*wrap_frame)(const Animation&, const AnimationFrame&) = nullptr;
};

/// Has no frames if `bytes` is in another format, or is a still PNG or WebP.
Animation parse_animation(std::string_view bytes, const std::string& name);

/// Null unless the file has several frames, which are the axis t.
std::unique_ptr<formats::GridReader> read_animation(const support::InputFile& file,
                                                    const formats::ReadOptions& options);

}  // namespace gridreach::cli::geo
