#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gridreach/value.hpp"
#include "modules/geo/gdal_support.hpp"

/// Wrappers of GDAL's multidimensional API, which reads netCDF, Zarr and HDF5.
namespace gridreach::cli::geo {

class GdalArray;

struct ArrayDimension {
  std::string name;
  /// GDAL's type, such as "HORIZONTAL_X" or "TEMPORAL", or empty.
  std::string type;
  std::int64_t length = 0;
  /// Null if there is no coordinate variable.
  std::shared_ptr<const GdalArray> coordinates;
};

class GdalArray {
 public:
  explicit GdalArray(GDALMDArrayH handle) : handle_(handle, GDALMDArrayRelease) {}

  [[nodiscard]] GDALMDArrayH get_handle() const { return handle_.get(); }
  /// Within the file, without a leading slash.
  [[nodiscard]] std::string get_path() const;
  /// GDT_Unknown unless it is numeric.
  [[nodiscard]] GDALDataType get_type() const;
  [[nodiscard]] std::vector<ArrayDimension> list_dimensions() const;
  /// 0 on each axis if the array is not chunked.
  [[nodiscard]] std::vector<std::int64_t> get_chunk_shape() const;
  [[nodiscard]] std::optional<Value> get_nodata() const;

  /// Empty if the attribute is absent.
  [[nodiscard]] std::string read_text_attribute(const char* name) const;
  [[nodiscard]] std::vector<double> read_number_attribute(const char* name) const;
  [[nodiscard]] bool has_float_attribute(const char* name) const;

  /// `strides` are in cells of `output`; empty for row-major order.
  [[nodiscard]] bool read(const std::vector<GUInt64>& start, const std::vector<std::size_t>& count,
                          const std::vector<GPtrDiff_t>& strides, GDALDataType type,
                          void* output) const;

 private:
  std::shared_ptr<GDALMDArrayHS> handle_;
};

class ArrayFile {
 public:
  /// `name` is for messages.
  ArrayFile(const std::string& path, const std::string& name);

  [[nodiscard]] GDALDatasetH get_dataset() const { return dataset_.get(); }
  /// In all groups, without netCDF's bounds and auxiliary coordinates.
  [[nodiscard]] std::vector<GdalArray> list_arrays() const;
  [[nodiscard]] std::optional<GdalArray> find_array(const std::string& path) const;
  /// Empty if the group or the attribute is absent. The root's path is empty.
  [[nodiscard]] std::vector<std::string> read_group_attribute(const std::string& path,
                                                              const char* name) const;

 private:
  Dataset dataset_;
  Owned<GDALGroupH, GDALGroupRelease> root_;
};

/// The memory that HDF5 or the Zarr driver takes to decode and cache chunks.
double estimate_chunk_cache_bytes(double chunk_bytes, double array_bytes);

}  // namespace gridreach::cli::geo
