#include "gridreach/route.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "band/prober.hpp"
#include "band/route/distance_field.hpp"
#include "band/route/tour.hpp"
#include "band/route/voronoi_links.hpp"
#include "core/base/parallel.hpp"

namespace gridreach {
namespace band {
namespace {

/// The fraction by which the default climb weight may lengthen the shortest route.
constexpr double max_default_detour = 0.001;

constexpr std::int64_t shared_bytes_per_site = 5;
constexpr std::int64_t thread_bytes_per_site = 9;

/// Each thread searches in a field of its own, so memory limits the thread count too.
std::size_t choose_field_count(const Lattice& lattice, const BandOptions& options) {
  const auto site_count = static_cast<std::int64_t>(lattice.size());
  const std::int64_t min_bytes = (shared_bytes_per_site + thread_bytes_per_site) * site_count;
  if (options.max_memory != 0 && options.max_memory < min_bytes) {
    throw MemoryLimitExceeded("the route", min_bytes, options.max_memory);
  }
  const std::int64_t spare_bytes =
      options.max_memory != 0 ? options.max_memory - min_bytes : std::int64_t{2} << 30;
  return static_cast<std::size_t>(
      std::min<std::int64_t>(base::choose_thread_count(options.threads, site_count, 1 << 15),
                             1 + spare_bytes / (thread_bytes_per_site * site_count)));
}

class RoutePlanner {
 public:
  RoutePlanner(const Lattice& lattice, const Ground& ground, std::span<const Point> points,
               const BandOptions& options, const RouteOptions& route_options)
      : lattice_(lattice),
        ground_(ground),
        options_(options),
        route_options_(route_options),
        fields_(std::min(choose_field_count(lattice, options), points.size())),
        model_(lattice, ground, lattice.to_site(points[0]),
               route_options.climb_weight.value_or(0)) {
    std::unordered_map<Site, Stop> stop_by_site;
    for (const Point point : points) {
      const auto [entry, is_new] = stop_by_site.emplace(lattice.to_site(point), sites_.size());
      if (is_new) sites_.push_back(entry->first);
      point_stops_.push_back(entry->second);
    }
    const auto [top, bottom] = std::ranges::minmax(points, {}, &Point::row);
    const auto [left, right] = std::ranges::minmax(points, {}, &Point::column);
    extent_ = 1 + std::max(bottom.row - top.row, right.column - left.column);
  }

  Route plan() {
    try {
      order_visits();
      find_paths();
    } catch (const WindowTooSmall&) {
      // A stop on a mesa is unreachable in a window of any size.
      if (route_options_.max_grade) link_neighbors();
      throw;
    }
    Route route = assemble();
    route.climb_weight = route_options_.climb_weight.value_or(0);
    const double climb = route.climb * ground_.vertical_scale();
    const double weight = max_default_detour * route.length / climb;
    if (route_options_.climb_weight || !std::isnormal(weight)) return route;

    // No leg's cost exceeds that of its shortest path, so length <= L + weight * C = 1.001 L.
    model_ = CostModel(lattice_, ground_, sites_[0], weight, 2 * route.length);
    for (auto& [key, leg] : legs_) leg = {.estimate = model_.compute_path_cost(leg.path)};
    route = {};
    find_paths();
    route = assemble();
    route.climb_weight = weight;
    return route;
  }

 private:
  /// The connection of two stops, from the lesser index to the greater. It serves both directions.
  struct Leg {
    std::optional<Cost> estimate{};
    Path path{};
  };

  [[nodiscard]] bool is_order_exact() const {
    return route_options_.keep_order || sites_.size() <= most_points_for_shortest_route;
  }

  /// Calls `search(field, index)` for each index below `count`, in parallel.
  void for_each_search(std::size_t count,
                       const std::function<void(DistanceField&, std::size_t)>& search) {
    std::atomic<std::size_t> next = 0;
    const auto workers = static_cast<int>(std::min(fields_.size(), count));
    base::parallel_for(workers, workers, options_.checkpoint, [&](std::int64_t worker) {
      std::optional<DistanceField>& field = fields_[static_cast<std::size_t>(worker)];
      for (std::size_t index = next++; index < count; index = next++) {
        if (!field) field.emplace(model_);
        search(*field, index);
        if (index % 64 == 0) base::check_cancellation();
      }
    });
  }

