#include "app/help.hpp"
#include "support/text.hpp"

namespace gridreach::cli::app {
namespace {

/// A command's own flags and the common ones. Their targets dangle and must not be called.
std::vector<Flag> get_all_flags(const CommandEntry& entry) {
  std::vector<Flag> flags = entry.make()->usage().flags;
  for (const Flag& flag : Context().get_flags()) flags.push_back(flag);
  return flags;
}

/// The first sentence, without the characters that shells give a meaning inside quotes.
std::string format_hint(std::string_view help) {
  std::string text(help.substr(0, help.find(". ")));
  std::erase_if(text, [](char c) { return std::string_view("'[]\\").contains(c); });
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string format_bash_script() {
  std::string names;
  std::string cases;
  for (const CommandEntry& entry : get_commands()) {
    names += support::format_text("{} ", entry.name);
    std::string options;
    std::string first_choices;
    for (const Flag& flag : get_all_flags(entry)) {
      const std::string choices = support::join_strings(flag.choices, " ");
      if (!flag.is_option()) {
        first_choices += choices;
        continue;
      }
      options += support::format_text("{} ", flag.name);
      if (!flag.value.empty() && flag.path == Path::none) {
        cases +=
            support::format_text("    {}:{}:*) words='{}'; compopt +o default 2>/dev/null ;;\n",
                                 entry.name, flag.name, choices);
      }
    }
    cases += support::format_text("    {}:*:-*) words='{}--help' ;;\n", entry.name, options);
    cases += support::format_text("    {0}:{0}:*) words='{1}' ;;\n", entry.name, first_choices);
  }
  return support::format_text(R"sh(_gridreach() {{
  local words=
  ((COMP_CWORD == 1)) && words='{}--help --version' || case "${{COMP_WORDS[1]}}:$3:$2" in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _gridreach gridreach
)sh",
                              names, cases);
}

std::string format_zsh_script() {
  std::string names;
  std::string cases;
  for (const CommandEntry& entry : get_commands()) {
    names += support::format_text(" '{}[{}]'", entry.name, format_hint(entry.summary));
    cases += support::format_text("  {}) _arguments", entry.name);
    for (const Flag& flag : get_all_flags(entry)) {
      const std::string action =
          flag.path != Path::none ? "_files" : '(' + support::join_strings(flag.choices, " ") + ')';
      const std::string_view repeats = flag.into.repeats ? "*" : "";
      if (!flag.is_option()) {
        cases += support::format_text(" \\\n    '{}:{}:{}'", repeats, flag.name, action);
        continue;
      }
      const std::string rest = support::format_text("[{}]{}", format_hint(flag.help),
                                                    flag.value.empty() ? "" : ":value:" + action);
      cases += support::format_text(" \\\n    '{}{}{}'", repeats, flag.name, rest);
      if (flag.letter != 0) cases += support::format_text(" '-{}{}'", flag.letter, rest);
    }
    cases += " ;;\n";
  }
  return support::format_text(
      "#compdef gridreach\nif ((CURRENT == 2)); then\n  _values command{}\n  return\nfi\n"
      "shift words\n((CURRENT--))\ncase $words[1] in\n{}esac\n",
      names, cases);
}

std::string format_fish_script() {
  std::string script;
  for (const CommandEntry& entry : get_commands()) {
    script +=
        support::format_text("complete -c gridreach -n __fish_use_subcommand -f -a {} -d '{}'\n",
                             entry.name, format_hint(entry.summary));
    for (const Flag& flag : get_all_flags(entry)) {
      if (!flag.is_option() && flag.choices.empty()) continue;
      script += support::format_text("complete -c gridreach -n '__fish_seen_subcommand_from {}'",
                                     entry.name);
      if (flag.is_option()) script += support::format_text(" -l {}", flag.name.substr(2));
      if (flag.letter != 0) script += support::format_text(" -s {}", flag.letter);
      if (!flag.value.empty()) script += flag.path != Path::none ? " -r" : " -x";
      if (!flag.choices.empty())
        script += support::format_text(" -a '{}'", support::join_strings(flag.choices, " "));
      script += support::format_text(" -d '{}'\n", format_hint(flag.help));
    }
  }
  return script;
}

}  // namespace

std::string format_completion_script(std::string_view shell) {
  if (shell == "bash") return format_bash_script();
  if (shell == "zsh") return format_zsh_script();
  if (shell == "fish") return format_fish_script();
  support::fail("--completion: expected bash, zsh or fish");
}

}  // namespace gridreach::cli::app
