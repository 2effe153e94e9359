#include <memory>

#include "app/command.hpp"
#include "app/terminal.hpp"
#include "commands/vision/image_input.hpp"
#include "commands/vision/vision_json.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

Rgb parse_color_argument(const std::string& text) {
  // An unquoted # starts a comment in the shell, so it is optional.
  const auto parsed = parse_css_color(text).or_else([&] { return parse_css_color("#" + text); });
  if (!parsed || parsed->opacity < 1) {
    support::fail(
        "COLOR: {} is not an opaque CSS color, such as '#D62728', 'rgb(214,39,40)' or red",
        support::quote_excerpt(text));
  }
  return parsed->color;
}

class Palette final : public app::Command {
 public:
  app::Usage usage() override {
    return {.description =
                "Finds the pairs in a list of colors that color-blind readers confuse, and "
                "suggests replacements. The exit code is 1 for a finding.",
            .flags = {{.name = "COLOR",
                       .help = "Two or more CSS colors; the # of a hex color is optional",
                       .into = &colors_,
                       .required = true},
                      {.name = "--use",
                       .value = "USE",
                       .help = "What the colors draw: areas by default, lines and dots, or the "
                               "stops of a gradient",
                       .into = &use_,
                       .choices = {"areas", "lines", "gradient"}},
                      make_judged_viewers_flag(viewers_)},
            .examples = {{"gridreach palette D62728 2CA02C 1F77B4", "Check three fills"},
                         {"gridreach palette navy teal gold --use lines",
                          "Check the colors of a line chart"}}};
  }

  app::Exit run(app::Context& context) override {
    std::vector<Rgb> colors(colors_.size());
    std::ranges::transform(colors_, colors.begin(), parse_color_argument);
    if (colors.size() < 2)
      support::fail("COLOR: give at least two colors; quote any that starts with #");
    const VisionReport report = check_palette(colors, parse_palette_use(use_),
                                              make_vision_options(viewers_, context.threads));
    const Repair repair = suggest_repair(report);
    if (context.json) {
      app::Json object{{"use", use_}};
      add_vision_fields(object, report, repair);
      app::print_json(object);
    } else {
      app::print_raw(describe(report, repair));
    }
    return report.verdict == Verdict::pass ? app::Exit::success : app::Exit::finding;
  }

 private:
  std::vector<std::string> colors_, viewers_;
  std::string use_ = "areas";
};

}  // namespace

std::unique_ptr<app::Command> make_palette() { return std::make_unique<Palette>(); }

}  // namespace gridreach::cli::commands
