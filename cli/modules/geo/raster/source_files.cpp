#include "modules/geo/raster/source_files.hpp"

#include <cpl_vsi.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <ranges>

#include "formats/grid/data_file.hpp"
#include "modules/geo/raster/raster_checks.hpp"
#include "modules/geo/stack/tiff_decoder.hpp"
#include "support/network.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

namespace fs = std::filesystem;
using formats::PlaneWindow;

constexpr PlaneWindow whole_plane{0, INT32_MAX, 0, INT32_MAX};

bool overlaps(const PlaneWindow& a, const PlaneWindow& b) {
  return std::max(a.first_row, b.first_row) <
             std::min(a.first_row + a.row_count, b.first_row + b.row_count) &&
         std::max(a.first_column, b.first_column) <
             std::min(a.first_column + a.column_count, b.first_column + b.column_count);
}

double get_number(const CPLXMLNode* node, const char* path) {
  const double number =
      support::parse_number(CPLGetXMLValue(node, path, "")).value_or(0).to_double();
  return std::isfinite(number) ? std::clamp(number, -0x1p52, 0x1p52) : 0;
}

/// A SrcRect or DstRect element, rounded outward.
PlaneWindow parse_rectangle(const CPLXMLNode* source, const char* name) {
  const CPLXMLNode* node = CPLGetXMLNode(const_cast<CPLXMLNode*>(source), name);
  if (node == nullptr) return whole_plane;
  const double top = get_number(node, "yOff"), left = get_number(node, "xOff");
  const auto to_index = [](double number) { return static_cast<std::int64_t>(number); };
  return {to_index(std::floor(top)),
          to_index(std::ceil(top + get_number(node, "ySize")) - std::floor(top)),
          to_index(std::floor(left)),
          to_index(std::ceil(left + get_number(node, "xSize")) - std::floor(left))};
}

/// The parts that may be a path, in a name such as NETCDF:"a.nc":cover or /vsisubfile/0_9,a.tif.
auto split_dataset_name(std::string_view name) {
  return name | std::views::chunk_by([](char a, char b) {
           constexpr std::string_view separators = ":\",?{}";
           return separators.contains(a) == separators.contains(b);
         }) |
         std::views::transform([](auto part) { return std::string(part.begin(), part.end()); });
}

std::string resolve_relative_name(const std::string& name, const fs::path& directory) {
  if (!name.contains(':') || get_file_size(directory / name) >= 0) return directory / name;
  std::string resolved;
  bool is_found = false;
  for (const std::string& part : split_dataset_name(name)) {
    const bool is_path = !is_found && !resolved.empty() && get_file_size(directory / part) >= 0;
    resolved += is_path ? (directory / part).string() : part;
    is_found = is_found || is_path;
  }
  return resolved;
}

}  // namespace

SourceFiles::SourceFiles(GDALDatasetH dataset, std::string name) : name_(std::move(name)) {
  add_dataset(dataset, {GDALGetDescription(dataset), whole_plane, whole_plane}, 0);
}

std::vector<std::string> SourceFiles::list_paths() const { return {paths_.begin(), paths_.end()}; }

std::string SourceFiles::get_source_name(const std::string& path) const {
  return support::format_text("{}: {}", name_, support::escape_control_codes(path));
}

void SourceFiles::add_dataset(GDALDatasetH dataset, const Source& source, int depth) {
  if (get_driver_name(dataset) != "VRT") {
    const std::vector<std::string> files = list_dataset_files(dataset);
    paths_.insert(files.begin(), files.end());
    if (depth > 0) unchecked_.push_back(source);
    // GDAL opens an external mask with any driver.
    for (const std::string& file : files) {
      if (file != files[0] && support::get_extension(file) == ".msk")
        add_source({file, source.used, source.target}, depth + 1);
    }
    return;
  }
  // GDAL's own serialization has one spelling for everything that its parser accepts.
  const std::vector<std::string> xml = to_strings(GDALGetMetadata(dataset, "xml:VRT"));
  const Owned<CPLXMLNode*, CPLDestroyXMLNode> root(
      CPLParseXMLString(xml.empty() ? "" : xml[0].c_str()));
  if (!root) support::fail("{}: cannot list its sources", get_source_name(source.path));
  paths_.insert(source.path);
  add_elements(root.get(), source, depth);
}

