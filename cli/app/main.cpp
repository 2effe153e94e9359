#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>

#include "app/arguments.hpp"
#include "app/help.hpp"
#include "app/terminal.hpp"
#include "gridreach/error.hpp"
#include "gridreach/runtime.hpp"
#include "support/memory.hpp"

namespace gridreach::cli::app {
namespace {

void exit_on_signal(int signal) {
  support::remove_unfinished_outputs();
  if (signal == SIGBUS) {
    constexpr std::string_view message = "gridreach: a file shrank or failed while it was in use\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(static_cast<int>(Exit::error));
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void handle_signals() {
  // Ignored, these two signals become write errors.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGBUS}) {
    if (std::signal(signal, exit_on_signal) == SIG_IGN) std::signal(signal, SIG_IGN);  // nohup
  }
  support::handle_allocation_failures(static_cast<int>(Exit::error));
}

bool is_help_option(const std::string& argument) {
  return argument == "--help" || argument == "-h";
}

const CommandEntry& find_command(const std::string& name) {
  std::vector<std::string> names;
  for (const CommandEntry& entry : get_commands()) {
    if (entry.name == name) return entry;
    names.emplace_back(entry.name);
  }
  support::fail("{} is not a command; try {}, or --help", support::quote_excerpt(name),
                support::format_choices(names));
}

Exit run_command(const CommandEntry& entry, const std::vector<std::string>& arguments) {
  const std::unique_ptr<Command> command = entry.make();
  Context context;
  std::vector<Flag> flags = command->usage().flags;
  for (Flag& flag : context.get_flags()) flags.push_back(std::move(flag));
  try {
    parse_arguments(arguments, flags, context.outputs);
  } catch (const std::exception& error) {
    support::fail("{} (see 'gridreach {} --help')", error.what(), entry.name);
  }
  try {
    return command->run(context);
  } catch (const ArgumentError& error) {
    // A library parameter such as `min_size` is reported as the command's flag of that name.
    std::string name = support::format_text("--{}", error.get_parameter());
    std::ranges::replace(name, '_', '-');
    if (!std::ranges::contains(flags, name, &Flag::name)) throw;
    support::fail("{}: {}", name, error.get_problem());
  }
}

Exit run(const std::string& first, const std::vector<std::string>& rest) {
  if (is_help_option(first) || first == "help") {
    print_raw(rest.empty() ? format_program_help() : format_command_help(find_command(rest[0])));
  } else if (first == "--version") {
    print_line("gridreach {} ({})", build_info().version, build_info().simd);
  } else if (first == "--man") {
    print_raw(format_man_page());
  } else if (first == "--completion") {
    print_raw(format_completion_script(support::join_strings(rest, " ")));
  } else if (std::any_of(rest.begin(), std::find(rest.begin(), rest.end(), "--"), is_help_option)) {
    print_raw(format_command_help(find_command(first)));
  } else {
    return run_command(find_command(first), rest);
  }
  return Exit::success;
}

}  // namespace
}  // namespace gridreach::cli::app

int main(int argc, char** argv) {
  using namespace gridreach::cli::app;
  handle_signals();
  try {
    if (argc < 2) {
      std::fputs(format_program_help().c_str(), stderr);
      return static_cast<int>(Exit::error);
    }
    const Exit result = run(argv[1], {argv + 2, argv + argc});
    flush_output();
    return static_cast<int>(result);
  } catch (const ClosedPipe&) {
    return static_cast<int>(Exit::error);
  } catch (const std::bad_alloc&) {
    print_message("out of memory");
  } catch (const std::exception& error) {
    print_message(error.what());
  }
  return static_cast<int>(Exit::error);
}
