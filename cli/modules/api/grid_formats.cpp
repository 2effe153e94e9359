#include "modules/api/grid_formats.hpp"

#include <algorithm>
#include <filesystem>

#include "formats/grid/ascii_grid.hpp"
#include "formats/grid/npy.hpp"
#include "formats/grid/unsupported_formats.hpp"
#include "formats/notation.hpp"
#include "formats/text/text_grid.hpp"
#include "formats/text/tokenizer.hpp"
#include "modules/api/geo_module.hpp"
#include "modules/api/slice_directory.hpp"
#include "modules/api/volume_module.hpp"
#include "support/network.hpp"

namespace gridreach::cli::api {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::contains(choices, text);
}

bool is_binary(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return false;  // UTF-16
  return bytes.substr(0, 4096).contains('\0');
}

/// The raster formats that are text, and that people save as .txt or send through a pipe.
bool has_raster_header(std::string_view bytes) {
  const std::string start = support::to_lower_case(
      support::trim_whitespace(formats::without_byte_order_mark(bytes.substr(0, 64))));
  const auto headers = {"dsaa", "<vrt", "<?xml"};
  return std::any_of(headers.begin(), headers.end(),
                     [&](const char* header) { return start.starts_with(header); });
}

/// NRRD, a NIfTI header by its first field (its own size), the data file of a NIfTI pair, or a gzip
/// file that may be either.
bool may_be_volume(const support::InputFile& file) {
  using namespace std::string_view_literals;
  const auto starts = {"NRRD000"sv,    "\x5C\1\0\0"sv, "\0\0\1\x5C"sv,
                       "\x1C\2\0\0"sv, "\0\0\2\x1C"sv, "\x1F\x8B"sv};
  return file.name().ends_with(".img") ||
         std::ranges::any_of(starts, [&](auto start) { return file.bytes().starts_with(start); });
}

void reject_layer_option(const formats::ReadOptions& options, const std::string& name) {
  if (options.layer && *options.layer != "1")
    support::fail("{}: has no layers to choose from; omit --layer", name);
}

/// Empty if the file has no .prj, or one that declares an unknown CRS.
std::string find_prj_path(const support::InputFile& file) {
  constexpr std::string_view esri_unknown_crs = "{b286c06b-0879-11d2-aaca-00c04fa33c20}";
  for (const char* extension : {".prj", ".PRJ"}) {
    std::string path = std::filesystem::path(file.name()).replace_extension(extension);
    std::error_code error;
    if (!file.has_path() || !std::filesystem::exists(path, error)) continue;
    const std::string text = support::to_lower_case(support::trim_whitespace(
        formats::without_byte_order_mark(support::InputFile(path).bytes())));
    if (!text.empty() && !text.starts_with(esri_unknown_crs)) return path;
  }
  return "";
}

std::unique_ptr<formats::GridReader> open_ascii_grid(const support::InputFile& file,
                                                     const formats::ReadOptions& options) {
  formats::GridMetadata metadata{.name = file.name()};
  const std::string prj_path = options.assigned_crs ? "" : find_prj_path(file);
  if (!prj_path.empty()) {
    metadata.georeference = get_geo_module().read_prj(prj_path);
    get_geo_module().assign_crs(std::string(metadata.georeference->crs), metadata);
  }
  return formats::read_ascii_grid(file.bytes(), std::move(metadata),
                                  [file] { file.release(file.bytes()); });
}

std::unique_ptr<formats::GridReader> open_by_content(const support::InputFile& file,
                                                     const formats::ReadOptions& options) {
  const std::string_view bytes = file.bytes();
  const std::string extension = support::get_extension(file.name());
  if (bytes.empty()) support::fail("{}: the file is empty", file.name());
  const bool is_npy = bytes.starts_with(formats::npy_magic) || extension == ".npy";
  if (is_npy || formats::looks_like_ascii_grid(bytes)) {
    reject_layer_option(options, file.name());
    return is_npy ? formats::read_npy(file, options) : open_ascii_grid(file, options);
  }
  if (may_be_volume(file)) {
    if (auto reader = get_volume_module().open_volume(file, options)) {
      reject_layer_option(options, file.name());
      return reader;
    }
  }
  const bool is_raster = is_binary(bytes) || has_raster_header(bytes) ||
                         is_one_of(extension, {".tif", ".tiff", ".png", ".jpg", ".hgt", ".vrt"});
  if (is_raster || !is_one_of(extension, {"", ".txt", ".csv", ".tsv", ".in", ".xyz"})) {
    if (auto reader = get_geo_module().open_raster(file.name(), &file, options)) return reader;
    formats::reject_unsupported_format(file);
  }
  if (is_raster) {
    support::fail("{}: is damaged, or is not a text grid, a .npy file or a raster that GDAL reads",
                  file.name());
  }
  reject_layer_option(options, file.name());
  return formats::read_text_grid(bytes, file.name(), options.text);
}

