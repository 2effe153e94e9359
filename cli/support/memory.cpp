#include "support/memory.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <limits>
#include <vector>

#include "support/output_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::support {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// Empty if the system has no such file.
std::string read_system_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::array<char, 8192> text{};
  const std::size_t size = std::fread(text.data(), 1, text.size(), file);
  std::fclose(file);
  return {text.data(), size};
}

/// The integer after the first `key` in `text`.
std::optional<std::int64_t> find_number(std::string_view text, std::string_view key = "") {
  const std::size_t position = text.find(key);
  if (position == std::string_view::npos) return std::nullopt;
  text = trim_whitespace(text.substr(position + key.size()));
  const std::optional<Value> number = parse_number(text.substr(0, text.find_first_of(" \n")));
  return number ? number->as<std::int64_t>() : std::nullopt;
}

std::int64_t read_status_bytes(std::string_view key) {
  return find_number(read_system_file("/proc/self/status"), key).value_or(0) * 1024;
}

struct Cgroup {
  /// With a trailing slash.
  std::string directory;
  bool is_version_2;
};

/// This process's cgroup for one controller, and all its ancestors.
std::vector<Cgroup> list_cgroups(std::string_view controller) {
  std::vector<Cgroup> groups;
  const std::string lines = read_system_file("/proc/self/cgroup");
  for (const std::string_view line : split_text(lines, '\n')) {
    const std::vector<std::string_view> fields = split_text(line, ':');
    if (fields.size() < 3) continue;
    const bool is_version_2 = fields[1].empty();
    if (!is_version_2 && !std::ranges::contains(split_text(fields[1], ','), controller)) continue;
    std::string directory = "/sys/fs/cgroup";
    if (!is_version_2) directory += format_text("/{}", controller);
    for (const std::string_view component : split_text(fields[2], '/')) {
      directory += format_text("{}/", component);
      groups.push_back({directory, is_version_2});
    }
  }
  return groups;
}

std::int64_t get_cgroup_available_memory() {
  std::int64_t available = unlimited;
  for (const Cgroup& group : list_cgroups("memory")) {
    const auto read = [&](const char* name, const char* version_1_name) {
      return read_system_file(group.directory + (group.is_version_2 ? name : version_1_name));
    };
    const auto limit = find_number(read("memory.max", "memory.limit_in_bytes"));
    if (!limit || *limit > unlimited / 2) continue;
    std::int64_t used = find_number(read("memory.current", "memory.usage_in_bytes")).value_or(0);
    // The usage includes the page cache, which the kernel reclaims on demand.
    const std::string statistics = read("memory.stat", "memory.stat");
    for (const char* list : {"active_file ", "inactive_file "}) {
      const std::string key = format_text("\n{}{}", group.is_version_2 ? "" : "total_", list);
      used -= find_number(statistics, key).value_or(0);
    }
    available = std::min(available, *limit - std::clamp<std::int64_t>(used, 0, *limit));
  }
  return available;
}

std::optional<std::int64_t> get_resource_limit(decltype(RLIMIT_AS) resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= unlimited) return std::nullopt;
  return static_cast<std::int64_t>(limit.rlim_cur);
}

std::int64_t get_unused_bytes(decltype(RLIMIT_AS) resource, std::string_view status_key) {
  const std::optional<std::int64_t> limit = get_resource_limit(resource);
  return limit ? *limit - read_status_bytes(status_key) : unlimited;
}

int out_of_memory_exit_code = 1;

/// A crash with memory to spare is a defect, and remains a crash.
void exit_if_out_of_memory(int signal) {
  constexpr std::size_t probe_bytes = std::size_t{64} << 20;
  const bool is_out_of_memory =
      errno == ENOMEM || mmap(nullptr, probe_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
  remove_unfinished_outputs();
  if (is_out_of_memory) {
    constexpr std::string_view message = "gridreach: out of memory\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(out_of_memory_exit_code);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

std::int64_t get_available_memory() {
  const auto free_kib = find_number(read_system_file("/proc/meminfo"), "MemAvailable:");
  return std::min({free_kib ? *free_kib * 1024 : unlimited, get_cgroup_available_memory(),
                   get_unused_bytes(RLIMIT_AS, "VmSize:"),
                   get_unused_bytes(RLIMIT_DATA, "VmData:")});
}

std::int64_t get_resident_memory() {
  malloc_trim(0);  // Otherwise the result would depend on what an earlier pass has freed.
  return read_status_bytes("VmRSS:");
}

std::optional<int> get_cpu_quota() {
  std::int64_t core_count = unlimited;
  for (const auto& [directory, is_version_2] : list_cgroups("cpu")) {
    // Both versions become "QUOTA PERIOD", where no quota is "max" or -1.
    const std::string text = is_version_2 ? read_system_file(directory + "cpu.max")
                                          : read_system_file(directory + "cpu.cfs_quota_us") + " " +
                                                read_system_file(directory + "cpu.cfs_period_us");
    const std::int64_t quota = find_number(text).value_or(0);
    const std::int64_t period = find_number(text, " ").value_or(0);
    if (quota > 0 && period > 0) core_count = std::min(core_count, (quota - 1) / period + 1);
  }
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0 || core_count >= CPU_COUNT(&cores)) {
    return std::nullopt;
  }
  return static_cast<int>(core_count);
}

std::int64_t parse_size(std::string_view text) {
  const std::string lower = to_lower_case(text);
  std::string_view digits = lower;
  if (digits.ends_with('b')) digits.remove_suffix(digits.ends_with("ib") ? 2 : 1);
  const std::size_t unit = digits.empty() ? 0 : std::string_view("kmgt").find(digits.back()) + 1;
  if (unit > 0) digits.remove_suffix(1);
  const std::optional<Value> number = parse_number(trim_whitespace(digits));
  const double bytes = number ? std::ldexp(number->to_double(), 10 * static_cast<int>(unit)) : 0;
  if (!(bytes >= 1 && bytes < 0x1p62))
    fail("{} is not a size such as 512M or 2G", quote_excerpt(text));
  return static_cast<std::int64_t>(bytes);
}

std::string format_size(double bytes) {
  constexpr std::string_view units = "KMGT";
  std::size_t unit = 0;
  for (bytes /= 1024; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return format_text("{}{}", bytes < 10 ? std::ceil(bytes * 10) / 10 : std::ceil(bytes),
                     units[unit]);
}

void handle_allocation_failures(int exit_code) {
  if (!get_resource_limit(RLIMIT_AS) && !get_resource_limit(RLIMIT_DATA)) return;
  out_of_memory_exit_code = exit_code;
  // The main thread's stack may be the mapping that could not grow.
  static std::array<std::byte, 1 << 16> signal_stack;
  const stack_t stack{.ss_sp = signal_stack.data(), .ss_size = signal_stack.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = exit_if_out_of_memory;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : {SIGABRT, SIGSEGV, SIGTRAP}) sigaction(signal, &action, nullptr);
}

}  // namespace gridreach::cli::support
