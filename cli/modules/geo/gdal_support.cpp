#include "modules/geo/gdal_support.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>

#include <algorithm>
#include <atomic>

#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

bool has_prefix(std::string_view message, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return message.starts_with(prefix); });
}

/// A message starts with the name of the component that reports it. These decoders of cell data
/// only warn of invalid input, and continue with invented cells.
bool is_from_cell_decoder(std::string_view message) {
  return has_prefix(message, {"JPEGLib:", "libjpeg:", "Fax3Decode", "Fax4Decode",
                              "PackBitsDecode:", "LZWDecode", "libpng: IDAT"});
}

/// libtiff reports a tag that it cannot store as an error, and continues without it.
bool is_from_tag_parser(std::string_view message) {
  return has_prefix(message, {"_TIFFVSetField:", "TIFFFetchNormalTag:"});
}

}  // namespace

ErrorTrap::ErrorTrap(std::string subject) : subject_(std::move(subject)) {
  CPLPushErrorHandlerEx(collect, this);
}

ErrorTrap::~ErrorTrap() { CPLPopErrorHandler(); }

void ErrorTrap::collect(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto& trap = *static_cast<ErrorTrap*>(CPLGetErrorHandlerUserData());
  if (level >= CE_Failure && trap.failure_.empty() && !is_from_tag_parser(message))
    trap.failure_ = support::trim_whitespace(message);
  if (level == CE_Warning && trap.warning_.empty() && is_from_cell_decoder(message)) {
    trap.warning_ = support::trim_whitespace(message);
  }
}

void ErrorTrap::check(bool succeeded) const {
  if (failed()) support::fail("{}: {}", subject_, failure_);
  if (!succeeded) support::fail("{}", subject_);
}

void ErrorTrap::check_intact(bool succeeded) const {
  if (!failed() && !warning_.empty()) support::fail("{}: {}", subject_, warning_);
  check(succeeded);
}

MemoryFile::MemoryFile(std::string_view extension) {
  static std::atomic<int> file_count = 0;
  path_ = support::format_text("/vsimem/{}{}", ++file_count, extension);
}

MemoryFile::~MemoryFile() { VSIUnlink(path_.c_str()); }

std::string_view MemoryFile::bytes(std::string_view suffix) const {
  vsi_l_offset size = 0;
  const GByte* start = VSIGetMemFileBuffer((path_ + std::string(suffix)).c_str(), &size, FALSE);
  return {reinterpret_cast<const char*>(start), static_cast<std::size_t>(size)};
}

void MemoryFile::borrow(std::string_view bytes) const {
  auto* start = reinterpret_cast<GByte*>(const_cast<char*>(bytes.data()));  // Only ever read.
  VSIFCloseL(VSIFileFromMemBuffer(path_.c_str(), start, bytes.size(), FALSE));
}

GdalInput::GdalInput(const support::InputFile& file)
    : file_(file), memory_(support::get_extension(file.name())), path_(file.name()) {
  if (file.has_path()) return;
  memory_.borrow(file_.bytes());
  path_ = memory_.path();
}

StringList::StringList(std::initializer_list<std::string> items) {
  for (const std::string& item : items) add(item);
}

void StringList::add(const std::string& item) {
  list_.reset(CSLAddString(list_.release(), item.c_str()));
}

void StringList::Free::operator()(char** list) const { CSLDestroy(list); }

std::vector<std::string> to_strings(const char* const* list) {
  std::vector<std::string> strings;
  for (; list != nullptr && *list != nullptr; ++list) strings.emplace_back(*list);
  return strings;
}

std::string_view get_driver_name(GDALDatasetH dataset) {
  return GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
}

std::vector<std::string> list_dataset_files(GDALDatasetH dataset) {
  const Owned<char**, CSLDestroy> list(GDALGetFileList(dataset));
  return to_strings(list.get());
}

std::vector<const CPLXMLNode*> find_children(const CPLXMLNode* parent, std::string_view name) {
  std::vector<const CPLXMLNode*> children;
  for (const CPLXMLNode* node = parent->psChild; node != nullptr; node = node->psNext) {
    if (node->eType == CXT_Element && (name.empty() || node->pszValue == name))
      children.push_back(node);
  }
  return children;
}

std::string get_metadata_item(GDALMajorObjectH object, const std::string& key, const char* domain) {
  const char* value = GDALGetMetadataItem(object, key.c_str(), domain);
  return value != nullptr ? value : "";
}

std::int64_t get_file_size(const std::string& path) {
  VSIStatBufL status{};
  return VSIStatL(path.c_str(), &status) == 0 ? status.st_size : -1;
}

DType to_dtype(GDALDataType type, const std::string& name) {
  const std::string type_name = support::to_lower_case(GDALGetDataTypeName(type));
  if (type == GDT_Byte) return DType::uint8;
  if (type_name == "float16") return DType::float32;
  for (int code = 0; code <= static_cast<int>(DType::float64); ++code) {
    if (name_of(static_cast<DType>(code)) == type_name) return static_cast<DType>(code);
  }
  support::fail("{}: has cells of type {}; expected integers or floats", name, type_name);
}

GDALDataType to_gdal_type(DType dtype) {
  // GDAL's names are NumPy's in another letter case.
  const GDALDataType type = GDALGetDataTypeByName(std::string(name_of(dtype)).c_str());
  return type == GDT_Unknown && size_of(dtype) == 1 ? GDT_Byte : type;
}

}  // namespace gridreach::cli::geo
