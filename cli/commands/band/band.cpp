#include "gridreach/band.hpp"

#include <memory>

#include "commands/band/terrain_command.hpp"

namespace gridreach::cli::commands {
namespace {

class BandCommand : public TerrainCommand {
 public:
  BandCommand() : TerrainCommand(false) {}

  app::Usage usage() override {
    return {
        "Finds the narrowest range of elevations, or of a volume's values, within which all the "
        "stops are connected, and on request a route that stays in it. The first stop is the "
        "depot.\n"
        "For up to 12 stops the order of the visits is optimal; for more, the route is at most "
        "twice "
        "as long as the shortest. Its length is horizontal, in meters where the model has a CRS.\n"
        "The exit code is 1 if missing cells, obstacles or --max-grade separate the stops. Of a "
        "large model, only the window that the answer needs is read.",
        make_flags("DEM", {}),
        {{"gridreach band terrain.tif --cell 321,176 --cell 87,487", "The band between two cells."},
         {"gridreach band terrain.tif --stops stops.csv --route round.gpx --picture round.png",
          "A round trip for a GPS, and its map."},
         {"gridreach band terrain.tif --stops stops.csv --slack 50",
          "What 50 m more on each side would save."},
         {"gridreach band terrain.tif --stops stops.csv --slack 200 --one-way --max-grade 30%",
          "A one-way route without steep steps."},
         {"gridreach band postman.txt --picture town.png", "Why a puzzle has its answer."}}};
  }

 private:
  void search(ModelWindow& window, formats::TerrainResult& result) const override {
    result.band = window.prove_band(
        [&] { return narrowest_band(window.cells(), window.points(), window.options()); });
  }
};

}  // namespace

std::unique_ptr<app::Command> make_band() { return std::make_unique<BandCommand>(); }

}  // namespace gridreach::cli::commands
