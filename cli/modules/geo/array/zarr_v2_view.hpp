#pragma once

#include <string>
#include <string_view>

/// A virtual file system that presents a Zarr version 3 store as version 2. GDAL reads version 3
/// only from 3.8, and its shards only from 3.13.
namespace gridreach::cli::geo {

inline constexpr std::string_view zarr_v2_view_prefix = "/vsizarrv2/";

/// The path of the view, or `directory` itself if it is not a version 3 store.
std::string get_zarr_v2_path(const std::string& directory);

}  // namespace gridreach::cli::geo
