#include "app/command.hpp"
#include "app/terminal.hpp"
#include "formats/text/puzzles.hpp"
#include "gridreach/band.hpp"
#include "gridreach/regions.hpp"
#include "support/input_file.hpp"

namespace gridreach::cli::commands {
namespace {

void solve_colorblind(const support::InputFile& file, const app::Context& context) {
  Grid storage;
  const AnyGridView painting = formats::parse_painting(file.bytes(), file.name(), storage);
  const std::uint64_t normal = count(painting, {.threads = context.threads});
  const std::uint64_t colorblind =
      count(painting, {.same = {{'R', 'G'}}, .threads = context.threads});
  if (context.json) {
    app::print_line(R"({{"regions":{},"colorblind_regions":{}}})", normal, colorblind);
  } else {
    app::print_line("{} {}", normal, colorblind);
  }
}

void solve_postman(const support::InputFile& file, const app::Context& context) {
  const formats::Town town = formats::parse_town(file.bytes(), file.name());
  const Band band = narrowest_band(town.altitude, town.stops, {.threads = context.threads});
  if (context.json) {
    app::print_line(R"({{"low":{},"high":{},"width":{}}})", support::format_number(band.low),
                    support::format_number(band.high), support::format_number(band.width()));
  } else {
    app::print_line("{}", support::format_number(band.width()));
  }
}

class PuzzleCommand : public app::Command {
 public:
  app::Usage usage() override {
    return {
        .description =
            "colorblind reads N, then N rows of N letters from R, G and B. It prints the number of "
            "regions, and the number when R and G are one color.\n"
            "postman reads N, then N rows of N characters (one P, at least one K, and dots), then "
            "N rows of N altitudes. It prints the least difference between the highest and lowest "
            "altitude on a tour from P through every K, with steps to any of 8 neighbors.",
        .flags = {{.name = "PUZZLE",
                   .help = "colorblind or postman.",
                   .into = &puzzle_,
                   .choices = {"colorblind", "postman"},
                   .required = true},
                  {.name = "FILE",
                   .help = "The input. By default, standard input.",
                   .into = &path_,
                   .path = app::Path::input}},
        .examples = {{"gridreach puzzle colorblind painting.txt", "Count a painting's regions."},
                     {"gridreach puzzle postman < town.txt", "Read a town from standard input."}},
    };
  }

  app::Exit run(app::Context& context) override {
    const support::InputFile file(path_);
    (puzzle_ == "colorblind" ? solve_colorblind : solve_postman)(file, context);
    return app::Exit::success;
  }

 private:
  std::string puzzle_;
  std::string path_ = "-";
};

}  // namespace

std::unique_ptr<app::Command> make_puzzle() { return std::make_unique<PuzzleCommand>(); }

}  // namespace gridreach::cli::commands
