#include "commands/band/model_window.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>
#include <optional>
#include <utility>

#include "support/memory.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

constexpr std::int64_t max_cells_read_whole = 1 << 21;
constexpr std::int64_t min_margin = 64;
constexpr std::int64_t cells_per_read = 1 << 20;

/// The least that the band search takes, and enough for the search and the route on any ground.
constexpr std::int64_t min_bytes_per_cell = 3, max_bytes_per_cell = 15;
/// Thread stacks, tables and what the allocator retains.
constexpr std::int64_t fixed_bytes = 6 << 20;

Shape get_box_shape(Shape shape, const formats::CellBox& box) {
  shape[shape.size() - 2] = box.height();
  shape[shape.size() - 1] = box.width();
  return shape;
}

/// Calls `visit(slab, offset)` for pieces of `box` that are not in `known`, which is empty or lies
/// within it. An offset is from the box's corner, and its row is the slice in a volume.
void read_box(formats::GridReader& reader, const formats::CellBox& box,
              const formats::CellBox& known, const std::function<void(const Slab&, Point)>& visit) {
  const formats::GridMetadata& metadata = reader.metadata();
  const bool is_volume = metadata.shape.size() == 3;
  const std::int64_t begin = is_volume ? 0 : box.top;
  const std::int64_t end = is_volume ? metadata.shape[0] : box.bottom;
  const std::int64_t slice_cells = cell_count(metadata.shape) / metadata.shape[0];
  const std::int64_t step = std::max<std::int64_t>(cells_per_read / slice_cells, 1);
  formats::SlabBuffer buffer;
  for (std::int64_t first = begin, count = 0; first < end; first += count) {
    const bool is_beside_known = first >= known.top && first < known.bottom;
    const std::int64_t boundary = is_beside_known ? known.bottom : end;
    count = std::min(step, (first < known.top ? known.top : boundary) - first);
    const auto read_columns = [&](std::int64_t left, std::int64_t right) {
      if (left == right) return;
      visit(is_volume ? reader.read(first, count, buffer)
                      : reader.read_window(first, count, left, right - left, buffer),
            {first - begin, left - box.left});
    };
    read_columns(box.left, is_beside_known ? known.left : box.right);
    if (is_beside_known) read_columns(known.right, box.right);
    reader.release();
  }
}

/// Copies `piece` into `grid`, at an offset on its first two axes. Either may be none.
void copy_piece(AnyGridView piece, Grid& grid, Point offset) {
  if (!piece || !grid.view()) return;
  piece.dtype = grid.dtype();  // A mask is boolean or uint8.
  copy(piece,
       grid.span().slice(0, offset.row, piece.shape[0]).slice(1, offset.column, piece.shape[1]));
}

}  // namespace

ModelWindow::ModelWindow(formats::ElevationModel& model, formats::GridReader& reader,
                         const Job& job, const app::Context& context)
    : model_(model),
      reader_(reader),
      job_(job),
      context_(context),
      memory_limit_(context.get_memory_limit()),
      initial_bytes_(context.max_memory ? support::get_resident_memory() : 0),
      options_{.connectivity = job.connectivity,
               .nodata = model.metadata().nodata,
               .threads = context.threads} {
  const formats::CellBox& domain = model.domain;
  if (job.stops.empty() || model.is_volume() ||
      domain.height() * domain.width() <= max_cells_read_whole) {
    load(domain);
    return;
  }
  const auto [top, bottom] = std::ranges::minmax(job.stops, {}, &Voxel::row);
  const auto [left, right] = std::ranges::minmax(job.stops, {}, &Voxel::column);
  stop_bounds_ = {top.row, bottom.row + 1, left.column, right.column + 1};
  margin_ = min_margin + std::max(stop_bounds_.height(), stop_bounds_.width()) / 2;
  grow();
}

void ModelWindow::grow() {
  include_box({stop_bounds_.top - margin_, stop_bounds_.bottom + margin_,
               stop_bounds_.left - margin_, stop_bounds_.right + margin_});
  margin_ += margin_ / 2;
}

void ModelWindow::include_box(const formats::CellBox& box) {
  const formats::CellBox& domain = model_.domain;
  formats::CellBox window = box.intersect(domain);
  if (slab_.cells) window = window.unite(model_.window());
  if (window.height() * window.width() > domain.height() * domain.width() / 4 * 3) window = domain;
  if (window != model_.window()) load(window);
}

