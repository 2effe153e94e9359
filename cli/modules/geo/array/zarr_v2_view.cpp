#include "modules/geo/array/zarr_v2_view.hpp"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "modules/geo/gdal_support.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

using Json = nlohmann::json;
using Lengths = std::vector<std::int64_t>;
namespace fs = std::filesystem;

std::string read_range(const std::string& path, std::uint64_t offset, std::uint64_t size) {
  const auto file_size = static_cast<std::uint64_t>(std::max<std::int64_t>(get_file_size(path), 0));
  const Owned<VSILFILE*, VSIFCloseL> file(VSIFOpenL(path.c_str(), "rb"));
  std::string bytes(std::min(size, file_size), '\0');
  if (!file || VSIFSeekL(file.get(), offset, SEEK_SET) != 0 ||
      VSIFReadL(bytes.data(), 1, bytes.size(), file.get()) != size) {
    support::fail("{} is truncated or unreadable", path);
  }
  return bytes;
}

/// A group's or an array's zarr.json; null if the directory has none.
const Json& load_node(const fs::path& directory) {
  static thread_local std::map<std::string, Json> nodes;
  if (const auto found = nodes.find(directory); found != nodes.end()) return found->second;
  const std::string path = directory / "zarr.json";
  const std::int64_t size = get_file_size(path);
  return nodes[directory] = size < 0 ? Json() : Json::parse(read_range(path, 0, size));
}

/// The configuration of the sharding codec, or null.
const Json* find_sharding(const Json& array) {
  const Json& codec = array.at("codecs").at(0);
  return codec.at("name") == "sharding_indexed" ? &codec.at("configuration") : nullptr;
}

Lengths get_grid_chunk_shape(const Json& array) {
  return array.at("chunk_grid").at("configuration").at("chunk_shape");
}

/// Empty for a type that is not a number.
std::optional<Json> convert_array(const Json& array) {
  const std::string type = array.at("data_type").is_string() ? array["data_type"] : "";
  const std::size_t digits = std::min(type.find_first_of("0123456789"), type.size());
  const std::string kind = type.substr(0, digits);
  if (kind != "bool" && kind != "int" && kind != "uint" && kind != "float") return std::nullopt;
  const int size = kind == "bool" ? 1 : std::stoi(type.substr(digits)) / 8;
  const Json* sharding = find_sharding(array);
  Json result{{"zarr_format", 2},
              {"shape", array.at("shape")},
              {"chunks", sharding != nullptr ? sharding->at("chunk_shape")
                                             : Json(get_grid_chunk_shape(array))},
              {"fill_value", array.at("fill_value")},
              {"order", "C"},
              {"filters", nullptr},
              {"compressor", nullptr}};
  if (array["fill_value"].is_boolean()) result["fill_value"] = array["fill_value"] == true ? 1 : 0;
  char byte_order = '<';
  for (const Json& codec : (sharding != nullptr ? *sharding : array).at("codecs")) {
    const std::string name = codec.at("name");
    if (name == "bytes") {
      if (codec.value("configuration", Json::object()).value("endian", "") == "big")
        byte_order = '>';
    } else if ((name == "zstd" || name == "gzip" || name == "blosc") &&
               result["compressor"].is_null()) {
      result["compressor"] = {{"id", name}};
    } else {
      support::fail("the Zarr codec {} is not supported; save the array with zstd, gzip or blosc",
                    support::quote_excerpt(name));
    }
  }
  result["dtype"] = support::format_text("{}{}{}", size == 1 ? '|' : byte_order, kind[0], size);
  return result;
}

Json convert_attributes(const Json& node) {
  Json attributes = node.value("attributes", Json::object());
  if (attributes.contains("ome")) attributes.update(Json(attributes["ome"]));
  const Json names = node.value("dimension_names", Json::array());
  if (!names.empty() && std::ranges::all_of(names, &Json::is_string))
    attributes["_ARRAY_DIMENSIONS"] = names;
  // xarray keeps its nodata value apart from the fill value, and encodes a float64 in Base64.
  Json nodata = attributes.value("_FillValue", Json());
  if (nodata.is_string()) {
    std::string bytes = nodata;
    double number = 0;
    if (CPLBase64DecodeInPlace(reinterpret_cast<GByte*>(bytes.data())) == sizeof number) {
      std::memcpy(&number, bytes.data(), sizeof number);
      nodata = number;
    }
  }
  if (nodata.is_number() && std::isfinite(nodata.get<double>()))
    attributes["missing_value"] = nodata;
  return attributes;
}

/// The chunk at `position` in a shard of `chunk_count` chunks. Empty if it was never written.
std::optional<std::string> read_from_shard(const std::string& path, const Json& sharding,
                                           std::int64_t position, std::int64_t chunk_count) {
  constexpr std::int64_t entry_bytes = 16;
  const bool has_checksum = sharding.at("index_codecs").back().at("name") == "crc32c";
  const std::int64_t index_bytes = chunk_count * entry_bytes + (has_checksum ? 4 : 0);
  const std::int64_t start =
      sharding.value("index_location", "end") == "end" ? get_file_size(path) - index_bytes : 0;
  std::string index = read_range(path, start, index_bytes);
  // A CRC-32C over data followed by its checksum leaves this constant.
  constexpr unsigned crc_residue = 0xB798B438;
  if (has_checksum && crc32_iscsi(reinterpret_cast<unsigned char*>(index.data()),
                                  static_cast<int>(index.size()), ~0U) != crc_residue)
    support::fail("the index of {} fails its checksum", path);
  std::array<std::uint64_t, 2> range{};
  std::memcpy(range.data(), &index.at(position * entry_bytes), entry_bytes);
  if (range[0] == UINT64_MAX) return std::nullopt;
  return read_range(path, range[0], range[1]);
}

