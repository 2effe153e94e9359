#include "modules/geo/array/array_reader.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "formats/grid/hyperslab_reader.hpp"
#include "modules/geo/array/array_axes.hpp"
#include "modules/geo/array/netcdf_length.hpp"
#include "modules/geo/array/zarr_v2_view.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// The value of cells that were never written, if a variable has no _FillValue. The netCDF user
/// guide exempts bytes.
std::optional<Value> get_default_fill_value(DType dtype) {
  if (is_float(dtype)) return 9.9692099683868690e36;
  if (dtype == DType::int16) return -32767;
  if (dtype == DType::uint16) return UINT16_MAX;
  if (dtype == DType::int32) return -INT32_MAX;
  if (dtype == DType::uint32) return UINT32_MAX;
  return std::nullopt;
}

DType to_unsigned(DType dtype) {
  return dtype == DType::int8    ? DType::uint8
         : dtype == DType::int16 ? DType::uint16
         : dtype == DType::int32 ? DType::uint32
                                 : dtype;
}

class ArrayReader : public formats::HyperslabReader {
 public:
  ArrayReader(std::shared_ptr<GdalInput> input, ArrayFile file, GdalArray array,
              const std::string& name, const formats::ReadOptions& options)
      : input_(std::move(input)), file_(std::move(file)), array_(std::move(array)) {
    const ErrorTrap trap(name + ": cannot read");
    metadata_ = {.name = name, .dtype = to_dtype(array_.get_type(), name), .decodes = true};
    type_ = to_gdal_type(metadata_.dtype);
    metadata_.unit = GDALMDArrayGetUnit(array_.get_handle());
    int is_set = 0;
    const double scale = GDALMDArrayGetScale(array_.get_handle(), &is_set);
    if (is_set != 0) metadata_.scale = scale;
    metadata_.offset = GDALMDArrayGetOffset(array_.get_handle(), nullptr);
    axes_ = describe_array_axes(file_, array_, metadata_);
    describe_missing_cells(options);
    describe_classes();
    mapping_ = formats::map_axes(axes_.axes, options, name);
    const std::size_t axis_count = axes_.axes.size();
    if (!mapping_.is_kept(axis_count - 1) || !mapping_.is_kept(axis_count - 2) ||
        mapping_.axes[axis_count - 2].kind != formats::AxisKind::spatial ||
        mapping_.axes.back().kind != formats::AxisKind::spatial) {
      metadata_.georeference.reset();
    }
    mapping_.describe_axes(metadata_);
    plan_decoding();
    trap.check();
  }

 private:
  void describe_missing_cells(const formats::ReadOptions& options) {
    const bool is_unsigned =
        support::to_lower_case(array_.read_text_attribute("_Unsigned")) == "true";
    const std::string_view driver = get_driver_name(file_.get_dataset());
    metadata_.nodata = array_.get_nodata();
    // Zarr gives every array a fill value, by default 0. Only xarray and GDAL mean nodata by that,
    // and only in version 2.
    const bool is_version_3 =
        std::string_view(GDALGetDescription(file_.get_dataset())).starts_with(zarr_v2_view_prefix);
    if (driver == "Zarr" && (is_version_3 || !axes_.has_dimension_names) && metadata_.nodata &&
        metadata_.nodata->to_double() == 0)
      metadata_.nodata.reset();
    missing_values_ = array_.read_number_attribute("missing_value");
    if (!metadata_.nodata && !missing_values_.empty()) metadata_.nodata = missing_values_[0];
    if (!metadata_.nodata && driver == "netCDF" && !is_unsigned)
      metadata_.nodata = get_default_fill_value(metadata_.dtype);

    for (const char* key : {"valid_min", "valid_max", "valid_range"}) {
      const std::vector<double> limits = array_.read_number_attribute(key);
      // Float limits of packed integers are not in stored units.
      const bool is_packed =
          !is_float(metadata_.dtype) && (metadata_.scale != 1 || metadata_.offset != 0);
      if (limits.empty() || (is_packed && array_.has_float_attribute(key))) continue;
      if (key != std::string_view("valid_max")) valid_min_ = limits.front();
      if (key != std::string_view("valid_min")) valid_max_ = limits.back();
    }
    if (is_unsigned && !is_float(metadata_.dtype)) {
      metadata_.dtype = to_unsigned(metadata_.dtype);
      const auto wrap = [&](double value) {
        const double modulus = std::ldexp(1.0, 8 * static_cast<int>(size_of(metadata_.dtype)));
        return value < 0 ? value + modulus : value;
      };
      valid_min_ = wrap(valid_min_);
      valid_max_ = wrap(valid_max_);
      std::ranges::transform(missing_values_, missing_values_.begin(), wrap);
      if (metadata_.nodata && metadata_.nodata->to_double() < 0)
        metadata_.nodata = wrap(metadata_.nodata->to_double());
    }
    if (metadata_.nodata) std::erase(missing_values_, metadata_.nodata->to_double());
    dispatch(metadata_.dtype, [&]<class T>(T) {
      using Limits = std::numeric_limits<T>;
      if (metadata_.nodata && !metadata_.nodata->as<T>()) metadata_.nodata.reset();
      has_invalid_values_ =
          !options.nodata && valid_min_ <= valid_max_ &&
          (!missing_values_.empty() || valid_min_ > static_cast<double>(Limits::lowest()) ||
           valid_max_ < static_cast<double>(Limits::max()));
    });
    metadata_.masked = has_invalid_values_ && !metadata_.nodata;
  }

