#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gridreach::cli::formats {

/// Whether a job interprets a raster's georeferencing or only copies it to an output. A CRS lookup
/// takes longer than most jobs on a million cells, so a GeoTIFF's tags are copied where possible.
enum class GeoreferenceMode : std::uint8_t { used, passed_through };

/// What an empty field in a text grid is: a missing cell, or no cell at all.
enum class EmptyFields : std::uint8_t { nodata, skip };

/// Each member that is empty is inferred from the text.
struct TextOptions {
  /// An iconv name. By default UTF-8, or what a byte order mark indicates.
  std::optional<std::string> encoding{};
  std::optional<bool> has_header{};
  std::optional<EmptyFields> empty_fields{};
  /// As typed after --separator: one character, or "none".
  std::optional<std::string> separator{};
};

/// `--select AXIS=INDEX`, with `axis` in lower case and `index` from 0.
struct AxisSelection {
  std::string axis{};
  std::int64_t index = 0;
};

struct ReadOptions {
  /// The band, page or variable of a file that has several: its number from 1, or its name.
  std::optional<std::string> layer{};
  std::vector<AxisSelection> selections{};
  /// One letter per axis of the file, such as "ZCYX", replacing the file's own axis kinds.
  std::optional<std::string> axes{};
  /// The axis whose indices are processed separately. It becomes axis 0.
  std::optional<std::string> batch_axis{};
  /// A value in the grid's notation, or "none". It replaces the file's nodata value.
  std::optional<std::string> nodata{};
  /// Replaces the file's CRS.
  std::optional<std::string> assigned_crs{};
  /// The index on the channel axis, if the file has one that no other option selects from.
  std::optional<std::int64_t> channel{};
  /// A 3D neighborhood keeps an axis of length 1 spatial: see `find_spatial_axes`.
  int connectivity = 1;
  TextOptions text{};
  GeoreferenceMode georeference_mode = GeoreferenceMode::used;
};

}  // namespace gridreach::cli::formats