  /// Fills `visits_`, and makes `legs_` the legs between them.
  void order_visits() {
    std::optional<StopGraph> graph;
    const base::CancellationScope cancellation(&options_.checkpoint);
    if (route_options_.keep_order) {
      visits_ = point_stops_;
    } else if (sites_.size() <= 2) {
      visits_.assign_range(std::views::iota(Stop{0}, static_cast<Stop>(sites_.size())));
    } else {
      // While they are cheap, true distances give a better tour than links between neighbors do.
      const std::int64_t search_size =
          std::min(cell_count(ground_.window().model_shape), 9 * extent_ * extent_);
      const bool links_all =
          is_order_exact() || (sites_.size() <= 64 && std::ssize(sites_) * search_size <= 1 << 25);
      graph.emplace(model_, sites_, links_all ? link_all() : link_neighbors(),
                    route_options_.closed);
      visits_ = is_order_exact() ? find_optimal_tour(*graph)
                                 : improve_tour(walk_spanning_tree(*graph), *graph);
    }
    if (route_options_.closed) visits_.push_back(0);

    std::unordered_map<std::uint64_t, Leg> traced_legs = std::exchange(legs_, {});
    for (const auto [a, b] : std::views::pairwise(visits_)) {
      const auto [entry, is_new] = legs_.try_emplace(make_pair_key(a, b));
      if (!is_new || !graph) continue;
      if (auto traced = traced_legs.extract(entry->first))
        entry->second = std::move(traced.mapped());
      entry->second.estimate = graph->get_distance(a, b);
    }
  }

  /// With few stops this also traces the paths into `legs_`, up to a bound on their memory.
  std::vector<Link> link_all() {
    const auto stop_count = static_cast<Stop>(sites_.size());
    std::vector<Link> links(std::size_t{stop_count} * (stop_count - 1) / 2);
    std::vector<Path> paths(links.size());
    std::atomic<std::int64_t> spare_sites = is_order_exact() ? lattice_.size() / 2 : 0;
    for_each_search(stop_count - 1, [&](DistanceField& field, std::size_t source) {
      const auto a = static_cast<Stop>(source);
      field.search_targets(sites_[a], std::span(sites_).subspan(a + 1));
      for (Stop b = a + 1; b < stop_count; ++b) {
        const std::size_t index = std::size_t{b} * (b - 1) / 2 + a;
        const bool is_reached = field.is_reached(sites_[b]);
        links[index] = {is_reached ? field.get_cost(sites_[b]) : infinite_cost, a, b};
        if (!is_reached || spare_sites <= 0) continue;
        paths[index] = field.trace_path(sites_[a], sites_[b]);
        spare_sites -= static_cast<std::int64_t>(paths[index].capacity());
      }
    });
    if (std::ranges::contains(links, infinite_cost, &Link::cost)) return link_neighbors();
    for (const auto& [link, path] : std::views::zip(links, paths)) {
      legs_[make_pair_key(link.a, link.b)].path = std::move(path);
    }
    return links;
  }

  /// Throws `Unreachable` if forbidden steps separate the stops.
  std::vector<Link> link_neighbors() {
    VoronoiLinks voronoi;
    const Cost radius = static_cast<Cost>(extent_) * model_.max_length_cost();
    for_each_search(1, [&](DistanceField& field, std::size_t /*index*/) {
      voronoi = find_voronoi_links(field, model_, sites_, radius);
    });
    // Outside the window, only components that reach its open edges can connect.
    const Stop max_open_components = voronoi.component_count == 1 ? 0 : 1;
    if (voronoi.open_component_count > max_open_components) throw WindowTooSmall();
    if (voronoi.component_count == 1) return std::move(voronoi.links);
    std::vector<std::vector<std::size_t>> groups(voronoi.component_count);
    for (std::size_t point = 0; point < point_stops_.size(); ++point) {
      groups[voronoi.components[point_stops_[point]] - 1].push_back(point);
    }
    throw Unreachable(std::move(groups));
  }