void SourceFiles::add_elements(const CPLXMLNode* element, const Source& mosaic, int depth) {
  for (const CPLXMLNode* child : find_children(element)) {
    const std::string_view tag = child->pszValue;
    if (tag != "SourceFilename" && tag != "SourceDataset") {
      if (tag != "Overview") add_elements(child, mosaic, depth);
      continue;
    }
    std::string path = CPLGetXMLValue(child, "", "");
    if (get_number(child, "relativeToVRT") != 0 && !support::is_network_path(path))
      path = resolve_relative_name(path, fs::path(mosaic.path).parent_path());
    if (support::is_network_path(path) && !support::is_network_allowed()) {
      support::fail("{}: refers to {}; add --allow-network to let it open a connection", name_,
                    support::escape_control_codes(path));
    }
    if (CPLGetXMLValue(element, "subClass", "") == std::string_view("VRTRawRasterBand")) {
      add_raw_band(element, path, mosaic.path);
      continue;
    }
    const PlaneWindow destination = parse_rectangle(element, "DstRect");
    const PlaneWindow target = depth == 0                           ? destination
                               : overlaps(destination, mosaic.used) ? mosaic.target
                                                                    : PlaneWindow();
    add_source({path, parse_rectangle(element, "SrcRect"), target}, depth + 1);
  }
}

void SourceFiles::add_raw_band(const CPLXMLNode* band, const std::string& path,
                               const std::string& mosaic_path) {
  if (get_file_size(mosaic_path) < 0 || mosaic_path.starts_with("/vsimem/"))
    support::fail("{}: a VRT with a raw band must be a file beside its data", name_);
  formats::check_raw_data_path(path, mosaic_path, name_);
  paths_.insert(path);
  const Dataset mosaic = open_raster_dataset(mosaic_path, name_);
  const double line_step = std::max(get_number(band, "LineOffset"), 0.0);
  const double pixel_step = std::max(get_number(band, "PixelOffset"), 0.0);
  const GDALDataType type = GDALGetDataTypeByName(CPLGetXMLValue(band, "dataType", "Byte"));
  check_file_size(path,
                  get_number(band, "ImageOffset") + GDALGetDataTypeSizeBytes(type) +
                      line_step * (GDALGetRasterYSize(mosaic.get()) - 1) +
                      pixel_step * (GDALGetRasterXSize(mosaic.get()) - 1),
                  get_source_name(path));
}

void SourceFiles::add_source(const Source& source, int depth) {
  constexpr int max_depth = 32;
  if (depth > max_depth) support::fail("{}: its mosaics form a cycle or nest too deeply", name_);
  // Each band of a mosaic lists the same sources again.
  const auto format_window = [](const PlaneWindow& window) {
    return support::format_text("{} {} {} {} ", window.first_row, window.row_count,
                                window.first_column, window.column_count);
  };
  if (support::is_network_path(source.path) ||
      !visited_.insert(format_window(source.used) + format_window(source.target) + source.path)
           .second) {
    return;
  }
  paths_.insert(source.path);
  paths_.insert_range(split_dataset_name(source.path) | std::views::filter([](const auto& part) {
                        return has_image_extension(part);
                      }));
  if (has_image_extension(source.path)) {
    unchecked_.push_back(source);
  } else {
    add_dataset(open_raster_dataset(source.path, get_source_name(source.path)).get(), source,
                depth);
  }
}

double SourceFiles::estimate_bytes() const {
  std::set<std::pair<std::int64_t, std::string>, std::greater<>> by_size;
  for (const Source& source : unchecked_) by_size.emplace(get_file_size(source.path), source.path);
  constexpr int max_open_sources = 100;  // The default of GDAL_MAX_DATASET_POOL_SIZE.
  const ErrorTrap ignored(name_);        // `check_window` reports the sources that are read.
  double total = 0;
  for (const auto& [size, path] : by_size | std::views::take(max_open_sources)) {
    const Dataset dataset(GDALOpen(path.c_str(), GA_ReadOnly));
    if (!dataset) continue;
    total += estimate_decoder_bytes(dataset.get());
    if (get_driver_name(dataset.get()) != "GTiff") continue;
    // libtiff holds a block as stored, which GDAL's block size hides for a single strip.
    const std::string block_size =
        get_metadata_item(GDALGetRasterBand(dataset.get(), 1), "BLOCK_SIZE_0_0", "TIFF");
    total += std::min(support::parse_number(block_size).value_or(0).to_double(),
                      static_cast<double>(std::max<std::int64_t>(size, 0)));
  }
  return total;
}

void SourceFiles::check_window(const PlaneWindow& window) {
  const auto needed = std::ranges::partition(
      unchecked_, [&](const Source& source) { return !overlaps(source.target, window); });
  for (const Source& source : needed) {
    const std::string name = get_source_name(source.path);
    const Dataset dataset = open_raster_dataset(source.path, name);
    check_data_files(dataset.get(), name);
    const std::vector<std::string> files = list_dataset_files(dataset.get());
    // A source may have an external mask.
    if (files.size() > 1) SourceFiles(dataset.get(), name).check_window(source.used);
    if (get_driver_name(dataset.get()) != "GTiff" || files.empty()) continue;
    if (const auto tiff = TiffInput::open(files[0], name))
      verify_deflate_blocks(*tiff, tiff->get_pages()[0], source.used);
  }
  unchecked_.erase(needed.begin(), needed.end());
}

}  // namespace gridreach::cli::geo
