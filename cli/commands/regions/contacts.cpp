#include "commands/regions/slab_flow.hpp"
#include "commands/regions/table_output.hpp"

namespace gridreach::cli::commands {
namespace {

class ContactsCommand : public app::Command {
 public:
  app::Usage usage() override {
    return {
        .description =
            "Each row has the labels a and b of two regions, and the number of cell faces that "
            "they share. Labels are those that label and measure give with the same flags.",
        .flags = input_.flags({table_.flag()}),
        .examples = {{"gridreach contacts cover.tif -o graph.csv", "Save the graph of patches."}},
    };
  }

  app::Exit run(app::Context& context) override {
    table_.start(context, "contact");
    input_.open(context, formats::GeoreferenceMode::passed_through);
    const auto take = [&](const ContactTable& part) {
      std::vector columns{formats::make_column("a", part.a), formats::make_column("b", part.b),
                          formats::make_column("faces", part.faces)};
      if (!part.batch.empty())
        columns.push_back(formats::make_column(input_.metadata().axes[0].name, part.batch[0]));
      table_.add(columns, part.faces.size());
    };
    contacts(SlabFlow(input_, {.job = Job::contacts}, context).source(), take, input_.options());
    table_.finish(context, {{"connectivity", input_.neighbors()}});
    return app::Exit::success;
  }

 private:
  RegionInput input_;
  TableOutput table_;
};

}  // namespace

std::unique_ptr<app::Command> make_contacts() { return std::make_unique<ContactsCommand>(); }

}  // namespace gridreach::cli::commands
