#include <cmath>
#include <memory>
#include <optional>
#include <string>

#include "app/command.hpp"
#include "app/json.hpp"
#include "commands/vision/image_input.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

class Simulate final : public app::Command {
 public:
  app::Usage usage() override {
    return {
        .description =
            "Writes an image as a color-blind viewer sees it. Grays and transparency stay as they "
            "are.\nPICTURE is a PNG, JPEG, WebP, GIF, TIFF, SVG or PDF file.",
        .flags = {{.name = "PICTURE",
                   .help = "The image, or - for standard input",
                   .into = &input_,
                   .path = app::Path::input,
                   .required = true},
                  {.name = "--viewer",
                   .value = "VIEWER",
                   .help = "Whose view to draw",
                   .into = &viewer_,
                   .choices = list_viewer_names(),
                   .required = true},
                  {.name = "--severity",
                   .value = "S",
                   .help = "From 0, normal vision, to 1, the default",
                   .into = &severity_},
                  {.name = "--page",
                   .value = "N",
                   .help = "Which page of a file that has several, from 1",
                   .into = &page_},
                  {.name = "--output",
                   .value = "OUT",
                   .help = "A .png, .jpg, .webp or .tif file",
                   .into = &output_,
                   .path = app::Path::output,
                   .required = true,
                   .letter = 'o'}},
        .examples = {{"gridreach simulate map.png --viewer deutan -o seen.png",
                      "The map without green-sensitive cones"},
                     {"gridreach simulate map.png --viewer protan --severity 0.6 -o seen.png",
                      "A milder deficiency"}}};
  }

  app::Exit run(app::Context& context) override {
    if (std::isnan(severity_) || severity_ < 0 || severity_ > 1) {
      support::fail("--severity: must be from 0 to 1");
    }
    support::OutputFile& output = context.outputs.add(output_, api::get_image_extensions());
    apply_cpu_quota(context);
    const support::InputFile file(input_);
    const auto reader = api::get_image_module().open(file, context.threads);
    const int page = page_.value_or(1);
    if ((!page_ && reader->get_page_count() > 1) || page < 1 || page > reader->get_page_count()) {
      support::fail(
          "{}: has {}; choose one with --page", file.name(),
          support::format_count(static_cast<std::uint64_t>(reader->get_page_count()), "page"));
    }
    constexpr int input_and_result_bytes_per_pixel = 8;
    require_page_memory(
        context, file.name(), reader->get_page_size(page - 1),
        input_and_result_bytes_per_pixel + get_encoding_bytes_per_pixel(output.extension()));
    const Grid seen = simulate(image_of(reader->read(page - 1)), viewer_named(viewer_),
                               {.severity = severity_, .threads = context.threads});
    api::write_image(output, image_of(seen));
    context.outputs.commit();
    if (context.json) {
      app::print_json(
          {{"file", input_}, {"viewer", viewer_}, {"severity", severity_}, {"output", output_}});
    }
    return app::Exit::success;
  }

 private:
  std::string input_, viewer_, output_;
  double severity_ = 1;
  std::optional<int> page_;
};

}  // namespace

std::unique_ptr<app::Command> make_simulate() { return std::make_unique<Simulate>(); }

}  // namespace gridreach::cli::commands
