#include "band/route/lattice.hpp"

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "core/base/layout.hpp"

namespace gridreach::band {
namespace {

/// The first and the last corner of the box around a dense boolean grid's set cells.
std::pair<Point, Point> find_bounding_box(const AnyGridView& region) {
  const base::AxisOrder axes = base::memory_order(region.shape, region.strides);
  const AnyGridView lines = base::transpose_grid(region, axes);
  const auto length = static_cast<std::size_t>(lines.shape[1]);
  Point first{lines.shape[0], lines.shape[1]};
  Point last;
  for (std::int64_t row = 0; row < lines.shape[0]; ++row) {
    const std::string_view line(static_cast<const char*>(lines.data) + row * lines.shape[1],
                                length);
    const std::size_t start = line.find('\1');
    if (start == std::string_view::npos) continue;
    first = {std::min(first.row, row), std::min(first.column, static_cast<std::int64_t>(start))};
    last = {row, std::max(last.column, static_cast<std::int64_t>(line.rfind('\1')))};
  }
  if (axes[0] == 0) return {first, last};
  return {{first.column, first.row}, {last.column, last.row}};
}

}  // namespace

Lattice::Lattice(const AnyGridView& region, bool allows_diagonals,
                 const std::array<bool, 4>& open_edges)
    : step_count_(allows_diagonals ? 8 : 4) {
  const auto [first, last] = find_bounding_box(region);
  const Shape interior{last.row - first.row + 1, last.column - first.column + 1};
  const std::int64_t rows = interior[0] + 2;
  const std::int64_t columns = interior[1] + 2;
  if (!std::in_range<Site>(rows * columns)) {
    throw std::invalid_argument("elevation: padded by one cell, it must have under 2^32 cells");
  }
  origin_ = {first.row - 1, first.column - 1};
  columns_ = static_cast<Site>(columns);
  states_.resize(static_cast<std::size_t>(rows * columns));
  copy(region.slice(0, first.row, interior[0]).slice(1, first.column, interior[1]),
       {states_.data() + columns + 1, DType::boolean, interior, {columns, 1}});
  for (std::size_t step = 0; step < step_directions.size(); ++step) {
    const Point direction = step_directions[step];
    offsets_[step] = static_cast<Site>(direction.row * columns + direction.column);
  }

  const auto mark_open_edge = [&](Point from, Point to) {
    const Site stride = from.row == to.row ? 1 : columns_;
    for (Site site = to_site(from); site <= to_site(to); site += stride) {
      if (is_usable(site)) states_[site] = on_open_edge;
    }
    has_open_edge_ = true;
  };
  const Point top_right{first.row, last.column};
  const Point bottom_left{last.row, first.column};
  if (open_edges[0] && first.row == 0) mark_open_edge(first, top_right);
  if (open_edges[1] && last.row == region.shape[0] - 1) mark_open_edge(bottom_left, last);
  if (open_edges[2] && first.column == 0) mark_open_edge(first, bottom_left);
  if (open_edges[3] && last.column == region.shape[1] - 1) mark_open_edge(top_right, last);
}

}  // namespace gridreach::band
