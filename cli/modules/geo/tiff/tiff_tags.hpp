#pragma once

#include "formats/grid/grid_file.hpp"

namespace gridreach::cli::geo {

/// The tiles or strips of a page. `height` divides `tiff_tile_size`.
struct BlockLayout {
  bool is_tiled;
  std::int64_t height, width;
};

/// Tiles for a GeoTIFF, and otherwise strips, because ImageJ and ITK cannot read 32-bit tiles.
BlockLayout choose_block_layout(const formats::GridMetadata& metadata);

/// The type of one channel of a packed color, or else the grid's own.
DType get_sample_type(const formats::GridMetadata& metadata);

/// Whether a mask is an image of its own, after the page. With an alpha channel, it is not.
bool has_mask_image(const formats::GridMetadata& metadata);

/// Starts the file: a first page with all of `metadata` in its tags, and no blocks yet.
void write_tags(support::OutputFile& file, const formats::GridMetadata& metadata);

}  // namespace gridreach::cli::geo
