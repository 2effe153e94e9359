#pragma once

#include <memory>
#include <string>

#include "formats/grid/grid_file.hpp"
#include "modules/geo/stack/tiff_series.hpp"

namespace gridreach::cli::geo {

/// An open raster whose bands are the planes of a grid.
struct RasterSource {
  /// Keeps a piped input in memory.
  std::shared_ptr<GdalInput> input{};
  Dataset dataset{};
  /// For a TIFF: the file, the page that `dataset` is, and the names and sizes of its axes.
  std::shared_ptr<TiffInput> tiff{};
  const TiffPage* page = nullptr;
  TiffSeries series{};
  /// If there are any, `dataset` was opened without georeferencing.
  std::vector<formats::GeoTag> geo_tags{};
};

std::unique_ptr<formats::GridReader> read_raster(RasterSource source, const std::string& name,
                                                 const formats::ReadOptions& options);

/// How a pixel's samples, or a raster's bands, become cells.
struct SampleUse {
  /// The samples that are packed into one color, red first. Otherwise empty.
  std::vector<int> packed{};
  /// The length of their axis: 1 if they are packed.
  std::int64_t axis_length = 1;
};

/// `is_rgb` means that the samples, apart from alpha, are red, green and blue of 8 or 16 bits.
SampleUse choose_sample_use(int sample_count, bool has_alpha, bool is_rgb, bool is_axis,
                            const formats::ReadOptions& options);

}  // namespace gridreach::cli::geo