/// `key` is a version 2 key such as "1.0.0".
std::optional<std::string> read_chunk(const fs::path& directory, const Json& array,
                                      std::string_view key) {
  const Json& encoding = array.at("chunk_key_encoding");
  const bool has_prefix = encoding.at("name") == "default";
  const Json* sharding = find_sharding(array);
  const Lengths shard_shape = get_grid_chunk_shape(array);
  std::vector<std::string> parts(has_prefix ? 1 : 0, "c");
  std::int64_t position = 0, chunk_count = 1;
  for (std::size_t axis = 0; const std::string_view part : support::split_text(key, '.')) {
    if (shard_shape.empty()) break;
    const std::int64_t index = std::stoll(std::string(part));
    const std::int64_t length = sharding != nullptr
                                    ? sharding->at("chunk_shape").at(axis).get<std::int64_t>()
                                    : shard_shape.at(axis);
    const std::int64_t count = shard_shape.at(axis++) / std::max<std::int64_t>(length, 1);
    if (count < 1 || count > INT32_MAX / 32 / chunk_count)
      support::fail("the shard shape is invalid");
    parts.push_back(std::to_string(index / count));
    position = position * count + index % count;
    chunk_count *= count;
  }
  const std::string separator =
      encoding.value("configuration", Json::object()).value("separator", has_prefix ? "/" : ".");
  if (separator != "/" && separator != ".") support::fail("the chunk key separator is invalid");
  const std::string path = directory / support::join_strings(parts, separator);
  const std::int64_t size = get_file_size(path);
  if (size < 0) return std::nullopt;
  return sharding != nullptr ? read_from_shard(path, *sharding, position, chunk_count)
                             : read_range(path, 0, size);
}

/// The content of a file of the view; empty if there is none. Errors go to the `ErrorTrap`.
std::optional<std::string> read_view_file(const fs::path& path) try {
  const fs::path directory = path.parent_path();
  const Json& node = load_node(directory);
  if (node.is_null()) return std::nullopt;
  const std::string name = path.filename();
  const bool is_array = node.at("node_type") == "array";
  if (name == ".zattrs") return convert_attributes(node).dump();
  if (name == ".zgroup" && !is_array) return R"({"zarr_format":2})";
  if (name == ".zarray" && is_array)
    return convert_array(node).transform([](const Json& json) { return json.dump(); });
  if (is_array && name.find_first_not_of("0123456789.") == std::string::npos)
    return read_chunk(directory, node, name);
  return std::nullopt;
} catch (const std::exception& error) {
  CPLError(CE_Failure, CPLE_AppDefined, "%s", error.what());
  return std::nullopt;
}

int stat_view_file(void* /*data*/, const char* path, VSIStatBufL* status, int /*flags*/) {
  if (VSIStatL(path, status) == 0 && VSI_ISDIR(status->st_mode)) return 0;
  const std::optional<std::string> bytes = read_view_file(path);
  *status = {};
  status->st_mode = S_IFREG;
  status->st_size = bytes ? std::ssize(*bytes) : 0;
  return bytes ? 0 : -1;
}

void* open_view_file(void* /*data*/, const char* path, const char* /*access*/) {
  const std::optional<std::string> bytes = read_view_file(path);
  if (!bytes) return nullptr;
  // An open memory file outlives its name.
  const MemoryFile name("");
  VSILFILE* file = VSIFOpenL(name.path().c_str(), "w+");
  VSIFWriteL(bytes->data(), 1, bytes->size(), file);
  VSIRewindL(file);
  return file;
}

VSILFILE* to_file(void* handle) { return static_cast<VSILFILE*>(handle); }

int install_view() {
  VSIFilesystemPluginCallbacksStruct* callbacks = VSIAllocFilesystemPluginCallbacksStruct();
  callbacks->stat = stat_view_file;
  callbacks->open = open_view_file;
  callbacks->read_dir = [](void*, const char* path, int) { return VSIReadDir(path); };
  callbacks->tell = [](void* file) { return VSIFTellL(to_file(file)); };
  callbacks->seek = [](void* file, vsi_l_offset offset, int origin) {
    return VSIFSeekL(to_file(file), offset, origin);
  };
  callbacks->read = [](void* file, void* output, std::size_t size, std::size_t count) {
    return VSIFReadL(output, size, count, to_file(file));
  };
  callbacks->eof = [](void* file) { return VSIFEofL(to_file(file)); };
  callbacks->close = [](void* file) { return VSIFCloseL(to_file(file)); };
  const int result = VSIInstallPluginHandler(zarr_v2_view_prefix.data(), callbacks);
  VSIFreeFilesystemPluginCallbacksStruct(callbacks);
  return result;
}

}  // namespace

std::string get_zarr_v2_path(const std::string& directory) {
  if (get_file_size(fs::path(directory) / "zarr.json") < 0) return directory;
  [[maybe_unused]] static const int installed = install_view();
  std::string path = fs::absolute(directory).lexically_normal();
  if (path.ends_with('/')) path.pop_back();
  return std::string(zarr_v2_view_prefix) + path;
}

}  // namespace gridreach::cli::geo
