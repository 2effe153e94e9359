#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gridreach/vision.hpp"

/// librsvg silently omits what it does not support, so an SVG file is audited before it is drawn.
namespace gridreach::cli::image {

/// Decompresses an .svgz file. Throws `std::invalid_argument` if it is damaged.
std::string decompress_gzip(std::string_view bytes);

/// Returns the colors that the text declares, and calls `check_embedded` with the bytes of each
/// embedded image. Throws `std::invalid_argument`, with a predicate such as "links to...", for
/// content that would not be drawn.
std::vector<Rgb> audit_svg(std::string_view text,
                           const std::function<void(std::string)>& check_embedded);

/// Replaces colors in attributes and style sheets. Opacities and all other bytes are kept.
std::string replace_svg_colors(std::string_view text, std::span<const Replacement> replacements);

}  // namespace gridreach::cli::image
