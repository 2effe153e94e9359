#include "commands/grid_input.hpp"

#include "modules/api/grid_formats.hpp"
#include "support/memory.hpp"
#include "support/network.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

formats::AxisSelection parse_selection(std::string_view text) {
  const std::vector<std::string_view> parts = support::split_text(text, '=');
  const std::optional<Value> number =
      parts.size() == 2 ? support::parse_number(support::trim_whitespace(parts[1])) : std::nullopt;
  const std::optional<std::int64_t> index = number ? number->as<std::int64_t>() : std::nullopt;
  if (!index || *index < 0) {
    support::fail("expected AXIS=INDEX with an index from 0, such as c=1; got {}",
                  support::quote_excerpt(text));
  }
  return {support::to_lower_case(support::trim_whitespace(parts[0])), *index};
}

std::unique_ptr<formats::GridReader> register_input(std::unique_ptr<formats::GridReader> reader,
                                                    app::Context& context) {
  for (const std::string& file : reader->metadata().files) context.outputs.protect(file);
  // Smaller grids use one thread anyway, and reading the quota would slow their start-up.
  constexpr std::int64_t min_parallel_cell_count = 1 << 21;
  if (context.threads == 0 && cell_count(reader->metadata().shape) >= min_parallel_cell_count) {
    context.threads = support::get_cpu_quota().value_or(0);
  }
  return reader;
}

}  // namespace

std::vector<app::Flag> make_read_flags(formats::ReadOptions& options) {
  app::Target add_selection([&options](const std::string& text) {
    for (const std::string_view part : support::split_text(text, ','))
      options.selections.push_back(parse_selection(part));
  });
  add_selection.repeats = true;
  return {
      {.name = "--layer",
       .value = "LAYER",
       .help = "The band, page or variable to read, by name or by number from 1.",
       .into = &options.layer},
      {.name = "--select",
       .value = "AXIS=INDEX",
       .help = "Read one index, from 0, of the axis c, t, z or series. Repeat it for more axes.",
       .into = add_selection},
      {.name = "--axes",
       .value = "LETTERS",
       .help = "Declare the file's axes, such as ZYX or TCYX, instead of its own.",
       .into = &options.axes},
      {.name = "--nodata",
       .value = "VALUE",
       .help = "The stored value of missing cells, instead of the file's own; or none.",
       .into = &options.nodata},
      {.name = "--assign-crs",
       .value = "CRS",
       .help = "The CRS of the raster's coordinates, such as EPSG:32618, instead of its own.",
       .into = &options.assigned_crs},
      {.name = "--allow-network",
       .help = "Let an input file, such as a mosaic, refer to URLs.",
       .into = app::Target([](const std::string&) { support::allow_network(); })},
      {.name = "--encoding",
       .value = "NAME",
       .help = "The encoding of text inputs, such as cp1252. The default is UTF-8.",
       .into = &options.text.encoding},
      {.name = "--header",
       .value = "yes|no",
       .help = "Whether the first row of a text grid holds column names.",
       .into = app::Target(
           [&options](const std::string& text) { options.text.has_header = text == "yes"; }),
       .choices = {"yes", "no"}},
      {.name = "--empty",
       .value = "nodata|skip",
       .help = "Whether an empty field of a text grid is a missing cell or is ignored.",
       .into = app::Target([&options](const std::string& text) {
         options.text.empty_fields =
             text == "skip" ? formats::EmptyFields::skip : formats::EmptyFields::nodata;
       }),
       .choices = {"nodata", "skip"}},
      {.name = "--separator",
       .value = "CHARACTER",
       .help = "The field separator of a text grid; none makes each character a cell.",
       .into = &options.text.separator},
  };
}

std::unique_ptr<formats::GridReader> open_input(const std::string& path,
                                                const formats::ReadOptions& options,
                                                app::Context& context) {
  return register_input(api::open_grid(path, options), context);
}

std::unique_ptr<formats::GridReader> open_input(const support::InputFile& file,
                                                const formats::ReadOptions& options,
                                                app::Context& context) {
  return register_input(api::open_grid(file, options), context);
}

}  // namespace gridreach::cli::commands
