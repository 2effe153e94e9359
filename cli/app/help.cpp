#include "app/help.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gridreach::cli::app {
namespace {

constexpr std::size_t line_width = 80;

/// Continues a line that is `indent` wide, and starts each further one there.
std::string wrap_paragraph(std::string_view paragraph, std::size_t indent) {
  std::string text;
  std::size_t column = indent;
  for (const std::string_view word : support::split_text(paragraph, ' ')) {
    if (column > indent && column + 1 + word.size() > line_width) {
      text += '\n' + std::string(indent, ' ');
      column = indent;
    } else if (column > indent) {
      text += ' ';
      ++column;
    }
    text += word;
    column += word.size();
  }
  return text + '\n';
}

std::string format_section(std::string_view title, const std::vector<Definition>& definitions) {
  std::size_t width = 0;
  for (const Definition& entry : definitions) width = std::max(width, entry.term.size());
  std::string text = support::format_text("\n{}:\n", title);
  for (const Definition& entry : definitions) {
    text += support::format_text("  {:<{}}  {}", entry.term, width,
                                 wrap_paragraph(entry.meaning, width + 4));
  }
  return text;
}

}  // namespace

std::string format_synopsis(std::string_view name, const Usage& usage) {
  std::string line = support::format_text("gridreach {}", name);
  for (const Flag& flag : usage.flags) {
    if (!flag.is_option()) {
      const std::string term =
          support::format_text("{}{}", flag.name, flag.into.repeats ? "..." : "");
      line += flag.required ? ' ' + term : " [" + term + ']';
    } else if (flag.required) {
      line += flag.letter != 0 ? support::format_text(" -{} {}", flag.letter, flag.value)
                               : support::format_text(" {} {}", flag.name, flag.value);
    }
  }
  return line + " [options]";
}

std::vector<Definition> define_flags(const std::vector<Flag>& flags) {
  std::vector<Definition> definitions;
  for (const Flag& flag : flags) {
    std::string term = flag.letter != 0 ? support::format_text("-{}, ", flag.letter) : "";
    term += flag.name;
    if (!flag.value.empty()) term += support::format_text(" {}", flag.value);
    definitions.push_back({term, flag.help});
  }
  return definitions;
}

std::vector<Definition> define_exit_codes() {
  return {{"0", "Success"},
          {"1", "A finding: colors merge or are confusable, or the stops cannot be connected"},
          {"2", "An error: usage, input, memory, a failed write"},
          {"3", "vision could not judge the image"}};
}

std::string format_program_help() {
  std::vector<Definition> list;
  std::string examples;
  for (const CommandEntry& entry : get_commands()) {
    list.push_back({std::string(entry.name), entry.summary});
    examples += support::format_text("  {}\n", entry.make()->usage().examples.at(0).line);
  }
  return support::format_text("gridreach: {}\n\nUsage: gridreach COMMAND [arguments]\n", tagline) +
         format_section("Commands", list) +
         format_section("Options",
                        {{"-h, --help", "Show this help; after a command, show its own."},
                         {"--version", "Show the version and the instruction set in use."},
                         {"--man", "Print the man page."},
                         {"--completion SHELL", "Print completions for bash, zsh or fish."}}) +
         "\nExamples:\n" + examples + format_section("Exit codes", define_exit_codes());
}

std::string format_command_help(const CommandEntry& entry) {
  const std::unique_ptr<Command> command = entry.make();
  const Usage usage = command->usage();
  std::string text =
      support::format_text("{}\n\nUsage: {}\n", entry.summary, format_synopsis(entry.name, usage));
  for (const std::string_view paragraph : support::split_text(usage.description, '\n')) {
    text += '\n' + wrap_paragraph(paragraph, 0);
  }
  text += format_section("Arguments", define_flags(usage.flags));
  text += format_section("Common options", define_flags(Context().get_flags()));
  text += "\nExamples:\n";
  for (const Example& example : usage.examples) {
    text +=
        support::format_text("  {}\n      {}", example.line, wrap_paragraph(example.purpose, 6));
  }
  return text;
}

}  // namespace gridreach::cli::app
