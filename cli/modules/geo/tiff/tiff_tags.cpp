#include "modules/geo/tiff/tiff_tags.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>

#include "formats/notation.hpp"
#include "modules/geo/crs.hpp"
#include "modules/geo/tiff/tiff_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

StringList list_creation_options(const formats::GridMetadata& metadata) {
  const BlockLayout layout = choose_block_layout(metadata);
  StringList options{"COMPRESS=DEFLATE", "INTERLEAVE=BAND", "SPARSE_OK=YES",
                     support::format_text("BLOCKYSIZE={}", layout.height)};
  if (layout.is_tiled) {
    options.add("TILED=YES");
    options.add(support::format_text("BLOCKXSIZE={}", layout.width));
  }
  // The compression ratio is not known yet, so the uncompressed size decides.
  constexpr double classic_limit = 3.9e9;
  const auto bytes = static_cast<double>(cell_count(metadata.shape) * metadata.cell_bytes());
  options.add(bytes > classic_limit ? "BIGTIFF=YES" : "BIGTIFF=NO");
  if (formats::channel_count(metadata.notation) > 1) options.add("PHOTOMETRIC=RGB");
  if (metadata.notation == formats::Notation::rgba) options.add("ALPHA=YES");
  if (metadata.dtype == DType::int8 && to_gdal_type(metadata.dtype) == GDT_Byte)
    options.add("PIXELTYPE=SIGNEDBYTE");
  return options;
}

void set_nodata(GDALRasterBandH band, const Value& nodata, const formats::GridMetadata& metadata) {
  if (formats::channel_count(metadata.notation) > 1) {
    // TIFF has one value for all bands, so only a gray can be nodata.
    const std::uint64_t levels = std::uint64_t{1} << 8 * size_of(get_sample_type(metadata));
    GDALSetRasterNoDataValue(band,
                             static_cast<double>(nodata.as<std::uint64_t>().value_or(0) % levels));
  } else if (metadata.dtype == DType::int64) {
    GDALSetRasterNoDataValueAsInt64(band, nodata.as<std::int64_t>().value_or(0));
  } else if (metadata.dtype == DType::uint64) {
    GDALSetRasterNoDataValueAsUInt64(band, nodata.as<std::uint64_t>().value_or(0));
  } else {
    GDALSetRasterNoDataValue(band, nodata.to_double());
  }
}

void set_value_metadata(GDALRasterBandH band, const formats::GridMetadata& metadata) {
  if (metadata.nodata) set_nodata(band, *metadata.nodata, metadata);
  if (metadata.scale != 1) GDALSetRasterScale(band, metadata.scale);
  if (metadata.offset != 0) GDALSetRasterOffset(band, metadata.offset);
  if (!metadata.unit.empty()) GDALSetRasterUnitType(band, metadata.unit.c_str());
  if (metadata.color_table.empty() ||
      (metadata.dtype != DType::uint8 && metadata.dtype != DType::uint16))
    return;
  const Owned<GDALColorTableH, GDALDestroyColorTable> table(GDALCreateColorTable(GPI_RGB));
  for (int index = 0; const auto& [red, green, blue, alpha] : metadata.color_table) {
    const GDALColorEntry entry{red, green, blue, alpha};
    GDALSetColorEntry(table.get(), index++, &entry);
  }
  GDALSetRasterColorTable(band, table.get());
}

/// Neither has a TIFF tag, so GDAL stores them in the .aux.xml.
void set_class_metadata(GDALRasterBandH band, const formats::GridMetadata& metadata) {
  if (!metadata.class_names.empty()) {
    StringList names;
    for (const std::string& name : metadata.class_names) names.add(name);
    GDALSetRasterCategoryNames(band, names.get());
  }
  if (!metadata.attribute_table) return;
  const auto& [columns, is_thematic, linear_binning] = *metadata.attribute_table;
  const Owned<GDALRasterAttributeTableH, GDALDestroyRasterAttributeTable> table(
      GDALCreateRasterAttributeTable());
  GDALRATSetTableType(table.get(), is_thematic ? GRTT_THEMATIC : GRTT_ATHEMATIC);
  if (linear_binning)
    GDALRATSetLinearBinning(table.get(), (*linear_binning)[0], (*linear_binning)[1]);
  for (int index = 0; const formats::AttributeTable::Column& column : columns) {
    if (column.usage == GFU_PixelCount) continue;  // The job has changed the counts.
    GDALRATCreateColumn(table.get(), column.name.c_str(),
                        static_cast<GDALRATFieldType>(column.type),
                        static_cast<GDALRATFieldUsage>(column.usage));
    for (int row = 0; const std::string& value : column.values) {
      GDALRATSetValueAsString(table.get(), row++, index, value.c_str());
    }
    ++index;
  }
  GDALSetDefaultRAT(band, table.get());
}

void set_georeference(GDALDatasetH page, const formats::GridMetadata& metadata) {
  if (metadata.georeference) {
    std::array<double, 6> transform = metadata.georeference->transform;
    GDALSetGeoTransform(page, transform.data());
    if (const Crs crs = parse_crs(metadata.georeference->crs)) GDALSetSpatialRef(page, crs.get());
  } else if (!metadata.ground_control_points.empty()) {
    std::string no_text;
    std::vector<GDAL_GCP> points;
    points.reserve(metadata.ground_control_points.size());
    for (const auto& [position, point, height] : metadata.ground_control_points) {
      points.push_back({no_text.data(), no_text.data(), position.column, position.row, point.x,
                        point.y, height});
    }
    GDALSetGCPs2(page, static_cast<int>(points.size()), points.data(),
                 parse_crs(metadata.ground_control_crs).get());
  }
}