void ModelWindow::load(const formats::CellBox& box) {
  const formats::GridMetadata& metadata = model_.metadata();
  const Shape shape = get_box_shape(metadata.shape, box);
  const std::int64_t count = cell_count(shape);
  if (count >= std::int64_t{1} << 32) {
    support::fail("{}: the answer needs {} cells, but the limit is 2^32; restrict it with --bbox",
                  metadata.name, count);
  }
  const bool is_read_at_once = shape == metadata.shape && !model_.is_reversed();
  held_bytes_ = initial_bytes_ + fixed_bytes + job_.output_bytes + metadata.reader_bytes +
                (count + (is_read_at_once ? 0 : cells_per_read)) * metadata.cell_bytes();
  if (job_.obstacles != nullptr) {
    const formats::GridMetadata& source = job_.obstacles->metadata();
    held_bytes_ += count + source.reader_bytes + cells_per_read * source.cell_bytes();
  }
  options_.max_memory = memory_limit_ - held_bytes_;
  if (options_.max_memory < min_bytes_per_cell * count) {
    reject_for_memory(max_bytes_per_cell * count);
  }

  // The previous window is copied rather than read again, if both fit in memory.
  formats::CellBox known = model_.window();
  if (model_.is_reversed() ||
      known.height() * known.width() * metadata.cell_bytes() > options_.max_memory) {
    known = {};
  }
  if (is_read_at_once || known.height() == 0) buffer_ = {};
  if (is_read_at_once) {
    slab_ = reader_.read_all(buffer_);
  } else {
    const formats::SlabBuffer previous = std::exchange(
        buffer_,
        {Grid(metadata.dtype, shape), metadata.masked ? Grid(DType::boolean, shape) : Grid()});
    const auto store = [&](const Slab& piece, Point offset) {
      copy_piece(piece.cells, buffer_.cells, offset);
      copy_piece(piece.mask, buffer_.mask, offset);
    };
    store({.cells = previous.cells, .mask = previous.mask},
          {known.top - box.top, known.left - box.left});
    read_box(reader_, box, known, store);
    if (model_.is_reversed()) formats::ElevationModel::reverse_order(buffer_.cells.span());
    slab_ = {.cells = buffer_.cells, .mask = buffer_.mask};
  }
  if (job_.obstacles != nullptr) load_obstacles(box);
  model_.set_window(box, slab_);
  options_.mask = slab_.mask;
  options_.avoid = obstacles_;
  points_.clear();
  for (const Voxel stop : job_.stops) {
    points_.emplace_back(stop.slice, stop.row - box.top, stop.column - box.left);
  }
}

/// A missing cell of the obstacle raster is no obstacle.
void ModelWindow::load_obstacles(const formats::CellBox& box) {
  obstacles_ = {};
  obstacles_ = Grid(DType::boolean, {box.height(), box.width()});
  const GridSpan<std::uint8_t> out = obstacles_.as<std::uint8_t>();
  const std::optional<Value>& nodata = job_.obstacles->metadata().nodata;
  read_box(*job_.obstacles, box, {}, [&](const Slab& piece, Point offset) {
    const auto mask = piece.mask ? piece.mask.as<std::uint8_t>() : GridView<std::uint8_t>{};
    dispatch(piece.cells.dtype, [&]<class T>(T) {
      const GridView<T> cells = piece.cells.as<T>();
      const T missing = nodata ? nodata->as<T>().value_or(0) : 0;
      for (std::int64_t row = 0; row < cells.shape[0]; ++row) {
        for (std::int64_t column = 0; column < cells.shape[1]; ++column) {
          const T cell = cells(row, column);
          out(offset.row + row, column) = cell != 0 && cell != missing && !std::isnan(cell) &&
                                          (mask.data == nullptr || mask(row, column) == 0);
        }
      }
    });
  });
}

void ModelWindow::reject_for_memory(std::int64_t working_bytes) const {
  context_.require_memory(static_cast<double>(held_bytes_ + working_bytes),
                          support::format_text("{}: {}", model_.metadata().name,
                                               job_.needs_route ? "the route" : "the search"));
  throw std::bad_alloc();
}

