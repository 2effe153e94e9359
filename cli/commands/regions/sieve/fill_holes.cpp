#include "commands/regions/sieve/replacement_output.hpp"
#include "commands/regions/sieve/size_argument.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

class FillHolesCommand : public app::Command {
 public:
  app::Usage usage() override {
    std::vector<app::Flag> flags{
        output_.get_flag(),
        {.name = "--max-size",
         .value = "SIZE",
         .help = "Fill only holes of at most this many cells, or this area, such as 1ha or 50mm3.",
         .into = app::Target([this](const std::string& text) { max_size_.emplace(text); })}};
    flags.append_range(size_flags_.get_flags());
    return {
        .description =
            "A hole is a region of background that touches neither the grid's edge nor a missing "
            "cell, and whose neighbors are all of one class. It takes their value. The background "
            "is 0 by default, and --connectivity is that of the background.",
        .flags = input_.flags(std::move(flags)),
        .examples = {{"gridreach fill-holes mask.npy -o solid.npy",
                      "Fill the holes of each object."},
                     {"gridreach fill-holes stain.npy -o mask.npy --range 100,",
                      "Threshold an image and fill the holes of the mask."}},
    };
  }

  app::Exit run(app::Context& context) override {
    output_.reserve(context);
    const bool uses_sizes = max_size_ && max_size_->has_unit();
    input_.open(context, uses_sizes ? formats::GeoreferenceMode::used
                                    : formats::GeoreferenceMode::passed_through);
    std::optional<CellSizes> sizes;
    if (uses_sizes) sizes = size_flags_.compute_sizes(input_.metadata());
    FillHolesOptions rule;
    if (max_size_) {
      if (uses_sizes && sizes->spacing.varies()) {
        support::fail("--max-size: the cells of {} differ in area; give a number of cells",
                      input_.metadata().name);
      }
      rule.max_size = max_size_->to_max_cell_count(sizes.value_or({}));
    }
    const auto replace = [&](const SlabSource& source, const SlabSink& sink) {
      return fill_holes(source, sink, rule, input_.options());
    };
    const auto get_working_bytes = [&](const Shape& slab, const RegionOptions& options) {
      return get_sieve_working_bytes(slab, input_.metadata().dtype, {.fill = 0}, options);
    };
    output_.run(input_, {.working_bytes = get_working_bytes}, replace, "filled", sizes, context);
    return app::Exit::success;
  }

 private:
  RegionInput input_;
  ReplacementOutput output_;
  CellSizeFlags size_flags_;
  std::optional<SizeArgument> max_size_;
};

}  // namespace

std::unique_ptr<app::Command> make_fill_holes() { return std::make_unique<FillHolesCommand>(); }

}  // namespace gridreach::cli::commands