  void find_paths() {
    std::vector<std::pair<std::uint64_t, Leg*>> pending;
    for (auto& [key, leg] : legs_) {
      if (leg.path.empty()) pending.emplace_back(key, &leg);
    }
    // In the order of their sources, consecutive searches share cache lines.
    std::ranges::sort(pending, {}, [&](const auto& entry) { return sites_[entry.first >> 32]; });
    std::atomic<bool> is_disconnected = false;
    for_each_search(pending.size(), [&](DistanceField& field, std::size_t index) {
      if (is_disconnected) return;
      const auto [key, leg] = pending[index];
      leg->path = field.find_path(sites_[key >> 32], sites_[static_cast<Stop>(key)], leg->estimate);
      if (leg->path.empty()) is_disconnected = true;
    });
    if (is_disconnected) link_neighbors();
  }

  [[nodiscard]] Route assemble() const {
    Route route{.shortest = is_order_exact()};
    reserve_cells(route);
    route.cells.push_back(lattice_.to_point(sites_[0]));
    route.distances.push_back(0);
    std::vector<std::size_t> visit_arrivals{0};
    for (const auto [a, b] : std::views::pairwise(visits_)) {
      const Path& path = legs_.at(make_pair_key(a, b)).path;
      for (std::size_t index = 1; index < path.size(); ++index) {
        append_step(route, lattice_.to_point(path[a < b ? index : path.size() - 1 - index]));
      }
      visit_arrivals.push_back(route.cells.size() - 1);
    }

    // Unless their order is kept, points on one cell share its first visit.
    std::vector<std::size_t> stop_visits(sites_.size());
    for (std::size_t visit = visits_.size(); visit-- > 0;) stop_visits[visits_[visit]] = visit;
    const auto get_visit = [&](std::size_t point) {
      return route_options_.keep_order ? point : stop_visits[point_stops_[point]];
    };
    route.order.assign_range(std::views::iota(0UZ, point_stops_.size()));
    std::ranges::stable_sort(route.order, {}, get_visit);
    for (const std::size_t point : route.order) {
      route.arrivals.push_back(visit_arrivals[get_visit(point)]);
    }
    return route;
  }

  /// In a maze, or with many visits in a fixed order, the route can outweigh the lattice.
  void reserve_cells(Route& route) const {
    std::size_t count = 1;
    for (const auto [a, b] : std::views::pairwise(visits_)) {
      count += legs_.at(make_pair_key(a, b)).path.size() - 1;
    }
    const auto bytes =
        static_cast<std::int64_t>(count * (sizeof(Point) + sizeof(double) + 2 * sizeof(Site)) +
                                  fields_.size() * thread_bytes_per_site * lattice_.size());
    if (options_.max_memory != 0 && bytes > options_.max_memory) {
      throw MemoryLimitExceeded("the route", bytes, options_.max_memory);
    }
    route.cells.reserve(count);
    route.distances.reserve(count);
  }

  void append_step(Route& route, Point cell) const {
    const double length = ground_.get_step_length(route.cells.back(), cell);
    const double rise = ground_.get_elevation(cell) - ground_.get_elevation(route.cells.back());
    route.length += length;
    route.climb += std::max(rise, 0.0);
    route.steepest_grade = std::max(route.steepest_grade, ground_.compute_grade(rise, length));
    route.cells.push_back(cell);
    route.distances.push_back(route.length);
  }

  const Lattice& lattice_;
  const Ground& ground_;
  const BandOptions& options_;
  const RouteOptions& route_options_;
  std::vector<std::optional<DistanceField>> fields_;
  CostModel model_;
  /// The site of each stop, and the stop of each of the caller's points.
  std::vector<Site> sites_;
  std::vector<Stop> point_stops_;
  /// The longer side of the points' bounding box, in cells.
  std::int64_t extent_ = 0;
  /// The stops in the order of the route, with the return to the depot.
  std::vector<Stop> visits_;
  /// By `make_pair_key`.
  std::unordered_map<std::uint64_t, Leg> legs_;
};

}  // namespace
}  // namespace band

Route route(const AnyGridView& elevation, std::span<const Point> points, const Band& band,
            const BandOptions& options, const RouteOptions& extras) {
  const band::Terrain terrain("elevation", elevation,
                              band::to_voxels("elevation", elevation, points), options);
  const band::Ground ground(elevation, options.avoid, extras);
  const band::Lattice lattice(band::find_common_region(terrain, band),
                              terrain.connectivity_rank == 2, ground.window().open_edges);
  return band::RoutePlanner(lattice, ground, points, options, extras).plan();
}

}  // namespace gridreach
