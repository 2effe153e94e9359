#include "render/regions/corner_sorter.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <span>

namespace gridreach::cli::render {

CornerSorter::CornerSorter(std::int64_t max_bytes)
    : chunk_capacity_(static_cast<std::size_t>(max_bytes) / (2 * sizeof(Corner))) {
  buffer_.reserve(chunk_capacity_);
}

void CornerSorter::sort_buffer() {
  constexpr int digit_bits = 11;
  constexpr std::size_t digit_mask = (1 << digit_bits) - 1;
  std::uint64_t label_bits = 0;
  for (const Corner& corner : buffer_) label_bits |= corner.label;
  workspace_.resize(buffer_.size());
  for (int shift = 0; shift < 64 && label_bits >> shift != 0; shift += digit_bits) {
    const auto get_digit = [&](const Corner& corner) {
      return static_cast<std::uint64_t>(corner.label) >> shift & digit_mask;
    };
    std::array<std::size_t, digit_mask + 1> starts{};
    for (const Corner& corner : buffer_) ++starts[get_digit(corner)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0UZ);
    for (const Corner& corner : buffer_) workspace_[starts[get_digit(corner)]++] = corner;
    buffer_.swap(workspace_);
  }
}

void CornerSorter::spill_chunk() {
  sort_buffer();
  const std::size_t begin = chunks_.empty() ? 0 : chunks_.back().file_end;
  file_.append(std::as_bytes(std::span(buffer_)));
  chunks_.push_back({.file_begin = begin, .file_end = begin + buffer_.size()});
  buffer_.clear();
}

std::size_t CornerSorter::finish() {
  if (chunks_.empty()) {
    sort_buffer();
    chunks_.push_back({.buffer = std::move(buffer_)});
  } else {
    spill_chunk();
  }
  buffer_ = std::vector<Corner>();
  workspace_ = std::vector<Corner>();

  std::size_t max_count = 0;
  for (start_merge(); !heads_.empty();) {
    std::size_t count = 0;
    visit_next_label([&](const Corner* begin, const Corner* end) {
      count += static_cast<std::size_t>(end - begin);
    });
    max_count = std::max(max_count, count);
  }
  start_merge();
  return max_count;
}

void CornerSorter::start_merge() {
  for (std::size_t index = 0; index < chunks_.size(); ++index) {
    Chunk& chunk = chunks_[index];
    chunk.file_next = chunk.file_begin;
    chunk.next = chunk.file_end > 0 ? chunk.buffer.size() : 0;
    if (has_corner(chunk)) heads_.emplace(std::uint64_t{chunk.buffer[chunk.next].label}, index);
  }
}

bool CornerSorter::has_corner(Chunk& chunk) {
  if (chunk.next < chunk.buffer.size()) return true;
  if (chunk.file_next == chunk.file_end) return false;
  // Together, the buffers are no larger than one chunk.
  const std::size_t capacity = std::clamp(chunk_capacity_ / chunks_.size(), 1UZ, 4096UZ);
  chunk.buffer.resize(std::min(capacity, chunk.file_end - chunk.file_next));
  file_.read(chunk.file_next * sizeof(Corner), std::as_writable_bytes(std::span(chunk.buffer)));
  chunk.file_next += chunk.buffer.size();
  chunk.next = 0;
  return true;
}

void CornerSorter::visit_next_label(
    const std::function<void(const Corner*, const Corner*)>& visit) {
  const std::uint64_t label = heads_.top().first;
  while (!heads_.empty() && heads_.top().first == label) {
    const std::size_t index = heads_.top().second;
    heads_.pop();
    Chunk& chunk = chunks_[index];
    const std::size_t begin = chunk.next;
    while (chunk.next < chunk.buffer.size() && chunk.buffer[chunk.next].label == label)
      ++chunk.next;
    visit(chunk.buffer.data() + begin, chunk.buffer.data() + chunk.next);
    if (has_corner(chunk)) heads_.emplace(std::uint64_t{chunk.buffer[chunk.next].label}, index);
  }
}

void CornerSorter::read_next_label(std::vector<Corner>& corners) {
  corners.clear();
  if (heads_.empty()) return;
  visit_next_label(
      [&](const Corner* begin, const Corner* end) { corners.insert(corners.end(), begin, end); });
}

}  // namespace gridreach::cli::render
