#include "app/json.hpp"
#include "commands/regions/slab_flow.hpp"
#include "formats/notation.hpp"

namespace gridreach::cli::commands {
namespace {

class CountCommand : public app::Command {
 public:
  app::Usage usage() override {
    return {
        .description =
            "A region is a set of neighboring cells of one class. Missing cells are in none. "
            "In a color image each color is a class, and a TIFF of several pages is a volume.",
        .flags = input_.flags({}),
        .examples = {{"gridreach count cover.tif --connectivity 8",
                      "Count patches, joining cells across corners too."},
                     {"gridreach count cover.tif --same 41,42,43",
                      "Treat three kinds of forest as one."},
                     {"gridreach count mask.npy --background 0 --json",
                      "Count the objects in a mask, for a script."}},
    };
  }

  app::Exit run(app::Context& context) override {
    input_.open(context, formats::GeoreferenceMode::passed_through);
    const auto take = [&](const ClassCountPart& part) {
      context.json ? print_as_json(part) : print_as_text(part);
    };
    count_by_class(SlabFlow(input_, {.job = Job::count}, context).source(), take, input_.options());
    return app::Exit::success;
  }

 private:
  /// The mask of --range has no names.
  [[nodiscard]] std::string_view get_name(const ClassCount& entry) const {
    return input_.options().value_range ? ""
                                        : formats::get_class_name(entry.value, input_.metadata());
  }

  /// Streams the classes, since a grid of measurements can have millions.
  void print_as_json(const ClassCountPart& part) const {
    const formats::GridMetadata& metadata = input_.metadata();
    std::string text;
    if (part.first_index == 0) {
      text = support::format_text(R"({{"regions":{},"connectivity":{},"classes":[)",
                                  part.region_count, input_.neighbors());
    }
    std::uint64_t index = part.first_index;
    for (const ClassCount& entry : part.classes) {
      const app::Json value = metadata.notation == formats::Notation::numbers
                                  ? app::to_json_number(entry.value, metadata.dtype)
                                  : app::Json(formats::format_value(entry.value, metadata));
      const std::string_view name = get_name(entry);
      text += support::format_text(R"({}{{"value":{},"regions":{},"cells":{}{}}})",
                                   index++ == 0 ? "" : ",", app::format_json(value), entry.regions,
                                   entry.cells,
                                   name.empty() ? "" : R"(,"name":)" + app::format_json(name));
    }
    app::print_raw(index == part.class_count ? text + "]}\n" : text);
  }

  void print_as_text(const ClassCountPart& part) const {
    if (part.first_index > 0) return;
    app::print_line("{}", input_.summary(part.region_count));
    // With a tolerance, regions have no class in common.
    if (part.classes.empty() || input_.options().tolerance.to_double() != 0) return;
    constexpr std::size_t max_rows = 1000;
    const std::span classes = part.classes.first(std::min(part.classes.size(), max_rows));
    const bool has_names = std::ranges::any_of(
        classes, [&](const ClassCount& entry) { return !get_name(entry).empty(); });
    std::vector<std::vector<std::string>> rows = {{"class", "regions", "cells"}};
    if (has_names) rows[0].emplace_back("name");
    for (const ClassCount& entry : classes) {
      rows.push_back({formats::format_value(entry.value, input_.metadata()),
                      std::to_string(entry.regions), std::to_string(entry.cells)});
      if (has_names) rows.back().push_back(support::escape_control_codes(get_name(entry)));
    }
    app::print_table(rows);
    if (part.class_count > classes.size()) {
      app::print_line("and {} more; --json lists them all", part.class_count - classes.size());
    }
  }

  RegionInput input_;
};

}  // namespace

std::unique_ptr<app::Command> make_count() { return std::make_unique<CountCommand>(); }

}  // namespace gridreach::cli::commands
