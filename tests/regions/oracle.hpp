#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "gridreach/gridreach.hpp"

/// The region functions in their simplest form: cell by cell, on doubles.
namespace gridreach::oracle {

using Index = std::array<std::int64_t, 3>;

struct GridModel {
  Shape shape;
  /// In row-major order, as is `mask`, which may be empty.
  std::vector<double> values;
  std::vector<std::uint8_t> mask;
  int connectivity_rank = 1;
  std::optional<double> background, nodata;
  std::vector<std::vector<double>> same;
  double tolerance = 0;
  std::vector<int> wrap;

  [[nodiscard]] Index get_index(std::size_t cell) const;
  /// Empty beyond an edge that is not periodic.
  [[nodiscard]] std::optional<std::size_t> find_neighbor(std::size_t cell, const Index& step) const;
  [[nodiscard]] double get_class(double value) const;
};

/// The offset to each neighbor of a cell.
std::vector<Index> list_steps(const GridModel& model);

struct Regions {
  std::vector<std::uint64_t> labels;
  /// Indexed by label - 1.
  std::vector<std::vector<std::size_t>> cells;
  std::vector<double> values;
};

Regions flood_fill(const GridModel& model);

using Faces = std::map<std::pair<std::uint64_t, std::uint64_t>, std::int64_t>;
Faces count_shared_faces(const GridModel& model, const Regions& regions);

}  // namespace gridreach::oracle
