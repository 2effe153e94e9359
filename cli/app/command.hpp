#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gridreach/value.hpp"
#include "support/output_file.hpp"

namespace gridreach::cli::app {

/// An exception that escapes a command exits with `error`; its text is the message.
enum class Exit : std::uint8_t { success = 0, finding = 1, error = 2, inconclusive = 3 };

/// The destination of a flag's value. A vector makes the flag repeatable, and a `bool` takes no
/// value.
struct Target {
  Target(bool* destination);
  Target(int* destination);
  Target(std::int64_t* destination);
  Target(double* destination);
  Target(Value* destination);
  Target(std::string* destination);
  /// For a value with a syntax of its own. What `parse` throws is reported under the flag's name.
  explicit Target(std::function<void(const std::string&)> parse) : take(std::move(parse)) {}

  template <class T>
  Target(std::optional<T>* destination)
      : take([destination](const std::string& text) {
          Target(&destination->emplace()).take(text);
        }) {}
  template <class T>
  Target(std::vector<T>* destination)
      : take([destination](const std::string& text) {
          Target(&destination->emplace_back()).take(text);
        }),
        repeats(true) {}

  std::function<void(const std::string&)> take;
  bool repeats = false;
};

/// Whether a value is a file path. The shell completes paths, and an input can never be an output.
enum class Path : std::uint8_t { none, input, output };

struct Flag {
  /// "--min-size", or "GRID" for a positional argument.
  std::string_view name;
  /// The metavariable in the help: "N". Empty for a switch or a positional argument.
  std::string_view value{};
  std::string_view help;
  Target into;
  /// The only values allowed, in lower case; users may type any case.
  std::vector<std::string> choices{};
  Path path = Path::none;
  bool required = false;
  /// 'o' for -o.
  char letter = 0;
  /// The value to use if the flag is last or is followed by another option.
  std::string_view implied{};

  [[nodiscard]] bool is_option() const { return name.starts_with('-'); }
};

struct Example {
  std::string_view line;
  std::string_view purpose;
};

/// The source of a command's parser, help, section of the man page and shell completion.
struct Usage {
  /// Paragraphs are separated by "\n".
  std::string_view description;
  std::vector<Flag> flags;
  std::vector<Example> examples;
};

/// The flags that every command has.
struct Context {
  bool json = false;
  bool quiet = false;
  /// For the library's options: 0 lets it choose.
  int threads = 0;
  std::optional<std::int64_t> max_memory;
  support::Outputs outputs;

  std::vector<Flag> get_flags();

  /// Prints a message on standard error, unless --quiet.
  void print_note(std::string_view message) const;

  /// --max-memory, or else the memory available to the machine or container.
  [[nodiscard]] std::int64_t get_memory_limit() const;
  /// Rejects a job that exceeds the memory limit: "`job` needs 3G of memory, but ...".
  void require_memory(double bytes, std::string_view job) const;
};

class Command {
 public:
  virtual ~Command() = default;
  /// Its flags point at the command's own members, which are set by the time of `run`.
  virtual Usage usage() = 0;
  virtual Exit run(Context& context) = 0;
};

struct CommandEntry {
  std::string_view name;
  /// One line, with no full stop.
  std::string_view summary;
  std::unique_ptr<Command> (*make)();
};

/// Every command, in the order of the help. Defined in commands/commands.cpp.
const std::vector<CommandEntry>& get_commands();

}  // namespace gridreach::cli::app
