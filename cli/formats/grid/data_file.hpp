#pragma once

#include <cstdint>
#include <string>
#include <string_view>

/// Checks of the file that a header describes.
namespace gridreach::cli::formats {

/// Throws if the file `name` has fewer bytes than its header claims.
void check_size(std::string_view name, std::int64_t actual_size, double claimed_size);

/// Throws unless `path` is in the directory of `header_path` or below it, with links resolved.
void check_same_directory(const std::string& path, const std::string& header_path,
                          std::string_view name);

/// A header that declares raw cells can make any file a grid, and so copy it to an output. This
/// accepts only a file in the header's directory that has its stem or an extension for raw data.
void check_raw_data_path(const std::string& path, const std::string& header_path,
                         std::string_view name);

}  // namespace gridreach::cli::formats
