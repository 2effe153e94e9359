#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/elevation/elevation_model.hpp"
#include "gridreach/route.hpp"

namespace gridreach::cli::formats {

/// Stops on a model's cells, the depot first. Every stop has a name.
struct LocatedStops {
  std::vector<Voxel> cells{};
  std::vector<std::string> names{};

  static std::string make_default_name(std::size_t index) {
    return "stop " + std::to_string(index + 1);
  }
};

/// A route on the cells of a whole model, with its elevations.
struct RouteProfile : Route {
  RouteProfile(const ElevationModel& model, Route route);

  /// For each of `cells`.
  std::vector<double> elevations;
  /// The first indices in `cells` at which it is lowest and highest.
  std::size_t lowest = 0, highest = 0;
};

/// What `band` or `bottleneck` found, in stored values.
struct TerrainResult {
  struct Pass : Bottleneck {
    Limit limit;
  };

  /// What --slack allows, and the length of the route without it, if there is one.
  struct Slack {
    double height = 0;
    std::optional<double> length_without{};
  };

  const ElevationModel& model;
  /// Empty with `across`.
  const LocatedStops& stops;
  int neighbor_count = 0;
  std::optional<int> across{};
  /// The narrowest band, or that of the bottleneck, which has an infinite end.
  Band band{};
  /// `band` with its slack.
  Band wide_band{};
  std::optional<Pass> pass{};
  std::optional<Slack> slack{};
  std::optional<RouteProfile> route{};
  bool is_route_closed = true;
  /// False if the vertical unit is ambiguous, and so are grades.
  bool has_grades = true;

  /// "315 m to 574 m", "up to 574 m" or "down to 315 m".
  [[nodiscard]] std::string format_band(const Band& limits) const;
  /// `limits`, with the route's extreme in place of a bottleneck's open end.
  [[nodiscard]] Band close_band(const Band& limits) const;
};

}  // namespace gridreach::cli::formats
