#include "modules/geo/raster/raster_reader.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <numeric>

#include "modules/geo/raster/raster_checks.hpp"
#include "modules/geo/raster/raster_metadata.hpp"
#include "modules/geo/raster/source_files.hpp"
#include "modules/geo/stack/tiff_decoder.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

using formats::PlaneWindow;

/// GDAL has one block cache, whose limit is the sum of what the open readers need.
std::atomic<std::int64_t> total_cache_bytes = 0;

/// Bands are indexed from 0 here.
class RasterReader : public formats::PlaneReader {
 public:
  RasterReader(RasterSource source, const std::string& name, const formats::ReadOptions& options)
      : source_(std::move(source)), sources_(get_dataset(), name) {
    const ErrorTrap trap(name + ": cannot read");
    metadata_ = {.name = name, .voxel_unit = source_.series.unit, .decodes = true};
    check_data_files(get_dataset(), name);
    choose_bands(options);
    describe_values(options);
    describe_dataset(get_dataset(), metadata_);
    metadata_.geo_tags = source_.geo_tags;
    metadata_.files = sources_.list_paths();
    mapping_.describe_axes(metadata_);
    plan_decoding();
    trap.check_intact();
    GDALSetCacheMax64(total_cache_bytes += cache_bytes_);
  }

  ~RasterReader() override { total_cache_bytes -= cache_bytes_; }

 private:
  [[nodiscard]] GDALDatasetH get_dataset() const { return source_.dataset.get(); }
  [[nodiscard]] GDALRasterBandH get_band(std::int64_t index) const {
    return GDALGetRasterBand(get_dataset(), static_cast<int>(index) + 1);
  }

  void choose_bands(const formats::ReadOptions& options) {
    const int count = GDALGetRasterCount(get_dataset());
    if (count == 0) support::fail("{}: has no raster bands", metadata_.name);
    const auto has_role = [&](int band, GDALColorInterp role) {
      return GDALGetRasterColorInterpretation(get_band(band)) == role;
    };
    const bool has_alpha = count > 1 && has_role(count - 1, GCI_AlphaBand);
    const GDALDataType type = GDALGetRasterDataType(get_band(0));
    const bool is_rgb = count == (has_alpha ? 4 : 3) && has_role(0, GCI_RedBand) &&
                        has_role(2, GCI_BlueBand) && (type == GDT_Byte || type == GDT_UInt16);
    std::vector axes{source_.series.row_axis, source_.series.column_axis};
    axes[0].length = GDALGetRasterYSize(get_dataset());
    axes[1].length = GDALGetRasterXSize(get_dataset());
    formats::FileAxis band_axis = source_.series.sample_axis;
    const bool is_axis =
        formats::addresses_samples(options, axes) || band_axis.kind != formats::AxisKind::channel;
    SampleUse use;
    if (!options.layer) use = choose_sample_use(count, has_alpha, is_rgb, is_axis, options);
    if (options.layer || (!is_axis && use.axis_length > 1)) {
      std::vector<std::string> titles;
      titles.reserve(options.layer ? count : use.axis_length);
      for (int band = 0; band < (options.layer ? count : use.axis_length); ++band)
        titles.emplace_back(GDALGetDescription(get_band(band)));
      first_band_ = static_cast<int>(formats::choose_layer(
          titles, options, metadata_.name,
          ". The bands are also the axis c: see --select c=0, --batch c and --axes ZYX"));
    }
    band_axis.length = use.axis_length;
    if (band_axis.length > 1 || is_axis) axes.insert(axes.begin(), band_axis);
    mapping_ = formats::map_axes(std::move(axes), options, metadata_.name);
    packed_bands_ = use.packed;
    for (const std::int64_t plane : list_grid_planes())
      grid_bands_.push_back(get_band(first_band_ + plane));
    // GDAL's own mask ignores an alpha band beside a nodata value or another mask.
    if (has_alpha && grid_bands_.back() != get_band(count - 1)) alpha_band_ = get_band(count - 1);
  }

