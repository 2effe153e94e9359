#include "modules/geo/raster/raster_checks.hpp"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>

#include "formats/grid/data_file.hpp"
#include "modules/geo/array/gdal_array.hpp"
#include "modules/geo/array/netcdf_length.hpp"
#include "modules/geo/byte_cursor.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

double parse_double(std::string_view text) {
  return support::parse_number(support::trim_whitespace(text)).value_or(0).to_double();
}

/// Padded with zeros past the end of the file.
std::string read_file_part(const std::string& path, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  const Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(path.c_str(), "rb"));
  if (file && VSIFSeekL(file.get(), offset, SEEK_SET) == 0)
    VSIFReadL(bytes.data(), 1, size, file.get());
  return bytes;
}

double decode_big_endian(const std::string& bytes) {
  return static_cast<double>(ByteCursor{bytes, ""}.take_big_endian(std::ssize(bytes)));
}

double get_cell_data_bytes(GDALDatasetH dataset) {
  const int band_count = GDALGetRasterCount(dataset);
  if (band_count == 0) return 0;
  const double size =
      GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
  return size * GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset) * band_count;
}

/// 0 for a format whose driver reports a short file itself.
double get_declared_size(GDALDatasetH dataset, const std::string& path) {
  const std::string_view driver = get_driver_name(dataset);
  if (driver == "ENVI" &&
      parse_double(get_metadata_item(dataset, "file_compression", "ENVI")) == 0) {
    return get_cell_data_bytes(dataset) +
           parse_double(get_metadata_item(dataset, "header_offset", "ENVI"));
  }
  if (driver == "GPKG") {  // SQLite's page size and page count.
    const std::string header = read_file_part(path, 0, 32);
    return decode_big_endian(header.substr(16, 2)) * decode_big_endian(header.substr(28, 4));
  }
  if (driver == "PCRaster") return 256 + get_cell_data_bytes(dataset);
  // The header has the file's size in blocks of 512 bytes.
  if (driver == "PCIDSK") return 512 * parse_double(read_file_part(path, 16, 16));
  return 0;
}

/// Whether libjpeg must hold the coefficients of the whole image: for a progressive frame (SOF2,
/// SOF10), or a first scan with only some of the components.
bool has_multiple_scans(const std::string& path, int component_count) {
  for (std::uint64_t offset = 2;;) {
    const std::string segment = read_file_part(path, offset, 5);
    if (segment[0] != '\xFF' || segment[1] == '\xC2' || segment[1] == '\xCA') return true;
    if (segment[1] == '\xDA') return segment[4] < component_count;
    offset += 2 + static_cast<std::uint64_t>(decode_big_endian(segment.substr(2, 2)));
  }
}

}  // namespace

bool has_image_extension(const std::string& path) {
  constexpr std::array extensions{".tif", ".tiff", ".png", ".apng", ".jpg",  ".jpeg",
                                  ".gif", ".webp", ".bmp", ".jp2",  ".avif", ".heic",
                                  ".jxl", ".pgm",  ".ppm", ".pdf",  ".svg",  ".img",
                                  ".hgt", ".asc",  ".nc",  ".gpkg", ".h5"};
  return !path.starts_with("vrt://") &&
         std::ranges::contains(extensions, support::get_extension(path));
}

Dataset try_open_raster(const std::string& path, const std::string& name,
                        const StringList& open_options) {
  const ErrorTrap trap(name + ": cannot read");
  if (has_image_extension(path) &&
      GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, StringList{"VRT"}.get(), nullptr) !=
          nullptr) {
    support::fail(
        "{}: is named as an image, but is a VRT mosaic that refers to other files; if "
        "that is intended, rename it to .vrt",
        name);
  }
  Dataset dataset(GDALOpenEx(path.c_str(), GDAL_OF_RASTER | GDAL_OF_READONLY, nullptr,
                             open_options.get(), nullptr));
  trap.check_intact();
  return dataset;
}

Dataset open_raster_dataset(const std::string& path, const std::string& name) {
  Dataset dataset = try_open_raster(path, name);
  if (!dataset) support::fail("{}: is missing or damaged, or is not a raster", name);
  return dataset;
}

void check_file_size(const std::string& path, double size, const std::string& name) {
  if (const std::int64_t actual = get_file_size(path); actual >= 0)
    formats::check_size(name, actual, size);
}

void check_data_files(GDALDatasetH dataset, const std::string& name) {
  const std::string_view driver = get_driver_name(dataset);
  const std::vector<std::string> files = list_dataset_files(dataset);
  if (files.empty()) return;
  if (driver == "netCDF") check_netcdf_length(files[0], name);
  constexpr std::array header_drivers{"ERS", "ISIS2", "ISIS3", "MRF", "NDF", "PDS", "PDS4"};
  for (const std::string& file : files) {
    if (std::ranges::contains(header_drivers, driver))
      formats::check_same_directory(file, files[0], name);
  }
  if (const double size = get_declared_size(dataset, files[0]); size > 0)
    check_file_size(files[0], size, name);
}

double estimate_decoder_bytes(GDALDatasetH dataset) {
  const std::string_view driver = get_driver_name(dataset);
  const std::string path = GDALGetDescription(dataset);
  const double image_bytes = get_cell_data_bytes(dataset);
  if (driver == "JPEG")
    return has_multiple_scans(path, GDALGetRasterCount(dataset)) ? 2 * image_bytes : 0;
  constexpr std::size_t png_interlace_offset = 28;
  constexpr double png_interlace_buffer = 1e8;
  if (driver == "PNG" && read_file_part(path, png_interlace_offset, 1)[0] != 0)
    return std::min(image_bytes, png_interlace_buffer);
  // These decode the whole image at once.
  if (driver == "GIF" || driver == "XPM") return image_bytes;
  if (driver == "WEBP" || driver == "GRIB" || driver == "HEIF" || driver == "AVIF" ||
      driver == "JPEGXL") {
    return 3 * image_bytes;
  }
  if (GDALGetRasterCount(dataset) == 0) return 0;
  int block_width = 0, block_height = 0;
  GDALGetBlockSize(GDALGetRasterBand(dataset, 1), &block_width, &block_height);
  const double block_bytes = image_bytes / GDALGetRasterXSize(dataset) /
                             GDALGetRasterYSize(dataset) * block_width * block_height;
  if (driver == "netCDF" || driver == "HDF5Image")
    return estimate_chunk_cache_bytes(block_bytes, image_bytes);
  // OpenJPEG decodes to 32-bit samples.
  return driver == "JP2OpenJPEG" ? 10 * block_bytes : block_bytes;
}

}  // namespace gridreach::cli::geo
