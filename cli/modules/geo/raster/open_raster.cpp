#include <algorithm>

#include "modules/geo/array/array_reader.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "modules/geo/raster/raster_checks.hpp"
#include "modules/geo/raster/raster_reader.hpp"
#include "modules/geo/stack/animation.hpp"
#include "modules/geo/stack/tiff_stack_reader.hpp"
#include "modules/geo/tiff/tiff_file.hpp"
#include "support/text.hpp"

/// Selects the reader for a file: TIFF pages, animation frames, a multidimensional array, or bands.
namespace gridreach::cli::geo {
namespace {

std::vector<std::string> list_subdatasets(GDALDatasetH dataset) {
  std::vector<std::string> names;
  for (const std::string& item : to_strings(GDALGetMetadata(dataset, "SUBDATASETS"))) {
    const std::size_t equals = item.find('=');
    if (item.substr(0, equals).ends_with("NAME")) names.push_back(item.substr(equals + 1));
  }
  return names;
}

/// If a GeoTIFF's own tags are all its georeferencing, copies them and keeps GDAL from parsing
/// them.
void extract_geo_tags(RasterSource& source, const std::string& name) {
  GDALDatasetH dataset = source.dataset.get();
  const std::string path = GDALGetDescription(dataset);
  // A sidecar file may override the tags.
  if (list_dataset_files(dataset) != std::vector{path}) return;
  // With a vertical CRS, the tags may also scale the values.
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  if (GDALGetRasterScale(band, nullptr) != 1 || GDALGetRasterOffset(band, nullptr) != 0) return;
  source.geo_tags = read_geo_tags(path);
  if (source.geo_tags.empty()) return;
  source.dataset = try_open_raster(path, name, {"GEOREF_SOURCES=NONE"});
  if (!source.dataset) support::fail("{}: cannot read", name);
}

std::unique_ptr<formats::GridReader> open_tiff(RasterSource source, const std::string& name,
                                               formats::ReadOptions options) {
  const std::vector<TiffPage>& pages = source.tiff->get_pages();
  TiffLayout layout = options.layer ? TiffLayout() : read_tiff_layout(*source.tiff);
  std::size_t page = 0;
  if (layout.series.empty() && pages.size() > 1) {
    page = formats::choose_layer(std::vector<std::string>(pages.size()), options, name);
    options.layer.reset();
  }
  if (layout.series.empty())
    layout.series = {{.runs = {{.count = 1, .first_page = static_cast<std::int64_t>(page)}}}};
  const TiffSeries& series = layout.series[0];
  if (layout.series.size() > 1 || count_planes(series, name) > 1 || !layout.files.empty() ||
      pages[page].format.depth > 1 || std::cmp_not_equal(series.runs[0].first_page, page)) {
    if (options.layer) support::fail("{}: is a volume; read one slice with --select z=0", name);
    return read_tiff_stack(std::move(source.input), source.tiff, std::move(layout), options);
  }
  source.page = &pages[page];
  source.series = series;
  source.dataset = open_raster_dataset(source.tiff->get_gdal_name(pages[page]), name);
  if (options.georeference_mode == formats::GeoreferenceMode::passed_through &&
      !options.assigned_crs)
    extract_geo_tags(source, name);
  return read_raster(std::move(source), name, options);
}

}  // namespace

std::unique_ptr<formats::GridReader> GdalGeo::open_raster(const std::string& name,
                                                          const support::InputFile* file,
                                                          const formats::ReadOptions& options) {
  RasterSource source{.input = file != nullptr ? std::make_shared<GdalInput>(*file) : nullptr};
  const std::string path = source.input ? source.input->path() : name;
  source.tiff = TiffInput::open(path, name);
  if (source.tiff) return open_tiff(std::move(source), name, options);
  if (file != nullptr) {
    if (auto reader = read_animation(*file, options)) return reader;
  }
  if (auto reader = read_array_file(source.input, path, name, options)) return reader;

  // GDAL would take any table of three columns for x, y and z.
  if (file != nullptr && GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, StringList{"XYZ"}.get(),
                                              nullptr) != nullptr) {
    return nullptr;
  }
  source.dataset = try_open_raster(path, name);
  if (!source.dataset) return nullptr;
  formats::ReadOptions band_options = options;
  if (GDALGetRasterCount(source.dataset.get()) == 0) {
    const std::vector<std::string> parts = list_subdatasets(source.dataset.get());
    if (parts.empty()) support::fail("{}: has no raster bands", name);
    std::vector<std::string> titles;
    titles.reserve(parts.size());
    for (const std::string& part : parts)
      titles.push_back(part.substr(part.find_last_of(":/") + 1));
    source.dataset = open_raster_dataset(parts[formats::choose_layer(titles, options, name)], name);
    band_options.layer.reset();
  }
  return read_raster(std::move(source), name, band_options);
}

}  // namespace gridreach::cli::geo