/// Describes the pages' axes and the voxel size as ImageJ does, which most imaging tools read.
void set_imagej_metadata(GDALDatasetH page, const formats::GridMetadata& metadata) {
  const int page_axis_count = metadata.shape.size() - 2;
  const std::vector<double>& sizes = metadata.voxel_size;
  if (page_axis_count == 0 && sizes.empty()) return;
  std::int64_t page_count = 1;
  std::string axes;
  for (int axis = 0; axis < page_axis_count; ++axis) {
    const bool is_batch = axis == 0 && metadata.has_batch_axis();
    // ImageJ's channels vary faster than its slices, so only its frames can hold volumes.
    const bool is_channel =
        is_batch && page_axis_count == 1 && metadata.axes[0].kind == formats::AxisKind::channel;
    axes += support::format_text("{}={}\n",
                                 is_channel ? "channels"
                                 : is_batch ? "frames"
                                            : "slices",
                                 metadata.shape[axis]);
    if (!is_batch && !sizes.empty()) axes += support::format_text("spacing={}\n", sizes[axis]);
    page_count *= metadata.shape[axis];
  }
  std::string description = support::format_text("ImageJ=1.11a\nimages={}\n{}", page_count, axes);
  if (metadata.has_batch_axis()) description += "hyperstack=true\n";
  const auto set_tag = [&](const char* name, const std::string& value) {
    GDALSetMetadataItem(page, name, value.c_str(), nullptr);
  };
  if (!sizes.empty()) {
    // ImageJ ignores the sizes if there is no unit.
    description += support::format_text(
        "unit={}\n",
        metadata.voxel_unit.empty() ? "unit" : support::escape_control_codes(metadata.voxel_unit));
    set_tag("TIFFTAG_YRESOLUTION", support::format_text("{}", 1 / sizes[page_axis_count]));
    set_tag("TIFFTAG_XRESOLUTION", support::format_text("{}", 1 / sizes[page_axis_count + 1]));
    set_tag("TIFFTAG_RESOLUTIONUNIT", support::format_text("{}", RESUNIT_NONE));
  }
  set_tag("TIFFTAG_IMAGEDESCRIPTION", description);
}

}  // namespace

BlockLayout choose_block_layout(const formats::GridMetadata& metadata) {
  constexpr std::int64_t side = formats::tiff_tile_size;
  if (metadata.georeference || !metadata.geo_tags.empty() ||
      !metadata.ground_control_points.empty()) {
    return {.is_tiled = true, .height = side, .width = side};
  }
  const std::int64_t width = metadata.shape[metadata.shape.size() - 1];
  const auto height =
      static_cast<std::uint64_t>(std::clamp<std::int64_t>(side * side / width, 1, side));
  return {.is_tiled = false,
          .height = static_cast<std::int64_t>(std::bit_floor(height)),
          .width = width};
}

DType get_sample_type(const formats::GridMetadata& metadata) {
  if (formats::channel_count(metadata.notation) == 1) return metadata.dtype;
  return metadata.dtype == DType::uint64 ? DType::uint16 : DType::uint8;
}

bool has_mask_image(const formats::GridMetadata& metadata) {
  return metadata.masked && metadata.notation != formats::Notation::rgba;
}

void write_tags(support::OutputFile& file, const formats::GridMetadata& metadata) {
  const ErrorTrap trap(file.name() + ": cannot write");
  const MemoryFile tags(".tif");
  const int axes = metadata.shape.size();
  Dataset page(GDALCreate(
      GDALGetDriverByName("GTiff"), tags.path().c_str(), static_cast<int>(metadata.shape[axes - 1]),
      static_cast<int>(metadata.shape[axes - 2]), formats::channel_count(metadata.notation),
      to_gdal_type(get_sample_type(metadata)), list_creation_options(metadata).get()));
  trap.check(page != nullptr);
  set_georeference(page.get(), metadata);
  set_imagej_metadata(page.get(), metadata);
  if (metadata.is_label_grid) GDALSetMetadataItem(page.get(), "GRIDREACH_LABELS", "1", nullptr);
  set_class_metadata(GDALGetRasterBand(page.get(), 1), metadata);
  set_value_metadata(GDALGetRasterBand(page.get(), 1), metadata);
  if (has_mask_image(metadata)) GDALCreateDatasetMaskBand(page.get(), GMF_PER_DATASET);
  page.reset();
  trap.check();
  file.write(tags.bytes());
  if (!metadata.geo_tags.empty()) add_geo_tags(file, metadata.geo_tags);
  // GDAL stores there whatever has no tag, such as a CRS with a rotated pole.
  file.set_sidecar(file.name() + ".aux.xml", tags.bytes(".aux.xml"));
  for (const char* suffix : {".ovr", ".msk", ".vat.dbf", ".vat.cpg", "w"}) {
    file.set_sidecar(file.name() + suffix);
  }
  for (const char* extension : {".tfw", ".TFW"}) {
    file.set_sidecar(std::filesystem::path(file.name()).replace_extension(extension));
  }
}

}  // namespace gridreach::cli::geo
