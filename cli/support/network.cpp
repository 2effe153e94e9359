#include "support/network.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <filesystem>

#include "support/text.hpp"

namespace gridreach::cli::support {
namespace {

bool network_allowed = false;

}  // namespace

bool is_network_path(std::string_view path) {
  constexpr std::array markers{"http://", "https://",  "ftp://",   "/vsicurl",
                               "/vsis3",  "/vsigs",    "/vsiaz",   "/vsiadls",
                               "/vsioss", "/vsiswift", "/vsihdfs", "/vsiwebhdfs"};
  const std::string text = to_lower_case(path);
  std::error_code error;
  return std::ranges::any_of(markers, [&](const char* marker) { return text.contains(marker); }) &&
         !std::filesystem::exists(path, error);
}

void allow_network() { network_allowed = true; }

bool is_network_allowed() { return network_allowed; }

void block_network_unless_allowed() {
  if (network_allowed) return;
  std::array<sock_filter, 4> instructions{{
      {BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
      {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_socket},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | EACCES},
      {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW},
  }};
  const sock_fprog program{instructions.size(), instructions.data()};
  // Emulators such as qemu-user have no seccomp. There, the geo module's own checks remain.
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
          SECCOMP_FILTER_FLAG_TSYNC | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
}

}  // namespace gridreach::cli::support
