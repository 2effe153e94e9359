#pragma once

#include <string_view>

/// Marks a module's entry point: `GRIDREACH_MODULE_ENTRY GeoModule* gridreach_geo() { ... }`.
#define GRIDREACH_MODULE_ENTRY extern "C" __attribute__((visibility("default")))

namespace gridreach::cli::support {

/// Loads the module on first use, from a directory beside the executable's. It is never unloaded.
void* module_symbol(std::string_view module, const char* symbol);

/// The object that a module's entry point returns.
template <class Interface>
Interface& load_module(std::string_view module, const char* entry) {
  return *reinterpret_cast<Interface* (*)()>(module_symbol(module, entry))();
}

}  // namespace gridreach::cli::support
