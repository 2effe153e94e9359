#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gridreach {

/// An invalid argument that records which parameter it was for, so that a caller can report it
/// under its own name for that parameter. `what()` is "PARAMETER: PROBLEM".
class ArgumentError : public std::invalid_argument {
 public:
  ArgumentError(std::string_view parameter, std::string_view problem)
      : std::invalid_argument(std::string(parameter).append(": ").append(problem)),
        parameter_length_(parameter.size()) {}

  [[nodiscard]] std::string_view get_parameter() const { return {what(), parameter_length_}; }
  [[nodiscard]] std::string_view get_problem() const { return what() + parameter_length_ + 2; }

 private:
  std::size_t parameter_length_;
};

/// Up to three candidates that `name` may be a misspelling of, nearest first by edit distance.
std::vector<std::string> find_nearest_names(std::string_view name,
                                            std::span<const std::string> candidates);

}  // namespace gridreach
