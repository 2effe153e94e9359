#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "support/temporary_file.hpp"

namespace gridreach::cli::render {

/// Directions on a grid, in clockwise order. Rows increase to the south.
enum Heading : std::uint8_t { east, south, west, north };

/// A vertex of a region's outline, which runs with the region on its right.
struct Corner {
  std::uint64_t label : 60;
  std::uint64_t incoming : 2;
  std::uint64_t outgoing : 2;
  std::int32_t row, column;
};

/// Groups corners by label, keeping their order: an external merge sort. Chunks are radix sorted,
/// and go to a temporary file if there are several.
class CornerSorter {
 public:
  /// Takes about `max_bytes` while corners are added.
  explicit CornerSorter(std::int64_t max_bytes);

  void add_corner(const Corner& corner) {
    if (buffer_.size() == chunk_capacity_) spill_chunk();
    buffer_.push_back(corner);
  }

  /// Call it after the last corner. Returns the largest number of corners with one label.
  std::size_t finish();

  /// Replaces `corners` with those of the next label; with none after the last.
  void read_next_label(std::vector<Corner>& corners);

 private:
  /// A sorted chunk: the corners in memory, then a range of the file.
  struct Chunk {
    std::vector<Corner> buffer{};
    std::size_t next = 0;
    std::size_t file_begin = 0, file_next = 0, file_end = 0;
  };

  void sort_buffer();
  void spill_chunk();
  void start_merge();
  /// Refills the chunk's buffer if needed; false at its end.
  bool has_corner(Chunk& chunk);
  void visit_next_label(const std::function<void(const Corner*, const Corner*)>& visit);

  std::size_t chunk_capacity_;
  std::vector<Corner> buffer_, workspace_;
  std::vector<Chunk> chunks_;
  support::TemporaryFile file_;
  /// Each unfinished chunk's next label and its index, least first.
  using Head = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
};

}  // namespace gridreach::cli::render
