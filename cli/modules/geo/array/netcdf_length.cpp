#include "modules/geo/array/netcdf_length.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <vector>

#include "formats/grid/data_file.hpp"
#include "modules/geo/byte_cursor.hpp"
#include "support/input_file.hpp"

namespace gridreach::cli::geo {
namespace {

/// The header of the formats CDF-1, CDF-2 and CDF-5.
class HeaderParser {
 public:
  HeaderParser(std::string_view bytes, const std::string& name)
      : cursor_{bytes, name}, version_(cursor_.take(4)[3]) {}

  /// The offset after the last cell.
  double find_end() {
    const std::int64_t record_count = take_count();
    std::vector<double> lengths;
    for (std::int64_t remaining = take_list_length(); remaining > 0; --remaining) {
      skip_padded(take_count());
      lengths.push_back(static_cast<double>(take_count()));
    }
    skip_attributes();
    double end = 0, first_record_end = 0;
    std::vector<double> record_parts;
    for (std::int64_t remaining = take_list_length(); remaining > 0; --remaining) {
      skip_padded(take_count());
      double size = 1;
      bool has_records = false;  // The unlimited dimension has a length of 0.
      for (std::int64_t axes = take_count(); axes > 0; --axes) {
        const auto dimension = static_cast<std::size_t>(take_count());
        const double length = dimension < lengths.size() ? lengths[dimension] : 1;
        has_records = has_records || length == 0;
        size *= std::max(length, 1.0);
      }
      skip_attributes();
      size *= static_cast<double>(take_type_size());
      take_count();
      const auto start = static_cast<double>(cursor_.take_big_endian(version_ == 1 ? 4 : 8));
      double& maximum = has_records ? first_record_end : end;
      maximum = std::max(maximum, start + size);
      if (has_records) record_parts.push_back(size);
    }
    // All bits are set in the record count of a stream.
    if (record_parts.empty() || record_count <= 0 || record_count == UINT32_MAX) return end;
    double record_size = 0;
    for (const double size : record_parts)
      record_size += record_parts.size() == 1 ? size : 4 * std::ceil(size / 4);
    return std::max(end, first_record_end + record_size * static_cast<double>(record_count - 1));
  }

 private:
  std::int64_t take_count() { return cursor_.take_big_endian(version_ == 5 ? 8 : 4); }

  std::int64_t take_list_length() {
    cursor_.take(4);
    return take_count();
  }

  std::int64_t take_type_size() {
    constexpr std::array sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const auto type = static_cast<std::size_t>(cursor_.take_big_endian(4));
    return type < sizes.size() ? sizes[type] : 0;
  }

  void skip_padded(std::int64_t count, std::int64_t item_size = 1) {
    for (std::int64_t i = 0; i < item_size; ++i) cursor_.take(count);
    if (item_size > 0) cursor_.take(-(count * item_size) & 3);
  }

  void skip_attributes() {
    for (std::int64_t remaining = take_list_length(); remaining > 0; --remaining) {
      skip_padded(take_count());
      const std::int64_t item_size = take_type_size();
      skip_padded(take_count(), item_size);
    }
  }

  ByteCursor cursor_;
  int version_;
};

}  // namespace

void check_netcdf_length(const std::string& path, const std::string& name) {
  // GDAL reads a virtual file from memory, where the library does report the end.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error)) return;
  const support::InputFile file(path);
  if (!file.bytes().starts_with("CDF")) return;
  formats::check_size(name, std::ssize(file.bytes()), HeaderParser(file.bytes(), name).find_end());
}

}  // namespace gridreach::cli::geo