  void describe_values(const formats::ReadOptions& options) {
    const DType dtype = metadata_.dtype = get_band_dtype(grid_bands_[0], metadata_.name);
    sample_type_ = to_gdal_type(dtype);
    describe_band(grid_bands_[0], metadata_);
    const auto has_other_nodata = [&](GDALRasterBandH band) {
      const auto normalize = [](const std::optional<Value>& value) {
        return value && std::isnan(value->to_double()) ? std::nullopt : value;
      };
      return normalize(get_nodata(band, dtype)) != normalize(metadata_.nodata);
    };
    for (GDALRasterBandH band : grid_bands_) {
      if (get_band_dtype(band, metadata_.name) != dtype ||
          GDALGetRasterScale(band, nullptr) != metadata_.scale ||
          GDALGetRasterOffset(band, nullptr) != metadata_.offset) {
        support::fail("{}: its bands differ in type, scale or offset; read one with --layer",
                      metadata_.name);
      }
    }
    const bool has_mixed_nodata = std::ranges::any_of(grid_bands_, has_other_nodata);
    if (has_mixed_nodata) metadata_.nodata.reset();
    if (!packed_bands_.empty()) describe_color();
    if (get_driver_name(get_dataset()) == "PNG") {
      // GDAL makes a transparent palette entry the nodata value only if there is just one.
      for (std::uint64_t index = 0; const auto& color : metadata_.color_table) {
        if (color[3] == 0 && !metadata_.nodata) missing_values_.push_back(index);
        ++index;
      }
    }
    if (options.nodata) missing_values_.clear();
    uses_nodata_masks_ = !options.nodata && packed_bands_.empty() &&
                         (has_mixed_nodata || GDALGetMaskFlags(grid_bands_[0]) != GMF_NODATA);
    metadata_.masked = alpha_band_ != nullptr || !missing_values_.empty() ||
                       std::ranges::any_of(grid_bands_, [&](GDALRasterBandH band) {
                         return find_mask_band(band) != nullptr;
                       });
  }

  /// A color is missing if each channel is its band's nodata value. Outputs can store only a gray
  /// as their nodata value, so any other color becomes a mask.
  void describe_color() {
    const DType channel = metadata_.dtype;
    describe_packed_color(static_cast<int>(packed_bands_.size()), metadata_);
    std::uint64_t color = 0;
    for (const int band : packed_bands_) {
      const std::optional<Value> nodata = get_nodata(get_band(band), channel);
      const auto level = nodata ? nodata->as<std::uint16_t>() : std::nullopt;
      if (!level) return metadata_.nodata.reset();
      color = color << 8 * size_of(channel) | *level;
    }
    if (metadata_.nodata == Value(color)) return;
    metadata_.nodata.reset();
    missing_values_ = {color};
  }

  /// Null if the alpha band and the nodata value cover all missing cells.
  [[nodiscard]] GDALRasterBandH find_mask_band(GDALRasterBandH band) const {
    const int flags = GDALGetMaskFlags(band);
    const int ignored = GMF_ALL_VALID | GMF_ALPHA | (uses_nodata_masks_ ? 0 : GMF_NODATA);
    return (flags & ignored) != 0 ? nullptr : GDALGetMaskBand(band);
  }

