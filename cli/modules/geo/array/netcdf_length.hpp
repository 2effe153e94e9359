#pragma once

#include <string>

namespace gridreach::cli::geo {

/// Throws if `path` is a classic netCDF file that ends before its last cell. The netCDF library
/// would read the missing part as zeros.
void check_netcdf_length(const std::string& path, const std::string& name);

}  // namespace gridreach::cli::geo
