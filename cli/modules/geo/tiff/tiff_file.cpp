#include "modules/geo/tiff/tiff_file.hpp"

#include <array>
#include <cerrno>
#include <cstring>

#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// The pixel scale, the tie points, the matrix, and the keys of the CRS with their numbers and
/// text. GDAL has taught them to libtiff: the text as a string, the others as arrays with 16-bit
/// counts.
constexpr std::array<std::uint32_t, 6> geo_tag_numbers{33550, 33922, 34264, 34735, 34736, 34737};

constexpr const char* read_tags_only = "rmO";  // Unmapped, and without the tiles' offsets.

int say_nothing(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                va_list /*arguments*/) {
  return 1;
}

}  // namespace

Tiff open_quietly(const std::string& path, const char* mode) {
  const Owned<TIFFOpenOptions*, TIFFOpenOptionsFree> options(TIFFOpenOptionsAlloc());
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), say_nothing, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), say_nothing, nullptr);
  return Tiff(TIFFOpenExt(path.c_str(), mode, options.get()));
}

std::vector<formats::GeoTag> read_geo_tags(const std::string& path) {
  const Tiff tiff = open_quietly(path, read_tags_only);
  std::vector<formats::GeoTag> tags;
  if (!tiff) return tags;
  for (const std::uint32_t number : geo_tag_numbers) {
    const TIFFField* field = TIFFFieldWithTag(tiff.get(), number);
    if (field == nullptr || TIFFFieldIsAnonymous(field) != 0)
      return {};  // GDAL has another libtiff.
    const char* values = nullptr;
    std::uint16_t count = 0;
    if (TIFFFieldDataType(field) == TIFF_ASCII) {
      if (TIFFGetField(tiff.get(), number, &values) == 0) continue;
      tags.push_back({number, {values, values + std::strlen(values) + 1}});
    } else if (TIFFGetField(tiff.get(), number, &count, &values) != 0) {
      const std::ptrdiff_t width = TIFFDataWidth(TIFFFieldDataType(field));
      tags.push_back({number, {values, values + count * width}});
    }
  }
  return tags;
}

void add_geo_tags(const support::OutputFile& file, const std::vector<formats::GeoTag>& tags) {
  const Tiff tiff = open_quietly(file.working_path(), "r+");
  const auto check = [&](bool succeeded) {
    if (!succeeded) support::fail("{}: cannot write: {}", file.name(), std::strerror(errno));
  };
  check(tiff != nullptr);
  for (const auto& [number, values] : tags) {
    const TIFFDataType type = TIFFFieldDataType(TIFFFieldWithTag(tiff.get(), number));
    const int count = static_cast<int>(values.size()) / TIFFDataWidth(type);
    check((type == TIFF_ASCII ? TIFFSetField(tiff.get(), number, values.data())
                              : TIFFSetField(tiff.get(), number, count, values.data())) != 0);
  }
  check(TIFFRewriteDirectory(tiff.get()) != 0);
}

}  // namespace gridreach::cli::geo
