#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "landscape/patch.hpp"

namespace gridreach::landscape {

/// The cell faces between each pair of different classes, as a triangular matrix.
class AdjacencyTable {
 public:
  struct Edge {
    std::int64_t face_count = 0;
    double length = 0;
  };

  explicit AdjacencyTable(std::size_t class_count) : edges_(get_index(class_count, 0)) {}

  /// Adds the faces within a row, and between it and the row before.
  void add_row(std::int64_t row, RunRow runs, RunRow previous_runs, const Spacing& spacing) {
    const auto add_faces = [&](const Run& a, const Run& b, std::int64_t count, double length) {
      Edge& edge = edges_[get_index(a.class_index, b.class_index)];
      edge.face_count += count;
      edge.length += length;
    };
    for (std::size_t i = 1; i < runs.size(); ++i) {
      if (runs[i - 1].end != runs[i].begin) continue;
      add_faces(runs[i - 1], runs[i], 1, spacing.get_face_size(1, row, runs[i].begin));
    }
    for_each_overlap(runs, previous_runs, 0, [&](const Run& a, const Run& b) {
      if (a.class_index == b.class_index) return;
      const std::int64_t begin = std::max(a.begin, b.begin), end = std::min(a.end, b.end);
      add_faces(a, b, end - begin, spacing.sum_row_faces(row, begin, end));
    });
  }

  /// `a` and `b` must differ.
  [[nodiscard]] const Edge& get_edge(std::size_t a, std::size_t b) const {
    return edges_[get_index(a, b)];
  }

 private:
  static std::size_t get_index(std::size_t a, std::size_t b) {
    return std::max(a, b) * (std::max(a, b) - 1) / 2 + std::min(a, b);
  }

  std::vector<Edge> edges_;
};

}  // namespace gridreach::landscape
