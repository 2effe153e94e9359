#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/text.hpp"

namespace gridreach::cli::geo {

/// Consumes the fields of a binary header, and throws at its end. `name` starts the message.
struct ByteCursor {
  std::string_view rest;
  const std::string& name;

  std::string_view take(std::int64_t size) {
    if (size < 0 || size > std::ssize(rest))
      support::fail("{}: the file is truncated or damaged", name);
    const std::string_view part = rest.substr(0, static_cast<std::size_t>(size));
    rest.remove_prefix(part.size());
    return part;
  }

  std::int64_t take_big_endian(std::int64_t size) {
    std::int64_t number = 0;
    for (const char byte : take(size)) number = number << 8 | static_cast<unsigned char>(byte);
    return number;
  }

  std::int64_t take_little_endian(std::int64_t size) {
    std::int64_t number = 0;
    for (int shift = 0; const char byte : take(size)) {
      number |= std::int64_t{static_cast<unsigned char>(byte)} << shift;
      shift += 8;
    }
    return number;
  }
};

}  // namespace gridreach::cli::geo
