#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gridreach::cli::support {

/// Bytes that this process can still allocate: the minimum of the machine's available memory, the
/// unused part of its cgroup's limit, and the unused part of its own resource limits.
std::int64_t get_available_memory();

/// This process's resident set size, in bytes.
std::int64_t get_resident_memory();

/// The cgroup's CPU quota in cores, rounded up, if that is fewer than the process may run on.
std::optional<int> get_cpu_quota();

/// Parses "512M", "1.5GiB" or plain bytes. Units are powers of 1024. Throws for any other text.
std::int64_t parse_size(std::string_view text);

/// Rounded up, in a form that `parse_size` reads: "48M", "2.5G".
std::string format_size(double bytes);

/// GDAL, GLib and others abort, or dereference null, when an allocation fails. Under RLIMIT_AS or
/// RLIMIT_DATA, this installs signal handlers that then print a message and exit with `exit_code`.
void handle_allocation_failures(int exit_code);

}  // namespace gridreach::cli::support