  void plan_decoding() {
    int block_width = 0;
    GDALGetBlockSize(grid_bands_[0], &block_width, &block_height_);
    // The cache holds one row of blocks, so that a slab may end within it. A mosaic does not report
    // the block size of its sources.
    constexpr double mosaic_block_height = 512, spare_bytes = 1 << 21;
    const double block_row_cells =
        (1.0 * GDALGetRasterXSize(get_dataset()) + block_width) *
        (get_driver_name(get_dataset()) == "VRT" ? mosaic_block_height : block_height_);
    double cell_bytes = GDALGetDataTypeSizeBytes(sample_type_) * GDALGetRasterCount(get_dataset());
    double decoder_bytes = estimate_decoder_bytes(get_dataset());
    if (source_.tiff) {
      const TiffFormat& format = source_.page->format;
      if (format.is_deflate() && format.photometric <= PHOTOMETRIC_PALETTE && format.depth == 1 &&
          TiffDecoder::supports(format) &&
          format.sample_count == GDALGetRasterCount(get_dataset()) &&
          size_of(format.get_dtype().value_or(DType::uint8)) ==
              GDALGetDataTypeSizeBytes(sample_type_)) {
        decoder_ = std::make_unique<TiffDecoder>();
        decoder_->set_fill_value(get_nodata(grid_bands_[0], metadata_.dtype));
        decoder_->select_page(source_.tiff, *source_.page);
        block_height_ = static_cast<int>(TiffDecoder::get_row_group_height(format));
      }
      if (decoder_ && !metadata_.masked) {
        cell_bytes = decoder_bytes = 0;
      } else if (format.is_compressed()) {
        decoder_bytes += static_cast<double>(source_.tiff->get_max_block_size());
      }
      if (decoder_) {
        decoder_bytes += TiffDecoder::estimate_bytes(
            *source_.tiff, format, std::max(static_cast<int>(packed_bands_.size()), 1));
      }
    }
    const auto to_bytes = [](double bytes) {
      return static_cast<std::int64_t>(std::min(bytes, 0x1p60));
    };
    cache_bytes_ =
        to_bytes(1.1 * block_row_cells * (cell_bytes + (metadata_.masked ? 1 : 0)) + spare_bytes);
    metadata_.reader_bytes = cache_bytes_ + to_bytes(decoder_bytes + sources_.estimate_bytes());
    if (mapping_.kept[0] == mapping_.axes.size() - 2) metadata_.block_slices = block_height_;
  }

  /// Verifies the Deflate blocks that GDAL decodes, once.
  void verify_tiff() {
    if (!source_.tiff || std::exchange(is_tiff_verified_, true)) return;
    const PlaneWindow all{0, INT32_MAX, 0, INT32_MAX};
    if (!decoder_) verify_deflate_blocks(*source_.tiff, *source_.page, all);
    if (source_.page->mask) verify_deflate_blocks(*source_.tiff, *source_.page->mask, all);
  }

  void read_plane(std::int64_t plane, const PlaneWindow& window, char* cells,
                  std::uint8_t* mask) override {
    verify_tiff();
    sources_.check_window(window);
    const ErrorTrap trap(metadata_.name + ": is damaged or truncated");
    const std::vector<int> bands =
        packed_bands_.empty() ? std::vector{first_band_ + static_cast<int>(plane)} : packed_bands_;
    // In pieces, so that damage ends the work before all the memory has been touched.
    const std::int64_t piece_rows =
        block_height_ * std::max<std::int64_t>(1, (1 << 18) / window.column_count / block_height_);
    const std::int64_t end_row = window.first_row + window.row_count;
    for (PlaneWindow piece = window; piece.first_row < end_row;
         piece.first_row += piece.row_count) {
      piece.row_count =
          std::min(end_row - piece.first_row, piece_rows - piece.first_row % piece_rows);
      const std::int64_t start = (piece.first_row - window.first_row) * window.column_count;
      char* piece_cells = cells + start * size_of(metadata_.dtype);
      trap.check_intact(read_cells(bands, piece, piece_cells));
      if (mask != nullptr) trap.check_intact(read_mask(bands[0], piece, piece_cells, mask + start));
    }
  }