  /// CF's flag_values and flag_meanings.
  void describe_classes() {
    const std::vector<double> values = array_.read_number_attribute("flag_values");
    const std::string meanings = array_.read_text_attribute("flag_meanings");
    const std::vector<std::string_view> names =
        support::split_text(support::trim_whitespace(meanings), ' ');
    for (std::size_t i = 0; i < values.size() && values.size() == names.size(); ++i) {
      const std::optional<std::uint16_t> value = Value(values[i]).as<std::uint16_t>();
      if (!value) continue;
      if (*value >= metadata_.class_names.size()) metadata_.class_names.resize(*value + 1UZ);
      metadata_.class_names[*value] = names[i];
    }
  }

  void plan_decoding() {
    const std::vector<std::int64_t> chunk = array_.get_chunk_shape();
    auto chunk_bytes = static_cast<double>(size_of(metadata_.dtype));
    double array_bytes = chunk_bytes;
    for (const std::int64_t length : chunk) chunk_bytes *= static_cast<double>(length);
    for (const formats::FileAxis& axis : axes_.axes)
      array_bytes *= static_cast<double>(axis.length);
    if (array_bytes > 0x1p60)
      support::fail("{}: its header claims {} bytes of cells", metadata_.name, array_bytes);
    metadata_.block_slices =
        std::clamp<std::int64_t>(chunk.at(axes_.dimensions[mapping_.kept[0]]), 1,
                                 std::max<std::int64_t>(metadata_.shape[0], 1));
    double bytes = chunk_bytes > 0 ? estimate_chunk_cache_bytes(chunk_bytes, array_bytes) : 0;
    if (!std::ranges::is_sorted(axes_.dimensions)) {
      // GDAL transposes through a copy of each piece.
      const std::int64_t slice_bytes = std::max<std::int64_t>(
          cell_count(formats::make_slab_shape(metadata_.shape, 1)) * size_of(metadata_.dtype), 1);
      piece_slices_ = metadata_.block_slices *
                      std::max<std::int64_t>((1 << 23) / slice_bytes / metadata_.block_slices, 1);
      bytes += static_cast<double>(slice_bytes * std::min(piece_slices_, metadata_.shape[0]));
    }
    metadata_.reader_bytes = static_cast<std::int64_t>(std::min(bytes, 0x1p60));
  }

  void read_hyperslab(const formats::Hyperslab& box, char* cells, std::uint8_t* mask) override {
    const std::size_t outer = mapping_.kept[0];
    std::int64_t total = 1;
    for (const std::int64_t count : box.count) total *= count;
    const std::int64_t slice_bytes = total / box.count[outer] * size_of(metadata_.dtype);
    formats::Hyperslab piece = box;
    for (std::int64_t done = 0; done < box.count[outer]; done += piece.count[outer]) {
      piece.start[outer] = box.start[outer] + done;
      piece.count[outer] = std::min(piece_slices_, box.count[outer] - done);
      read_piece(piece, cells + done * slice_bytes);
    }
    if (has_invalid_values_) mark_invalid_cells(cells, mask, total);
  }

  void read_piece(const formats::Hyperslab& box, char* cells) const {
    const std::size_t axis_count = box.count.size(), y = axis_count - 2;
    std::vector<GUInt64> start(axis_count);
    std::vector<std::size_t> count(axis_count);
    std::vector<GPtrDiff_t> strides(axis_count);
    std::int64_t total = 1;
    for (std::size_t axis = axis_count; axis-- > 0; total *= box.count[axis]) {
      const std::size_t dimension = axes_.dimensions[axis];
      const bool is_reversed = axis == y && axes_.is_y_reversed;
      start[dimension] =
          is_reversed ? axes_.axes[y].length - box.start[y] - box.count[y] : box.start[axis];
      count[dimension] = box.count[axis];
      strides[dimension] = total;
    }
    const ErrorTrap trap(metadata_.name + ": is damaged or truncated");
    trap.check(array_.read(start, count, strides, type_, cells));
    if (!axes_.is_y_reversed) return;
    const std::int64_t row_bytes = box.count.back() * size_of(metadata_.dtype);
    const std::int64_t plane_bytes = box.count[y] * row_bytes;
    for (char* plane = cells; plane != cells + total * size_of(metadata_.dtype);
         plane += plane_bytes) {
      for (char *top = plane, *bottom = plane + plane_bytes - row_bytes; top < bottom;
           top += row_bytes, bottom -= row_bytes)
        std::swap_ranges(top, top + row_bytes, bottom);
    }
  }

