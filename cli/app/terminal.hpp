#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace gridreach::cli::app {

/// Standard output was closed by its reader, such as `head`. No message is printed.
struct ClosedPipe : std::exception {};

/// Writes to standard output as is. Users' text in it must have been through
/// `escape_control_codes`.
void print_raw(std::string_view text);

/// Throws if anything printed could not be written.
void flush_output();

/// One line of a result, on standard output. Control codes in it are escaped.
template <class... Args>
void print_line(std::format_string<const Args&...> pattern, const Args&... arguments) {
  print_raw(support::escape_control_codes(support::format_text(pattern, arguments...)) + '\n');
}

/// Rows of cells, with each column aligned to the right.
void print_table(const std::vector<std::vector<std::string>>& rows);

/// "gridreach: MESSAGE" on standard error, with control codes escaped.
void print_message(std::string_view message);

/// A progress bar with the remaining time, on standard error. It shows only on a terminal, and only
/// once the work has taken a second.
class Progress {
 public:
  Progress(std::string activity, bool quiet);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// `done` runs from 0 to 1.
  void show(double done);

 private:
  using Clock = std::chrono::steady_clock;
  std::string activity_;
  bool enabled_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(1);
};

}  // namespace gridreach::cli::app
