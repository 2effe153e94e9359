#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gridreach/route.hpp"

namespace gridreach::band {

/// A cell's row-major position in a lattice.
using Site = std::uint32_t;

/// Consecutive neighbors, both ends included.
using Path = std::vector<Site>;

/// The four face steps come first, and step `i ^ 1` is the reverse of step `i`.
inline constexpr std::array<Point, 8> step_directions{
    {{0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}}};

/// The cells that a route may use, cropped to their bounding box and padded with blocked cells.
class Lattice {
 public:
  /// `region` is a dense boolean grid with at least one cell set. `open_edges` is as in
  /// `RouteWindow`.
  Lattice(const AnyGridView& region, bool allows_diagonals, const std::array<bool, 4>& open_edges);

  [[nodiscard]] std::size_t size() const { return states_.size(); }
  [[nodiscard]] bool is_usable(std::size_t site) const { return states_[site] != blocked; }
  [[nodiscard]] bool has_open_edge() const { return has_open_edge_; }
  [[nodiscard]] bool is_on_open_edge(Site site) const { return states_[site] == on_open_edge; }

  [[nodiscard]] Site to_site(Point cell) const {
    return static_cast<Site>((cell.row - origin_.row) * columns_ + cell.column - origin_.column);
  }
  [[nodiscard]] Point to_point(Site site) const {
    return {origin_.row + site / columns_, origin_.column + site % columns_};
  }

  [[nodiscard]] std::size_t step_count() const { return step_count_; }
  [[nodiscard]] Site get_neighbor(Site site, std::size_t step) const {
    return site + offsets_[step];
  }

 private:
  static constexpr std::uint8_t blocked = 0, on_open_edge = 2;

  Point origin_;
  Site columns_ = 0;
  std::vector<std::uint8_t> states_;
  bool has_open_edge_ = false;
  std::size_t step_count_;
  std::array<Site, step_directions.size()> offsets_{};
};

}  // namespace gridreach::band
