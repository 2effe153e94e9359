#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"
#include "commands/band/model_window.hpp"
#include "commands/band/stop_input.hpp"
#include "commands/band/terrain_output.hpp"
#include "commands/cell_sizes.hpp"
#include "formats/elevation/terrain_result.hpp"
#include "formats/read_options.hpp"

namespace gridreach::cli::commands {

/// What `band` and `bottleneck` share: the model, the stops, the route and the outputs.
class TerrainCommand : public app::Command {
 public:
  app::Exit run(app::Context& context) final;

 protected:
  explicit TerrainCommand(bool is_bottleneck) : is_bottleneck_(is_bottleneck) {}

  /// `own_flags` follow those for the stops.
  std::vector<app::Flag> make_flags(std::string_view grid_name, std::vector<app::Flag> own_flags);

  /// The axis whose faces replace the stops, if any.
  [[nodiscard]] virtual std::optional<int> find_face_axis(
      const formats::GridMetadata& /*metadata*/) const {
    return std::nullopt;
  }

  /// Fills `result.band`, and `result.pass` for a bottleneck.
  virtual void search(ModelWindow& window, formats::TerrainResult& result) const = 0;

 private:
  struct OutputFiles {
    support::OutputFile *route, *mask, *image;
  };

  std::vector<app::Flag> make_route_flags();
  /// The first flag given that asks for a route, or an empty string.
  [[nodiscard]] std::string_view find_route_flag() const;
  void check_flags(const formats::TerrainResult& result) const;
  /// Returns the writer for --route.
  std::optional<RouteWriter> resolve_units(formats::ElevationModel& model,
                                           formats::TerrainResult& result,
                                           support::OutputFile* route_file,
                                           const app::Context& context);
  void plan_route(ModelWindow& window, formats::TerrainResult& result) const;
  void write_region(ModelWindow& window, const formats::TerrainResult& result,
                    const OutputFiles& files, int threads) const;

  bool is_bottleneck_;
  std::string path_;
  formats::ReadOptions read_options_;
  CellSizeFlags cell_size_flags_;
  StopInput stop_input_;
  int connectivity_ = 0;
  RouteOptions route_options_;
  bool is_one_way_ = false, has_plan_flag_ = false, is_town_ = false;
  std::optional<double> slack_;
  std::optional<std::string> vertical_unit_, box_, avoid_path_, route_path_, mask_path_,
      image_path_;
};

}  // namespace gridreach::cli::commands