  void mark_invalid_cells(char* cells, std::uint8_t* mask, std::int64_t count) const {
    dispatch(metadata_.dtype, [&]<class T>(T) {
      // An attribute of a float32 variable is compared in that precision.
      const auto round = [](double value) {
        return std::is_same_v<T, float> ? static_cast<double>(static_cast<float>(value)) : value;
      };
      const double low = round(valid_min_), high = round(valid_max_);
      const T nodata = metadata_.nodata.value_or(0).as<T>().value_or(0);
      for (T& cell : std::span(reinterpret_cast<T*>(cells), static_cast<std::size_t>(count))) {
        const auto value = static_cast<double>(cell);
        bool is_invalid = value < low || value > high;
        for (const double missing : missing_values_) is_invalid |= value == round(missing);
        if (mask != nullptr) {
          *mask++ = is_invalid ? 1 : 0;
        } else if (is_invalid) {
          cell = nodata;
        }
      }
    });
  }

  std::shared_ptr<GdalInput> input_;
  ArrayFile file_;
  GdalArray array_;
  /// Of the buffer that GDAL fills. It is signed for an _Unsigned variable.
  GDALDataType type_ = GDT_Byte;
  ArrayAxes axes_;
  std::int64_t piece_slices_ = INT64_MAX;
  /// Cells other than `nodata` that are missing: these values, and those outside the valid range.
  std::vector<double> missing_values_;
  double valid_min_ = -HUGE_VAL, valid_max_ = HUGE_VAL;
  bool has_invalid_values_ = false;
};

GdalArray choose_array(const ArrayFile& file, const std::string& name,
                       formats::ReadOptions options) {
  if (!options.layer) options.layer = find_multiscale_array(file);
  std::vector<GdalArray> arrays;
  std::vector<std::string> titles;
  const auto is_grid = [](const GdalArray& array) {
    return array.get_type() != GDT_Unknown && GDALMDArrayGetDimensionCount(array.get_handle()) >= 2;
  };
  if (options.layer) {
    if (options.layer->starts_with('/')) options.layer->erase(0, 1);
    if (const auto array = file.find_array(*options.layer); array && is_grid(*array)) return *array;
  }
  const ErrorTrap trap(name + ": cannot read");
  for (const GdalArray& array : file.list_arrays()) {
    if (!is_grid(array)) continue;
    arrays.push_back(array);
    titles.push_back(array.get_path());
  }
  if (arrays.empty()) trap.check();
  if (arrays.empty()) support::fail("{}: has no numeric array with two or more dimensions", name);
  // A variable in a group can be named without it.
  const auto is_match = [&](const std::string& title) {
    return options.layer && title.ends_with("/" + *options.layer);
  };
  if (std::ranges::count_if(titles, is_match) == 1)
    options.layer = *std::ranges::find_if(titles, is_match);
  return arrays[formats::choose_layer(titles, options, name)];
}

}  // namespace

std::unique_ptr<formats::GridReader> read_array_file(std::shared_ptr<GdalInput> input,
                                                     std::string path, const std::string& name,
                                                     formats::ReadOptions options) {
  // GDAL's name for a variable: NETCDF:"file":variable.
  if (!input && support::to_lower_case(path).starts_with("netcdf:")) {
    path.erase(0, path.find(':') + 1);
    const bool is_quoted = path.starts_with('"');
    const std::size_t colon = is_quoted ? path.find(':', path.find('"', 1)) : path.rfind(':');
    if (colon != std::string::npos) {
      const std::string variable = path.substr(colon + 1);
      // With the variable in the name, --layer counts the planes of its first dimension.
      if (options.layer) return nullptr;
      options.layer = variable;
      path.resize(colon);
    }
    std::erase(path, '"');
  }
  if (get_file_size(path) < 0) return nullptr;
  const std::string source_path = std::exchange(path, get_zarr_v2_path(path));
  GDALDriverH driver = GDALIdentifyDriverEx(
      path.c_str(), GDAL_OF_RASTER,
      StringList{"netCDF", "BAG", "KEA", "S102", "HDF5", "Zarr"}.get(), nullptr);
  const std::string_view driver_name = driver != nullptr ? GDALGetDriverShortName(driver) : "";
  if (driver_name != "netCDF" && driver_name != "HDF5" && driver_name != "Zarr") return nullptr;
  ArrayFile file(path, name);
  check_netcdf_length(path, name);
  GdalArray array = choose_array(file, name, options);
  auto reader = std::make_unique<ArrayReader>(std::move(input), std::move(file), std::move(array),
                                              name, options);
  reader->get_mutable_metadata().files = {source_path};
  return reader;
}

}  // namespace gridreach::cli::geo
