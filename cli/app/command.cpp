#include "app/command.hpp"

#include "app/terminal.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace gridreach::cli::app {
namespace {

Value parse_flag_number(const std::string& text) {
  const std::optional<Value> number = support::parse_number(support::trim_whitespace(text));
  if (!number) support::fail("{} is not a number", support::quote_excerpt(text));
  return *number;
}

template <class T>
Target make_integer_target(T* destination) {
  return Target([destination](const std::string& text) {
    const std::optional<T> number = parse_flag_number(text).as<T>();
    if (!number)
      support::fail("{} is not an integer, or is too large", support::quote_excerpt(text));
    *destination = *number;
  });
}

}  // namespace

Target::Target(bool* destination)
    : take([destination](const std::string&) { *destination = true; }) {}
Target::Target(int* destination) : Target(make_integer_target(destination)) {}
Target::Target(std::int64_t* destination) : Target(make_integer_target(destination)) {}
Target::Target(std::string* destination)
    : take([destination](const std::string& text) { *destination = text; }) {}
Target::Target(Value* destination)
    : take([destination](const std::string& text) { *destination = parse_flag_number(text); }) {}
Target::Target(double* destination)
    : take([destination](const std::string& text) {
        *destination = parse_flag_number(text).to_double();
        if (!std::isfinite(*destination))
          support::fail("{} is not a finite number", support::quote_excerpt(text));
      }) {}

std::vector<Flag> Context::get_flags() {
  return {
      {.name = "--json", .help = "Print the result as one line of JSON.", .into = &json},
      {.name = "--threads",
       .value = "N",
       .help = "Use N threads. By default, the count follows the size of the job.",
       .into = Target([this](const std::string& text) {
         Target(&threads).take(text);
         if (threads < 0) support::fail("must not be negative");
       })},
      {.name = "--max-memory",
       .value = "SIZE",
       .help = "Stay within this much memory, such as 512M or 4G. By default, within what the "
               "machine or container has free.",
       .into = Target([this](const std::string& text) { max_memory = support::parse_size(text); })},
      {.name = "--overwrite", .help = "Replace outputs that exist.", .into = &outputs.overwrite},
      {.name = "--quiet", .help = "Show no progress or notes.", .into = &quiet, .letter = 'q'},
  };
}

void Context::print_note(std::string_view message) const {
  if (!quiet) print_message(message);
}

std::int64_t Context::get_memory_limit() const {
  return max_memory ? *max_memory : support::get_available_memory();
}

void Context::require_memory(double bytes, std::string_view job) const {
  constexpr double min_checked_bytes = 1 << 24;  // Reading the cgroup files slows small jobs.
  if (!max_memory && bytes < min_checked_bytes) return;
  const auto limit = static_cast<double>(get_memory_limit());
  if (bytes <= limit) return;
  support::fail("{} needs {} of memory, but {} {}", job, support::format_size(bytes),
                max_memory ? "--max-memory is" : "the machine has only",
                support::format_size(limit));
}

}  // namespace gridreach::cli::app
