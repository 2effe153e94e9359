#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/grid/hyperslab_reader.hpp"
#include "modules/geo/gdal_support.hpp"

namespace gridreach::cli::geo {

/// The files that a raster consists of, through VRT mosaics of any depth. `GDALGetFileList` lists
/// only one level, and GDAL does not check a mosaic's sources for damage.
class SourceFiles {
 public:
  /// Throws if a source is a URL that the user did not allow, or an unrelated file read as raw
  /// cells. Opens only the sources that may be mosaics themselves.
  SourceFiles(GDALDatasetH dataset, std::string name);

  [[nodiscard]] std::vector<std::string> list_paths() const;

  /// The memory that the drivers of the sources hold outside GDAL's block cache.
  [[nodiscard]] double estimate_bytes() const;

  /// Checks each source that `window` of the raster depends on, once.
  void check_window(const formats::PlaneWindow& window);

 private:
  struct Source {
    /// As GDAL opens it.
    std::string path;
    /// The part of the source that is used, and the part of the raster that depends on it. An empty
    /// `target` is never read.
    formats::PlaneWindow used, target;
  };

  void add_dataset(GDALDatasetH dataset, const Source& source, int depth);
  void add_elements(const CPLXMLNode* element, const Source& mosaic, int depth);
  void add_source(const Source& source, int depth);
  void add_raw_band(const CPLXMLNode* band, const std::string& path,
                    const std::string& mosaic_path);
  [[nodiscard]] std::string get_source_name(const std::string& path) const;

  std::string name_;
  std::set<std::string> paths_, visited_;
  std::vector<Source> unchecked_;
};

}  // namespace gridreach::cli::geo
