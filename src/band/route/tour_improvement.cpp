#include <algorithm>
#include <deque>
#include <initializer_list>
#include <utility>

#include "band/route/tour.hpp"
#include "core/base/parallel.hpp"

namespace gridreach::band {
namespace {

/// A tour with no fixed start or direction.
class Cycle {
 public:
  explicit Cycle(Tour tour) : order_(std::move(tour)), indices_(order_.size()) {
    for (std::size_t index = 0; index < order_.size(); ++index) indices_[order_[index]] = index;
  }

  [[nodiscard]] Stop get_next(Stop stop, bool forward) const {
    return order_[forward ? get_next_index(indices_[stop]) : get_previous_index(indices_[stop])];
  }

  /// Replaces the legs a-b and c-d, which point the same way, with a-c and b-d.
  void exchange_legs(Stop a, Stop b, Stop c, Stop d) {
    if (get_next(a, true) != b) {
      std::swap(a, b);
      std::swap(c, d);
    }
    std::size_t first = indices_[b];
    std::size_t last = indices_[c];
    std::size_t length = (last + order_.size() - first) % order_.size() + 1;
    if (2 * length > order_.size()) {
      first = indices_[d];
      last = indices_[a];
      length = order_.size() - length;
    }
    for (; length > 1;
         length -= 2, first = get_next_index(first), last = get_previous_index(last)) {
      std::swap(order_[first], order_[last]);
      indices_[order_[first]] = first;
      indices_[order_[last]] = last;
    }
  }

  Tour rotate_to_depot() && {
    std::rotate(order_.begin(), order_.begin() + static_cast<std::ptrdiff_t>(indices_[0]),
                order_.end());
    return std::move(order_);
  }

 private:
  [[nodiscard]] std::size_t get_next_index(std::size_t index) const {
    return index + 1 == order_.size() ? 0 : index + 1;
  }
  [[nodiscard]] std::size_t get_previous_index(std::size_t index) const {
    return (index == 0 ? order_.size() : index) - 1;
  }

  Tour order_;
  std::vector<std::size_t> indices_;
};

class LocalSearch {
 public:
  LocalSearch(Tour tour, StopGraph& graph)
      : graph_(graph),
        pending_(tour.begin(), tour.end()),
        is_pending_(tour.size(), true),
        cycle_(std::move(tour)) {}

  Tour run() && {
    for (std::size_t iteration = 1; !pending_.empty(); ++iteration) {
      const Stop stop = pending_.front();
      pending_.pop_front();
      is_pending_[stop] = false;
      for (const bool forward : {true, false}) {
        if (try_two_opt(stop, forward) || try_or_opt(stop, forward)) break;
      }
      if (iteration % 256 == 0) base::check_cancellation();
    }
    return std::move(cycle_).rotate_to_depot();
  }

 private:
  /// Whether a leg from `a` to `b`, with `spent` on other new legs, costs less than `saved`.
  bool is_improvement(Stop a, Stop b, Cost spent, Cost saved) {
    return spent < saved && graph_.get_distance(a, b, saved - spent) < saved - spent;
  }

  void revisit(std::initializer_list<Stop> stops) {
    for (const Stop stop : stops) {
      if (!is_pending_[stop]) pending_.push_back(stop);
      is_pending_[stop] = true;
    }
  }

  /// Exchanges the leg that leaves `a` for one to a nearer stop.
  bool try_two_opt(Stop a, bool forward) {
    const Stop b = cycle_.get_next(a, forward);
    const Cost old_leg = graph_.get_distance(a, b);
    for (const auto [c, cost] : graph_.get_neighbors(a)) {
      if (cost >= old_leg) break;
      const Stop d = cycle_.get_next(c, forward);
      if (d == a || !is_improvement(b, d, cost, old_leg + graph_.get_distance(c, d))) continue;
      cycle_.exchange_legs(a, b, c, d);
      revisit({a, b, c, d});
      return true;
    }
    return false;
  }

  /// Moves up to three consecutive stops, starting at `first`, next to one of its neighbors.
  bool try_or_opt(Stop first, bool forward) {
    const Stop before = cycle_.get_next(first, !forward);
    Stop middle = first;
    Stop last = first;
    for (int length = 1; length <= 3; ++length) {
      const Stop after = cycle_.get_next(last, forward);
      const Cost freed = graph_.get_distance(before, first) + graph_.get_distance(last, after);
      const Cost saved = freed - graph_.get_distance(before, after, freed);
      const auto is_moved = [&](Stop stop) {
        return stop == first || stop == middle || stop == last;
      };
      for (const auto [c, cost] : graph_.get_neighbors(first)) {
        if (saved > freed || cost >= saved) break;
        for (const bool onward : {forward, !forward}) {
          const Stop d = cycle_.get_next(c, onward);
          if (is_moved(c) || is_moved(d)) continue;
          if (!is_improvement(last, d, cost, saved + graph_.get_distance(c, d))) continue;
          // Two exchanges insert the segment, reversed, into the leg from `from` to `to`.
          const auto [from, to] = onward == forward ? std::pair(c, d) : std::pair(d, c);
          cycle_.exchange_legs(before, first, from, to);
          cycle_.exchange_legs(before, from, after, last);
          if (from == c) cycle_.exchange_legs(from, last, first, to);
          revisit({before, first, last, after, c, d});
          return true;
        }
      }
      middle = std::exchange(last, after);
    }
    return false;
  }

  StopGraph& graph_;
  std::deque<Stop> pending_;
  std::vector<bool> is_pending_;
  Cycle cycle_;
};

}  // namespace

Tour improve_tour(Tour tour, StopGraph& graph) {
  if (!graph.is_closed()) tour.push_back(graph.size());
  tour = LocalSearch(std::move(tour), graph).run();
  if (tour[1] == graph.size()) std::reverse(tour.begin() + 1, tour.end());
  tour.resize(graph.size());
  return tour;
}

}  // namespace gridreach::band
