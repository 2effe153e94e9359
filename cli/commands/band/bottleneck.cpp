#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "commands/band/terrain_command.hpp"
#include "gridreach/band.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

class BottleneckCommand : public TerrainCommand {
 public:
  BottleneckCommand() : TerrainCommand(true) {}

  app::Usage usage() override {
    const auto set_limit = [this](const std::string& text) {
      limit_ = text == "low" ? Limit::low : Limit::high;
    };
    return {
        "Finds the exact level at which all the stops, or two opposite faces, become connected, "
        "and "
        "the cell where they do: the lowest pass between valleys, the water level that floods a "
        "town, or the threshold at which a sample percolates.\n"
        "The stops, the route and the outputs are those of 'gridreach band'. The exit code is 1 if "
        "missing cells or obstacles leave no connection.",
        make_flags("GRID",
                   {{.name = "--across",
                     .value = "AXIS",
                     .help = "Connect the two faces of an axis instead of stops: z, y, x, or its "
                             "number from 0.",
                     .into = &across_},
                    {.name = "--limit",
                     .value = "high|low",
                     .help = "high, the default, finds the least level such that the cells at or "
                             "below it connect; low finds the greatest for those at or above it.",
                     .into = app::Target(set_limit),
                     .choices = {"high", "low"}}}),
        {{"gridreach bottleneck terrain.tif --cell 115,130 --cell 284,472 --picture pass.png",
          "The lowest pass between two cells, and its map."},
         {"gridreach bottleneck terrain.tif --across x --limit low --mask ridge.tif",
          "The highest ground that spans the model from west to east."}}};
  }

 private:
  [[nodiscard]] std::optional<int> find_face_axis(
      const formats::GridMetadata& metadata) const override {
    if (!across_) return std::nullopt;
    const std::string name = support::to_lower_case(*across_);
    std::vector<std::string> choices;
    for (int axis = 0; axis < metadata.shape.size(); ++axis) {
      const std::string letter(1, "xyz"[metadata.shape.size() - 1 - axis]);
      const std::string& own =
          metadata.axes.empty() ? letter : metadata.axes[static_cast<std::size_t>(axis)].name;
      if (name == own || name == std::to_string(axis)) return axis;
      choices.push_back(support::format_text("{} ({})", own, axis));
    }
    support::fail("--across: must be {}; got {}", support::format_choices(choices),
                  support::quote_excerpt(*across_));
  }

  void search(ModelWindow& window, formats::TerrainResult& result) const override {
    const auto find_band = [&] {
      const Bottleneck found =
          result.across
              ? find_bottleneck(window.cells(), Across{*result.across}, limit_, window.options())
              : find_bottleneck(window.cells(), window.points(), limit_, window.options());
      result.pass = {{found.level, window.to_model_cell(found.cell)}, limit_};
      return make_open_band(found.level, limit_);
    };
    result.band = window.prove_band(find_band);
    // The cell of the relaxed window may lie on a path that only its filled edges complete.
    if (window.is_partial()) find_band();
  }

  std::optional<std::string> across_;
  Limit limit_ = Limit::high;
};

}  // namespace

std::unique_ptr<app::Command> make_bottleneck() { return std::make_unique<BottleneckCommand>(); }

}  // namespace gridreach::cli::commands
