#pragma once

#include <string_view>

/// The command opens a connection only if its command line asks for one.
namespace gridreach::cli::support {

/// Whether `path` is a URL, or contains one of GDAL's network file systems such as /vsis3/.
bool is_network_path(std::string_view path);

/// Has an effect only before the first module is loaded.
void allow_network();

/// A module has its own copy of this state, which `allow_network` in the command does not change.
bool is_network_allowed();

/// Makes `socket` fail with EACCES for the rest of the process, using a seccomp filter. GDAL's
/// drivers connect through curl, libpq, libnetcdf and more, and no setting of GDAL covers them all.
void block_network_unless_allowed();

}  // namespace gridreach::cli::support
