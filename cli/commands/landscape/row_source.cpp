#include "commands/landscape/row_source.hpp"

#include <memory>

#include "gridreach/landscape.hpp"

namespace gridreach::cli::commands {

SlabSource make_row_source(formats::GridReader& reader, std::int64_t slab_row_count,
                           double cache_bytes) {
  const formats::GridMetadata& metadata = reader.metadata();
  const auto buffer = std::make_shared<formats::SlabBuffer>();
  SlabSource source{metadata.shape, metadata.dtype, slab_row_count};
  if (static_cast<double>(cell_count(metadata.shape)) *
          static_cast<double>(metadata.cell_bytes()) <=
      cache_bytes) {
    source.read = [buffer, cached = gridreach::make_row_source(reader.read_all(*buffer))](
                      std::int64_t first, std::int64_t count) { return cached.read(first, count); };
  } else {
    source.read = [buffer, &reader](std::int64_t first, std::int64_t count) {
      reader.release();
      return reader.read(first, count, *buffer);
    };
  }
  return source;
}

}  // namespace gridreach::cli::commands
