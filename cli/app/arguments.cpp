#include "app/arguments.hpp"

#include <algorithm>

#include "support/network.hpp"
#include "support/text.hpp"

namespace gridreach::cli::app {
namespace {

/// "-" is standard input, and "-3" or "-.5,2" is a value.
bool is_option_argument(std::string_view argument) {
  return argument.size() > 1 && argument[0] == '-' && argument[1] != '.' &&
         (argument[1] < '0' || argument[1] > '9');
}

/// Groups a command line's values by flag, in the syntax of GNU getopt_long without abbreviations.
class ArgumentScanner {
 public:
  ArgumentScanner(std::span<const std::string> arguments, std::span<const Flag> flags)
      : remaining_(arguments), flags_(flags), values_(flags.size()) {}

  std::vector<std::vector<std::string>> scan() && {
    for (bool options_ended = false; !remaining_.empty();) {
      const std::string_view argument = pop_argument();
      if (options_ended || !is_option_argument(argument)) {
        add_positional(argument);
      } else if (argument == "--") {
        options_ended = true;
      } else if (argument.starts_with("--")) {
        add_long_option(argument);
      } else {
        add_short_options(argument);
      }
    }
    return std::move(values_);
  }

 private:
  std::string_view pop_argument() {
    const std::string_view argument = remaining_.front();
    remaining_ = remaining_.subspan(1);
    return argument;
  }

  std::vector<std::string>& get_values(const Flag& flag) { return values_[&flag - flags_.data()]; }

  void add_positional(std::string_view argument) {
    const auto flag = std::ranges::find_if(flags_, [&](const Flag& candidate) {
      return !candidate.is_option() && (candidate.into.repeats || get_values(candidate).empty());
    });
    if (flag == flags_.end()) {
      support::fail("unexpected argument {}", support::quote_excerpt(argument));
    }
    get_values(*flag).emplace_back(argument);
  }

  void add_long_option(std::string_view argument) {
    const std::string_view name = argument.substr(0, argument.find('='));
    const auto flag = std::ranges::find(flags_, name, &Flag::name);
    if (flag == flags_.end()) fail_unknown_option(name);
    if (name == argument) {
      add_option(*flag);
    } else if (flag->value.empty()) {
      support::fail("{} takes no value", name);
    } else {
      get_values(*flag).emplace_back(argument.substr(name.size() + 1));
    }
  }

  /// "-q", "-o FILE", "-oFILE" or "-qo FILE".
  void add_short_options(std::string_view argument) {
    for (std::size_t i = 1; i < argument.size(); ++i) {
      const auto flag = std::ranges::find(flags_, argument[i], &Flag::letter);
      if (flag == flags_.end()) fail_unknown_option(argument);
      if (!flag->value.empty() && i + 1 < argument.size()) {
        // "-overwrite" is a long option with a missing hyphen, not the output file "verwrite".
        if (std::ranges::contains(flags_, '-' + std::string(argument), &Flag::name)) {
          fail_unknown_option(argument);
        }
        get_values(*flag).emplace_back(argument.substr(i + 1));
        return;
      }
      add_option(*flag);
    }
  }

  /// Takes the option's value, if it has one, from the next argument.
  void add_option(const Flag& flag) {
    const std::string_view next = remaining_.empty() ? "--" : std::string_view(remaining_.front());
    if (flag.value.empty() || (!flag.implied.empty() && next.starts_with('-'))) {
      get_values(flag).emplace_back(flag.implied);
    } else if (next.starts_with("--")) {
      support::fail("{} needs its {}", flag.name, flag.value);
    } else {
      get_values(flag).emplace_back(pop_argument());
    }
  }

  [[noreturn]] void fail_unknown_option(std::string_view name) const {
    std::vector<std::string> names;
    for (const Flag& flag : flags_) {
      if (flag.is_option()) names.emplace_back(flag.name);
    }
    support::fail("unknown option {}{}", support::quote_excerpt(name),
                  support::format_suggestion(name, names));
  }

  std::span<const std::string> remaining_;
  std::span<const Flag> flags_;
  std::vector<std::vector<std::string>> values_;
};

void assign_value(const Flag& flag, std::string text) {
  try {
    if (!flag.choices.empty()) {
      text = support::to_lower_case(text);
      if (!std::ranges::contains(flag.choices, text)) {
        support::fail("{} is not {}", support::quote_excerpt(text),
                      support::format_choices(flag.choices));
      }
    }
    if (flag.path != Path::none && text.empty()) support::fail("the file name is empty");
    flag.into.take(text);
  } catch (const std::exception& error) {
    support::fail("{}: {}", flag.name, error.what());
  }
}

}  // namespace

void parse_arguments(std::span<const std::string> arguments, std::span<const Flag> flags,
                     support::Outputs& outputs) {
  const auto values = ArgumentScanner(arguments, flags).scan();
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const Flag& flag = flags[i];
    if (values[i].empty() && flag.required) support::fail("{} is required", flag.name);
    if (values[i].size() > 1 && !flag.into.repeats && !flag.value.empty()) {
      support::fail("{} is given more than once", flag.name);
    }
    for (const std::string& value : values[i]) {
      assign_value(flag, value);
      if (flag.path == Path::input) outputs.protect(value);
      if (flag.path == Path::input && support::is_network_path(value)) support::allow_network();
    }
  }
}

}  // namespace gridreach::cli::app
