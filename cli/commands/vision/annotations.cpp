#include "commands/vision/annotations.hpp"

#include <format>

#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

std::string percent_encode(std::string_view text, std::string_view reserved) {
  std::string encoded;
  for (const char c : text)
    encoded += reserved.contains(c) ? std::format("%{:02X}", c) : std::string(1, c);
  return support::escape_control_codes(encoded);
}

}  // namespace

std::string format_github_annotation(std::string_view file, std::string_view title,
                                     std::string_view message) {
  return std::format("::error file={},title={}::{}\n", percent_encode(file, "%\r\n:,"),
                     percent_encode(title, "%\r\n:,"),
                     percent_encode(support::trim_whitespace(message), "%\r\n"));
}

}  // namespace gridreach::cli::commands
