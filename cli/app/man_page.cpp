#include "app/help.hpp"
#include "gridreach/runtime.hpp"
#include "support/text.hpp"

namespace gridreach::cli::app {
namespace {

std::string escape_roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped;
}

std::string format_items(const std::vector<Definition>& definitions) {
  std::string text;
  for (const Definition& entry : definitions) {
    text += support::format_text(".TP\n\\fB{}\\fR\n{}\n", escape_roff(entry.term),
                                 escape_roff(entry.meaning));
  }
  return text;
}

}  // namespace

std::string format_man_page() {
  std::string synopses;
  std::string sections;
  for (const CommandEntry& entry : get_commands()) {
    const std::unique_ptr<Command> command = entry.make();
    const Usage usage = command->usage();
    synopses += escape_roff(format_synopsis(entry.name, usage)) + '\n';
    sections += support::format_text(".SS {}\n{}.\n", entry.name, escape_roff(entry.summary));
    for (const std::string_view paragraph : support::split_text(usage.description, '\n')) {
      sections += support::format_text(".PP\n{}\n", escape_roff(paragraph));
    }
    std::vector<Definition> examples;
    examples.reserve(usage.examples.size());
    for (const Example& example : usage.examples) {
      examples.push_back({std::string(example.line), example.purpose});
    }
    sections +=
        format_items(define_flags(usage.flags)) + ".PP\nExamples:\n" + format_items(examples);
  }
  return support::format_text(
      ".TH GRIDREACH 1 \"\" \"gridreach {}\" \"User Commands\"\n"
      ".SH NAME\ngridreach \\- {}\n.SH SYNOPSIS\n.nf\n{}.fi\n.SH COMMANDS\n{}"
      ".SH COMMON OPTIONS\n{}.SH EXIT STATUS\n{}",
      build_info().version, tagline, synopses, sections,
      format_items(define_flags(Context().get_flags())), format_items(define_exit_codes()));
}

}  // namespace gridreach::cli::app
