#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "formats/elevation/terrain_result.hpp"
#include "formats/read_options.hpp"
#include "formats/stops/stops.hpp"

namespace gridreach::cli::commands {

/// The flags that give stops, and their conversion to a model's cells.
class StopInput {
 public:
  std::vector<app::Flag> get_flags();

  [[nodiscard]] bool is_given() const { return file_ || !points_.empty() || !cells_.empty(); }
  [[nodiscard]] const std::optional<std::string>& get_crs() const { return crs_; }

  /// Reads the stops, by default `town_stops`, and finds their cells. It needs no loaded window.
  formats::LocatedStops locate(const formats::ElevationModel& model,
                               std::span<const Point> town_stops,
                               const formats::TextOptions& options);

  /// Throws if a stop lies on a missing cell of the model's window.
  void check_data(const formats::ElevationModel& model, const formats::LocatedStops& stops) const;

  /// For messages: the stop's number, name and input coordinates.
  [[nodiscard]] std::string describe(std::size_t index) const;

 private:
  [[nodiscard]] formats::StopList read(const formats::ElevationModel& model,
                                       std::span<const Point> town_stops,
                                       const formats::TextOptions& options) const;
  [[nodiscard]] std::int64_t find_slice(std::size_t index,
                                        const formats::ElevationModel& model) const;
  /// Where a stop would lie with its two coordinates swapped.
  [[nodiscard]] std::optional<Point> find_swapped_cell(std::size_t index,
                                                       const formats::ElevationModel& model) const;
  [[noreturn]] void fail_outside(std::size_t index, const formats::ElevationModel& model) const;

  std::optional<std::string> file_, layer_name_, crs_;
  std::vector<formats::NamedPoint> points_, cells_;
  formats::StopList list_;
};

}  // namespace gridreach::cli::commands
