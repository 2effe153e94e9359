#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"

/// Help, man page and shell completions, all generated from each command's `Usage`.
namespace gridreach::cli::app {

inline constexpr std::string_view tagline = "connected-component labeling of grids";

struct Definition {
  std::string term;
  std::string_view meaning;
};

/// "gridreach label GRID -o OUT [options]".
std::string format_synopsis(std::string_view name, const Usage& usage);

/// "-o, --output OUT" with its help, for each flag.
std::vector<Definition> define_flags(const std::vector<Flag>& flags);

std::vector<Definition> define_exit_codes();

std::string format_program_help();
std::string format_command_help(const CommandEntry& entry);
std::string format_man_page();
/// For "bash", "zsh" or "fish".
std::string format_completion_script(std::string_view shell);

}  // namespace gridreach::cli::app
