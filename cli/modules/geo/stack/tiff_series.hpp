#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/grid/axis_mapping.hpp"
#include "modules/geo/stack/tiff_input.hpp"

/// How the pages of a TIFF file form arrays, according to its ImageDescription.
namespace gridreach::cli::geo {

/// Consecutive planes of a series that are consecutive pages of one file.
struct PageRun {
  std::int64_t first_plane = 0, count = 0, first_page = 0;
  /// Empty for the file that was opened.
  std::string path{};
  /// Whether only the first page has a directory, and the others' cells follow its own.
  bool is_contiguous = false;
};

struct TiffSeries {
  /// The axes whose row-major index is a plane's number.
  std::vector<formats::FileAxis> page_axes{};
  std::vector<PageRun> runs{};
  /// The axes within a page. Their lengths come from its format.
  formats::FileAxis sample_axis{"c", formats::AxisKind::channel};
  formats::FileAxis depth_axis{"z"}, row_axis{"y"}, column_axis{"x"};
  /// Of the axes' cell sizes.
  std::string unit{};
};

struct TiffLayout {
  /// Empty if the pages differ in size and no description relates them.
  std::vector<TiffSeries> series{};
  /// Other files that hold cells or metadata.
  std::vector<std::string> files{};
};

/// Reads an OME, ImageJ or tifffile description. Without one, pages of one size are a volume.
TiffLayout read_tiff_layout(const TiffInput& tiff);

/// Empty if `description` is not OME-XML.
std::optional<TiffLayout> parse_ome_layout(const TiffInput& tiff, const std::string& description);

/// The number of planes. Throws if it is not plausible.
std::int64_t count_planes(const TiffSeries& series, const std::string& name);

}  // namespace gridreach::cli::geo
