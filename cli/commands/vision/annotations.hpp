#pragma once

#include <string>
#include <string_view>

namespace gridreach::cli::commands {

/// One line with a GitHub Actions workflow command, which attaches an error to `file`.
std::string format_github_annotation(std::string_view file, std::string_view title,
                                     std::string_view message);

}  // namespace gridreach::cli::commands