/// Text formats have no axes to choose from, but the options are still validated.
void describe_text_axes(formats::GridMetadata& metadata, const formats::ReadOptions& options) {
  std::vector<formats::FileAxis> axes;
  for (const std::int64_t length : metadata.shape) axes.push_back({.length = length});
  const formats::AxisMapping mapping = formats::map_axes(std::move(axes), options, metadata.name);
  if (std::ssize(mapping.kept) != metadata.shape.size() || !std::ranges::is_sorted(mapping.kept))
    support::fail("{}: a text grid cannot be read in part; omit --select and --batch",
                  metadata.name);
  mapping.describe_axes(metadata);
}

/// Applies the options that are the same for every format.
std::unique_ptr<formats::GridReader> apply_options(std::unique_ptr<formats::GridReader> reader,
                                                   const formats::ReadOptions& options) {
  formats::GridMetadata& metadata = reader->get_mutable_metadata();
  if (metadata.axes.empty()) describe_text_axes(metadata, options);
  const char* flag = "--assign-crs";
  try {
    if (options.assigned_crs) get_geo_module().assign_crs(*options.assigned_crs, metadata);
    if (!options.nodata) return reader;
    flag = "--nodata";
    metadata.is_nodata_overridden = true;
    const std::string_view text = support::trim_whitespace(*options.nodata);
    metadata.nodata = text == "none" ? std::nullopt : formats::parse_value(text, metadata);
  } catch (const std::runtime_error& error) {
    support::fail("{}: {}", flag, error.what());
  }
  return reader;
}

}  // namespace

std::unique_ptr<formats::GridReader> open_grid(const std::string& path,
                                               const formats::ReadOptions& options) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  const bool is_gdal_name = !exists(status) && (path.starts_with("/vsi") || path.contains(':'));
  if (is_directory(status) || is_gdal_name) {
    auto reader = get_geo_module().open_raster(path, nullptr, options);
    if (!reader && is_directory(status)) reader = read_slice_directory(path, options);
    if (reader) return apply_options(std::move(reader), options);
    if (support::is_network_path(path))
      support::fail("{}: cannot be fetched, or is not a raster", path);
  }
  return open_grid(support::InputFile(path), options);
}

std::unique_ptr<formats::GridReader> open_grid(const support::InputFile& file,
                                               const formats::ReadOptions& options) {
  return apply_options(open_by_content(file, options), options);
}

std::vector<std::unique_ptr<formats::GridReader>> open_channels(
    const std::string& path, const formats::ReadOptions& options) {
  std::vector<std::unique_ptr<formats::GridReader>> channels;
  // Standard input can be read only once.
  const auto piped = path == "-" ? std::optional(support::InputFile(path)) : std::nullopt;
  formats::ReadOptions channel_options = options;
  do {
    channel_options.channel = std::ssize(channels);
    channels.push_back(piped ? open_grid(*piped, channel_options)
                             : open_grid(path, channel_options));
  } while (std::ssize(channels) < channels[0]->metadata().file_channel_count);
  return channels;
}

std::unique_ptr<formats::GridWriter> create_grid(support::OutputFile& file,
                                                 const formats::GridMetadata& metadata,
                                                 int threads) {
  const std::string extension = file.extension();
  if (extension == ".txt" || extension == ".csv") return formats::create_text_grid(file, metadata);
  if (metadata.notation == formats::Notation::names) {
    support::fail("{}: holds only numbers, but the cells are text; use .txt or .csv", file.name());
  }
  if (is_one_of(extension, {".nii", ".nii.gz", ".nrrd"}))
    return get_volume_module().create_volume(file, metadata);
  return extension == ".npy" ? formats::create_npy(file, metadata)
                             : get_geo_module().create_tiff(file, metadata, threads);
}

}  // namespace gridreach::cli::api
