#include "app/terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

namespace gridreach::cli::app {
namespace {

bool is_bar_visible = false;

void erase_bar() {
  if (std::exchange(is_bar_visible, false)) std::fputs("\r\x1b[K", stderr);
}

[[noreturn]] void fail_printing() {
  if (errno == EPIPE) throw ClosedPipe();
  support::fail("standard output: cannot write: {}", std::strerror(errno));
}

}  // namespace

void print_raw(std::string_view text) {
  erase_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) fail_printing();
}

void flush_output() {
  if (std::fflush(stdout) != 0) fail_printing();
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += support::format_text("{:>{}}", row[i], widths[i] + (i > 0 ? 2 : 0));
    }
    print_line("{}", line);
  }
}

void print_message(std::string_view message) {
  erase_bar();
  std::fflush(stdout);  // Keeps results and messages in order where both go to one file.
  std::fputs(
      support::format_text("gridreach: {}\n", support::escape_control_codes(message)).c_str(),
      stderr);
}

Progress::Progress(std::string activity, bool quiet)
    : activity_(std::move(activity)), enabled_(!quiet && isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { erase_bar(); }

void Progress::show(double done) {
  const Clock::time_point now = Clock::now();
  if (!enabled_ || now < next_ || done <= 0) return;
  next_ = now + std::chrono::milliseconds(200);
  done = std::min(done, 1.0);
  constexpr int width = 30;
  const double elapsed_seconds = std::chrono::duration<double>(now - start_).count();
  const auto left = static_cast<std::int64_t>(elapsed_seconds * (1 - done) / done) + 1;
  const std::string bar = support::format_text(
      "\r{} [{:<{}}] {:3.0f}%  {}:{:02} left\x1b[K", support::escape_control_codes(activity_),
      std::string(static_cast<std::size_t>(done * width), '#'), width, done * 100, left / 60,
      left % 60);
  std::fputs(bar.c_str(), stderr);
  is_bar_visible = true;
}

}  // namespace gridreach::cli::app
