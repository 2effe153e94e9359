#include "app/command.hpp"

namespace gridreach::cli::commands {

// Each is defined in the file of its name.
std::unique_ptr<app::Command> make_count();
std::unique_ptr<app::Command> make_label();
std::unique_ptr<app::Command> make_measure();
std::unique_ptr<app::Command> make_contacts();
std::unique_ptr<app::Command> make_sieve();
std::unique_ptr<app::Command> make_fill_holes();
std::unique_ptr<app::Command> make_landscape();
std::unique_ptr<app::Command> make_puzzle();
std::unique_ptr<app::Command> make_band();
std::unique_ptr<app::Command> make_bottleneck();
std::unique_ptr<app::Command> make_vision();
std::unique_ptr<app::Command> make_palette();
std::unique_ptr<app::Command> make_simulate();

}  // namespace gridreach::cli::commands

namespace gridreach::cli::app {

const std::vector<CommandEntry>& get_commands() {
  using namespace commands;
  static const std::vector<CommandEntry> all = {
      {"count", "Count a grid's regions, in all and by class", make_count},
      {"label", "Number the regions, or draw or outline them", make_label},
      {"measure", "Tabulate the size, shape and place of each region or class", make_measure},
      {"contacts", "Tabulate the pairs of regions that touch", make_contacts},
      {"sieve", "Remove regions by size, shape or position", make_sieve},
      {"fill-holes", "Fill the holes of a mask, or of each label", make_fill_holes},
      {"landscape", "Compute landscape metrics of patches, classes and zones", make_landscape},
      {"band", "Find the narrowest band of values that connects stops, and a route", make_band},
      {"bottleneck", "Find the level at which stops or opposite faces connect", make_bottleneck},
      {"vision", "Find where a map or chart fails color-blind readers, and fix it", make_vision},
      {"palette", "Find the colors of a list that color-blind readers confuse", make_palette},
      {"simulate", "Draw a picture as a color-blind viewer sees it", make_simulate},
      {"puzzle", "Solve the color-blindness or the postman problem", make_puzzle},
  };
  return all;
}

}  // namespace gridreach::cli::app
