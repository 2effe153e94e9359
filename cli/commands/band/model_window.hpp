#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "app/command.hpp"
#include "formats/elevation/elevation_model.hpp"
#include "formats/grid/grid_file.hpp"
#include "gridreach/route.hpp"

namespace gridreach::cli::commands {

/// Reads the part of a model that an answer needs. The window starts around the stops, and grows
/// until the answer is provably that of the whole domain. Volumes, small models and jobs without
/// stops are read whole.
class ModelWindow {
 public:
  struct Job {
    int connectivity = 0;
    /// In the cells of the whole model.
    std::span<const Voxel> stops{};
    /// Has the model's shape; its nonzero cells are obstacles. May be null.
    formats::GridReader* obstacles = nullptr;
    bool needs_route = false;
    /// Memory to leave for writing the outputs.
    std::int64_t output_bytes = 0;
  };

  /// Reads the first window. The arguments must outlive this.
  ModelWindow(formats::ElevationModel& model, formats::GridReader& reader, const Job& job,
              const app::Context& context);

  /// The library's arguments for the current window.
  [[nodiscard]] const AnyGridView& cells() const { return slab_.cells; }
  [[nodiscard]] const std::vector<Voxel>& points() const { return points_; }
  [[nodiscard]] const BandOptions& options() const { return options_; }

  [[nodiscard]] bool is_partial() const { return model_.window() != model_.domain; }
  [[nodiscard]] Voxel to_model_cell(Voxel cell) const;
  [[nodiscard]] bool is_obstacle(Voxel model_cell) const;

  /// The result of `search` for the whole domain, where `search` finds the best band of some family
  /// for `cells()`. Throws `Unreachable` with the groups of the whole domain.
  Band prove_band(const std::function<Band()>& search);

  /// The route for the whole domain, in the model's cells.
  Route plan_route(const Band& band, RouteOptions route_options);

  /// The first stop's region in the window. With `is_complete`, the window grows to contain it all.
  Grid find_region(const Band& band, bool is_complete);

  void include_box(const formats::CellBox& box);

  /// Rejects the job with the limit that would leave the library `working_bytes`.
  [[noreturn]] void reject_for_memory(std::int64_t working_bytes) const;

 private:
  void grow();
  void load(const formats::CellBox& box);
  void load_obstacles(const formats::CellBox& box);
  /// As in `RouteWindow`.
  [[nodiscard]] std::array<bool, 4> get_open_edges() const;
  [[nodiscard]] std::vector<AnyGridSpan> slice_open_edges(const AnyGridSpan& grid) const;

  formats::ElevationModel& model_;
  formats::GridReader& reader_;
  Job job_;
  const app::Context& context_;
  formats::CellBox stop_bounds_;
  /// Around `stop_bounds_`, for the next window.
  std::int64_t margin_ = 0;
  /// The limit, what was in use before the first window, and that plus the window and the outputs.
  std::int64_t memory_limit_, initial_bytes_, held_bytes_ = 0;
  /// Owns the cells, unless they are the whole of a memory-mapped file.
  formats::SlabBuffer buffer_;
  Grid obstacles_;
  Slab slab_;
  std::vector<Voxel> points_;
  BandOptions options_;
};

}  // namespace gridreach::cli::commands