  bool read_cells(const std::vector<int>& bands, const PlaneWindow& window, char* cells) {
    const std::int64_t cell_bytes = size_of(metadata_.dtype);
    const int sample_bytes = GDALGetDataTypeSizeBytes(sample_type_);
    const auto rows = static_cast<int>(window.row_count);
    const auto columns = static_cast<int>(window.column_count);
    if (metadata_.notation == formats::Notation::rgb)
      std::memset(cells, 0, static_cast<std::size_t>(cell_bytes * rows * columns));
    if (decoder_) {
      decoder_->read(0, window, make_packed_targets(bands, cells, sample_bytes, cell_bytes));
      return true;
    }
    std::vector<int> numbers(bands.rbegin(), bands.rend());  // Red is the most significant.
    for (int& number : numbers) ++number;
    return GDALDatasetRasterIOEx(get_dataset(), GF_Read, static_cast<int>(window.first_column),
                                 static_cast<int>(window.first_row), columns, rows, cells, columns,
                                 rows, sample_type_, static_cast<int>(numbers.size()),
                                 numbers.data(), cell_bytes, cell_bytes * columns, sample_bytes,
                                 nullptr) == CE_None;
  }

  bool read_mask(int band, const PlaneWindow& window, const char* cells, std::uint8_t* mask) {
    const auto rows = static_cast<int>(window.row_count);
    const auto columns = static_cast<int>(window.column_count);
    const auto count = static_cast<std::size_t>(window.row_count * window.column_count);
    std::memset(mask, 0, count);
    for (GDALRasterBandH source : {alpha_band_, find_mask_band(get_band(band))}) {
      if (source == nullptr) continue;
      opacity_.resize(count);
      if (GDALRasterIO(source, GF_Read, static_cast<int>(window.first_column),
                       static_cast<int>(window.first_row), columns, rows, opacity_.data(), columns,
                       rows, GDT_Float32, 0, 0) != CE_None) {
        return false;
      }
      const float* opacity = opacity_.data();
      for (std::size_t i = 0; i < count; ++i) mask[i] |= opacity[i] > 0 ? 0 : 1;
    }
    const auto mask_values = [&]<class T>(T) {
      const T* values = reinterpret_cast<const T*>(cells);
      for (const std::uint64_t missing : missing_values_)
        for (std::size_t i = 0; i < count; ++i)
          mask[i] |= values[i] == static_cast<T>(missing) ? 1 : 0;
    };
    if (metadata_.dtype == DType::uint8) mask_values(std::uint8_t{});
    if (metadata_.dtype == DType::uint32) mask_values(std::uint32_t{});
    if (metadata_.dtype == DType::uint64) mask_values(std::uint64_t{});
    return true;
  }

  RasterSource source_;
  SourceFiles sources_;
  /// The band of plane 0, the bands of all planes in the grid, and those of a packed color.
  int first_band_ = 0;
  std::vector<GDALRasterBandH> grid_bands_;
  std::vector<int> packed_bands_;
  GDALDataType sample_type_ = GDT_Byte;

  GDALRasterBandH alpha_band_ = nullptr;
  /// Whether GDAL derives missing cells from nodata values that `metadata_.nodata` cannot express.
  bool uses_nodata_masks_ = false;
  /// Palette indices or packed colors that are missing cells.
  std::vector<std::uint64_t> missing_values_;
  std::vector<float> opacity_;

  /// Replaces GDAL for the cells of a Deflate TIFF.
  std::unique_ptr<TiffDecoder> decoder_;
  bool is_tiff_verified_ = false;
  int block_height_ = 1;
  std::int64_t cache_bytes_ = 0;
};

}  // namespace

SampleUse choose_sample_use(int sample_count, bool has_alpha, bool is_rgb, bool is_axis,
                            const formats::ReadOptions& options) {
  if (is_rgb && !is_axis) {
    std::vector<int> samples(static_cast<std::size_t>(sample_count));
    std::ranges::iota(samples, 0);
    return {.packed = samples};
  }
  // tifffile tags the fourth of four slices as alpha, so the user can address it.
  const bool includes_alpha = is_axis && (options.axes || !(options.channel || options.batch_axis));
  return {.axis_length = has_alpha && !includes_alpha ? sample_count - 1 : sample_count};
}

std::unique_ptr<formats::GridReader> read_raster(RasterSource source, const std::string& name,
                                                 const formats::ReadOptions& options) {
  return std::make_unique<RasterReader>(std::move(source), name, options);
}

}  // namespace gridreach::cli::geo
