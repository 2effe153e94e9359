#include "modules/geo/array/gdal_array.hpp"

#include <cpl_string.h>

#include <algorithm>
#include <span>

#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

using Attribute = Owned<GDALAttributeH, GDALAttributeRelease>;
using DataType = Owned<GDALExtendedDataTypeH, GDALExtendedDataTypeRelease>;
using Group = Owned<GDALGroupH, GDALGroupRelease>;
using Strings = Owned<char**, CSLDestroy>;

GDALDataType get_numeric_type(const DataType& type) {
  return GDALExtendedDataTypeGetClass(type.get()) == GEDTC_NUMERIC
             ? GDALExtendedDataTypeGetNumericDataType(type.get())
             : GDT_Unknown;
}

std::vector<std::string> read_strings(const Attribute& attribute) {
  if (!attribute) return {};
  return to_strings(Strings(GDALAttributeReadAsStringArray(attribute.get())).get());
}

void append_arrays(GDALGroupH group, int depth, std::vector<GdalArray>& arrays) {
  const StringList options{"SHOW_BOUNDS=NO", "SHOW_COORDINATES=NO"};
  for (const auto& name :
       to_strings(Strings(GDALGroupGetMDArrayNames(group, options.get())).get())) {
    if (GDALMDArrayH array = GDALGroupOpenMDArray(group, name.c_str(), nullptr))
      arrays.emplace_back(array);
  }
  constexpr int max_depth = 16;  // Links can form cycles.
  for (const auto& name : to_strings(Strings(GDALGroupGetGroupNames(group, nullptr)).get())) {
    const Group child(GDALGroupOpenGroup(group, name.c_str(), nullptr));
    if (child && depth < max_depth) append_arrays(child.get(), depth + 1, arrays);
  }
}

}  // namespace

std::string GdalArray::get_path() const {
  const std::string path = GDALMDArrayGetFullName(get_handle());
  return path.substr(std::min(path.find_first_not_of('/'), path.size()));
}

GDALDataType GdalArray::get_type() const {
  return get_numeric_type(DataType(GDALMDArrayGetDataType(get_handle())));
}

std::vector<ArrayDimension> GdalArray::list_dimensions() const {
  std::size_t count = 0;
  GDALDimensionH* handles = GDALMDArrayGetDimensions(get_handle(), &count);
  std::vector<ArrayDimension> dimensions;
  for (GDALDimensionH handle : std::span(handles, count)) {
    GDALMDArrayH coordinates = GDALDimensionGetIndexingVariable(handle);
    dimensions.push_back(
        {GDALDimensionGetName(handle), GDALDimensionGetType(handle),
         static_cast<std::int64_t>(GDALDimensionGetSize(handle)),
         coordinates != nullptr ? std::make_shared<GdalArray>(coordinates) : nullptr});
  }
  GDALReleaseDimensions(handles, count);
  return dimensions;
}

std::vector<std::int64_t> GdalArray::get_chunk_shape() const {
  std::size_t count = 0;
  const Owned<GUInt64*, VSIFree> lengths(GDALMDArrayGetBlockSize(get_handle(), &count));
  return {lengths.get(), lengths.get() + count};
}

std::optional<Value> GdalArray::get_nodata() const {
  int is_set = 0;
  const Value value =
      get_type() == GDT_Int64    ? Value(GDALMDArrayGetNoDataValueAsInt64(get_handle(), &is_set))
      : get_type() == GDT_UInt64 ? Value(GDALMDArrayGetNoDataValueAsUInt64(get_handle(), &is_set))
                                 : Value(GDALMDArrayGetNoDataValueAsDouble(get_handle(), &is_set));
  return is_set != 0 ? std::optional(value) : std::nullopt;
}

std::string GdalArray::read_text_attribute(const char* name) const {
  return support::join_strings(read_strings(Attribute(GDALMDArrayGetAttribute(get_handle(), name))),
                               " ");
}

std::vector<double> GdalArray::read_number_attribute(const char* name) const {
  const std::string text = read_text_attribute(name);
  std::vector<double> numbers;
  for (const std::string_view part : support::split_text(text, ' ')) {
    if (const std::optional<Value> number = support::parse_number(part))
      numbers.push_back(number->to_double());
  }
  return numbers;
}

bool GdalArray::has_float_attribute(const char* name) const {
  const Attribute attribute(GDALMDArrayGetAttribute(get_handle(), name));
  return attribute && GDALDataTypeIsFloating(get_numeric_type(
                          DataType(GDALAttributeGetDataType(attribute.get())))) != 0;
}

bool GdalArray::read(const std::vector<GUInt64>& start, const std::vector<std::size_t>& count,
                     const std::vector<GPtrDiff_t>& strides, GDALDataType type,
                     void* output) const {
  const DataType buffer_type(GDALExtendedDataTypeCreate(type));
  return GDALMDArrayRead(get_handle(), start.data(), count.data(), nullptr,
                         strides.empty() ? nullptr : strides.data(), buffer_type.get(), output,
                         nullptr, 0) != 0;
}

ArrayFile::ArrayFile(const std::string& path, const std::string& name) {
  const ErrorTrap trap(name + ": is damaged, or cannot be read");
  dataset_.reset(GDALOpenEx(path.c_str(), GDAL_OF_MULTIDIM_RASTER | GDAL_OF_READONLY,
                            StringList{"netCDF", "HDF5", "Zarr"}.get(), nullptr, nullptr));
  if (dataset_) root_.reset(GDALDatasetGetRootGroup(dataset_.get()));
  trap.check(root_ != nullptr);
}

std::vector<GdalArray> ArrayFile::list_arrays() const {
  std::vector<GdalArray> arrays;
  append_arrays(root_.get(), 0, arrays);
  return arrays;
}

std::optional<GdalArray> ArrayFile::find_array(const std::string& path) const {
  const ErrorTrap ignored(path);
  GDALMDArrayH array = GDALGroupOpenMDArrayFromFullname(root_.get(), ("/" + path).c_str(), nullptr);
  return array != nullptr ? std::optional(GdalArray(array)) : std::nullopt;
}

std::vector<std::string> ArrayFile::read_group_attribute(const std::string& path,
                                                         const char* name) const {
  const ErrorTrap ignored(path);
  const Group child(
      path.empty() ? nullptr
                   : GDALGroupOpenGroupFromFullname(root_.get(), ("/" + path).c_str(), nullptr));
  GDALGroupH group = path.empty() ? root_.get() : child.get();
  return read_strings(Attribute(group != nullptr ? GDALGroupGetAttribute(group, name) : nullptr));
}

double estimate_chunk_cache_bytes(double chunk_bytes, double array_bytes) {
  // netCDF sizes its cache for 10 chunks, from 16 to 64 MiB. A chunk that is being decoded exists
  // as stored, inflated into a buffer that doubles, and unshuffled.
  return std::min(std::clamp(10 * chunk_bytes, 0x1p24, 0x1p26), array_bytes) + 4 * chunk_bytes;
}

}  // namespace gridreach::cli::geo