Voxel ModelWindow::to_model_cell(Voxel cell) const {
  return {cell.slice, cell.row + model_.window().top, cell.column + model_.window().left};
}

bool ModelWindow::is_obstacle(Voxel model_cell) const {
  const formats::CellBox& window = model_.window();
  return options_.avoid && window.contains({model_cell.row, model_cell.column}) &&
         obstacles_.as<bool>()(model_cell.row - window.top, model_cell.column - window.left);
}

std::array<bool, 4> ModelWindow::get_open_edges() const {
  const formats::CellBox &window = model_.window(), &domain = model_.domain;
  return {window.top > domain.top, window.bottom<domain.bottom, window.left> domain.left,
          window.right < domain.right};
}

std::vector<AnyGridSpan> ModelWindow::slice_open_edges(const AnyGridSpan& grid) const {
  std::vector<AnyGridSpan> edges;
  const std::array<bool, 4> is_open = get_open_edges();
  for (int edge = 0; grid && edge < 4; ++edge) {
    if (!is_open[static_cast<std::size_t>(edge)]) continue;
    edges.push_back(grid.slice(edge / 2, edge % 2 == 0 ? 0 : grid.shape[edge / 2] - 1, 1));
  }
  return edges;
}

/// With the first stop's value along its open edges, which every band contains, the window is a
/// relaxation: a path that leaves it can follow the edge instead. So the relaxed window's best band
/// is a lower bound, and it is the answer if it also connects the stops in the real window.
Band ModelWindow::prove_band(const std::function<Band()>& search) {
  for (; is_partial(); grow()) {
    Grid stop_value(slab_.cells.dtype, {1, 1});
    copy(slab_.cells.slice(0, points_[0].row, 1).slice(1, points_[0].column, 1), stop_value.span());
    const bool is_hidden = false;
    std::vector<std::pair<AnyGridSpan, Grid>> saved_edges;
    const auto fill_edges = [&](Grid& grid, const void* value) {
      for (const AnyGridSpan& edge : slice_open_edges(grid.span())) {
        copy(edge, saved_edges.emplace_back(edge, Grid(edge.dtype, edge.shape)).second.span());
        copy({value, edge.dtype, edge.shape, {0, 0}}, edge);
      }
    };
    fill_edges(buffer_.cells, stop_value.view().data);
    fill_edges(buffer_.mask, &is_hidden);
    fill_edges(obstacles_, &is_hidden);

    constexpr double infinity = std::numeric_limits<double>::infinity();
    Band band{-infinity, infinity};
    std::size_t min_group_count = 1;
    try {
      band = search();
    } catch (const Unreachable& relaxed) {
      min_group_count = relaxed.groups().size();
    }
    // In reverse, as the edges share their corners.
    for (; !saved_edges.empty(); saved_edges.pop_back()) {
      copy(saved_edges.back().second, saved_edges.back().first);
    }

    auto groups = group_points(slab_.cells, points_, band, options_);
    if (groups.size() > min_group_count) continue;
    if (groups.size() > 1) throw Unreachable(std::move(groups));
    return band;
  }
  return search();
}

Route ModelWindow::plan_route(const Band& band, RouteOptions route_options) {
  for (;; grow()) {
    const Point origin{model_.window().top, model_.window().left};
    route_options.window = {model_.metadata().shape, origin, get_open_edges()};
    std::vector<Point> stops;
    stops.reserve(points_.size());
    for (const Voxel point : points_) stops.push_back({point.row, point.column});
    try {
      Route result = route(slab_.cells, stops, band, options_, route_options);
      for (Point& cell : result.cells) cell = {cell.row + origin.row, cell.column + origin.column};
      return result;
    } catch (const WindowTooSmall&) {
      continue;
    }
  }
}

Grid ModelWindow::find_region(const Band& band, bool is_complete) {
  const auto has_set_cell = [](const AnyGridSpan& edge) {
    for (std::int64_t index = 0; index < cell_count(edge.shape); ++index) {
      if (value_at(edge, index) != 0) return true;
    }
    return false;
  };
  while (true) {
    Grid region = reachable(slab_.cells, points_[0], band, options_);
    if (!is_complete || std::ranges::none_of(slice_open_edges(region.span()), has_set_cell)) {
      return region;
    }
    region = {};
    grow();
  }
}

}  // namespace gridreach::cli::commands
