#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

/// Each target defines this. It may reject its input with a `std::runtime_error`, and nothing else.
void parse(std::string_view bytes);

inline void require(bool condition) {
  if (!condition) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is a single file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    parse({reinterpret_cast<const char*>(data), size});
  } catch (const std::runtime_error& error) {
    require(*error.what() != '\0');
  }
  return 0;
}
