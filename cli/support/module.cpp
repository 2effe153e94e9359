#include "support/module.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "support/network.hpp"
#include "support/text.hpp"

namespace gridreach::cli::support {

void* module_symbol(std::string_view module, const char* symbol) {
  const std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe").parent_path() /
                                     GRIDREACH_MODULES / format_text("{}.so", module);
  block_network_unless_allowed();
  void* library = dlopen(path.lexically_normal().c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address == nullptr) fail("cannot load the {} module: {}", module, dlerror());
  return address;
}

}  // namespace gridreach::cli::support
