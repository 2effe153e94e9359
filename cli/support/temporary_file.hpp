#pragma once

#include <cstddef>
#include <span>

#include "support/descriptor.hpp"

namespace gridreach::cli::support {

/// A file without a name, in TMPDIR or /var/tmp. It is created on first use.
class TemporaryFile {
 public:
  void append(std::span<const std::byte> bytes);
  void read(std::size_t offset, std::span<std::byte> bytes) const;

  /// Allocates `size` bytes on disk and maps them. The mapping outlives this object.
  std::span<std::byte> map_bytes(std::size_t size);

 private:
  int get_descriptor();

  Descriptor file_;
};

}  // namespace gridreach::cli::support
