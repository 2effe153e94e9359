#include "core/scan/neighborhood.hpp"

#include <algorithm>
#include <span>

namespace gridreach::scan {
namespace {

using Step = std::array<int, scan_axes>;
using Role = simd::FilterTerm::Role;

/// Diagonals in one plane are listed in pairs, the one that is negative on both axes first.
constexpr std::array<Step, plane::max_directions> steps = {{{-1, 0, 0},
                                                            {0, -1, 0},
                                                            {0, 0, -1},
                                                            {-1, 0, -1},
                                                            {-1, 0, 1},
                                                            {0, -1, -1},
                                                            {0, -1, 1},
                                                            {-1, -1, 0},
                                                            {-1, 1, 0},
                                                            {-1, -1, -1},
                                                            {-1, -1, 1},
                                                            {-1, 1, -1},
                                                            {-1, 1, 1}}};

class Builder {
 public:
  Builder(const Shape& shape, const ConnectivityPredicate& predicate, Outside outside)
      : shape_(shape),
        transitive_(predicate.is_transitive()),
        compares_values_(predicate.compares_values()),
        outside_(outside) {}

  /// Leaves `distance` 0 where the neighbor does not exist.
  [[nodiscard]] Direction direction(int number, int connectivity_rank) const {
    const Step& step = steps[number];
    std::array<int, scan_axes> all_axes{};
    std::size_t moves = 0;
    for (int axis = 0; axis < scan_axes; ++axis) {
      if (step[axis] == 0) continue;
      if (shape_[axis] < 2) return {};
      all_axes[moves++] = axis;
    }
    if (moves > static_cast<std::size_t>(connectivity_rank)) return {};
    const std::span axes(all_axes.data(), moves);

    Direction direction{compute_distance(step), compute_distance(step) + step[column_axis]};
    direction.candidates.reserve(8);
    direction.adjacencies.reserve(8);
    const bool compared = moves == 1 && compares_values_;
    require_neighbor(step, compared, direction);
    if (compared && !direction.candidates.empty()) {
      direction.candidates.push_back({0, plane::link(number), Role::keep});
    }
    if (moves > 1) drop_indirectly_linked(step, axes, direction.candidates);

    direction.adjacencies.push_back({0, plane::link(number), Role::keep});
    for (int axis = moves == 1 ? number + 1 : 0; axis < scan_axes; ++axis) {
      if (step[axis] == 0 && shape_[axis] > 1)
        drop_implied_links(number, axis, direction.adjacencies);
    }
    if (moves == 2 && step[axes[1]] == 1)
      drop_implied_links(number, number - 1, direction.adjacencies);
    return direction;
  }

 private:
  [[nodiscard]] std::int64_t compute_distance(const Step& step) const {
    return -((step[slice_axis] * shape_[row_axis] + step[row_axis]) * shape_[column_axis] +
             step[column_axis]);
  }

  /// Both cells are inside, and the step does not leave one side of the grid for the other.
  void require_neighbor(const Step& step, bool compared, Direction& direction) const {
    for (const int axis : {row_axis, column_axis}) {
      if (step[axis] == 0) continue;
      const std::int64_t lower_end = step[axis] < 0 ? 0 : direction.distance;
      direction.candidates.push_back({lower_end, plane::edge(axis), Role::drop});
    }
    if (outside_ == Outside::any || (outside_ == Outside::by_value && !compared)) {
      direction.candidates.push_back({0, plane::inside, Role::keep});
    }
    if (outside_ == Outside::any) {
      direction.candidates.push_back({direction.distance, plane::inside, Role::keep});
    }
  }

  /// The link that a step from `from` along one axis would use; it is stored at its later cell.
  [[nodiscard]] PlaneTerm make_face_term(Step from, int axis, int sign, Role role) const {
    from[axis] += std::max(sign, 0);
    return {compute_distance(from), plane::link(axis), role};
  }

  /// A diagonal link is redundant if a path of face links joins its ends. With a transitive
  /// predicate one link at either end suffices, since the rest of the path is a shorter step
  /// between equal cells.
  void drop_indirectly_linked(const Step& step, std::span<int> axes,
                              std::vector<PlaneTerm>& terms) const {
    if (transitive_) {
      for (const int axis : axes) {
        terms.push_back(make_face_term({}, axis, step[axis], Role::drop));
        // In a mask, both links of such a path are equivalent to its corner being inside.
        if (!compares_values_ && axes.size() == 2) continue;
        terms.push_back(make_face_term(step, axis, -step[axis], Role::drop));
      }
      return;
    }
    do {
      Step at{};
      for (const int axis : axes) {
        terms.push_back(make_face_term(at, axis, step[axis],
                                       axis == axes.back() ? Role::drop : Role::with_next));
        at[axis] = step[axis];
      }
    } while (std::next_permutation(axes.begin(), axes.end()));
  }

  /// A link is implied if it closes a parallelogram with the same link one `side` step earlier. The
  /// sides never depend on this direction, so the implications have no cycle.
  void drop_implied_links(int number, int side, std::vector<PlaneTerm>& terms) const {
    if (!transitive_)
      terms.push_back({compute_distance(steps[number]), plane::link(side), Role::with_next});
    terms.push_back({0, plane::link(side), Role::with_next});
    terms.push_back({compute_distance(steps[side]), plane::link(number), Role::drop});
  }

  Shape shape_;
  bool transitive_, compares_values_;
  Outside outside_;
};

}  // namespace

Neighborhood make_neighborhood(const Shape& shape, int connectivity_rank,
                               const ConnectivityPredicate& predicate, Outside outside) {
  const Builder builder(shape, predicate, outside);
  Neighborhood neighborhood;
  const int directions = connectivity_rank == 1 ? scan_axes : plane::max_directions;
  neighborhood.directions.reserve(static_cast<std::size_t>(directions));
  for (int number = 0; number < directions; ++number) {
    const auto& direction =
        neighborhood.directions.emplace_back(builder.direction(number, connectivity_rank));
    neighborhood.behind = std::max(neighborhood.behind, direction.distance);
    for (const PlaneTerm& term : direction.candidates) {
      neighborhood.ahead = std::max(neighborhood.ahead, -term.distance);
      neighborhood.behind = std::max(neighborhood.behind, term.distance);
    }
  }
  return neighborhood;
}

}  // namespace gridreach::scan
