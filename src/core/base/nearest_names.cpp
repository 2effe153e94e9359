#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "gridreach/error.hpp"

namespace gridreach {
namespace {

char fold_case(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

/// Case-insensitive Levenshtein distance (Wagner-Fischer, one row).
std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0UZ);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t substitution =
          diagonal + (fold_case(letter) != fold_case(b[j - 1]) ? 1 : 0);
      diagonal = std::exchange(row[j], std::min({substitution, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> find_nearest_names(std::string_view name,
                                            std::span<const std::string> candidates) {
  constexpr std::size_t max_name_count = 3;
  const std::size_t max_distance = 1 + (name.size() + 1) / 4;
  std::vector<std::pair<std::size_t, std::string>> matches;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = compute_edit_distance(name, candidate);
    const bool is_substring = name.size() >= 3 && candidate.contains(name);
    if (distance <= max_distance || is_substring) matches.emplace_back(distance, candidate);
  }
  std::ranges::sort(matches);
  return matches | std::views::take(max_name_count) | std::views::values |
         std::ranges::to<std::vector>();
}

}  // namespace gridreach
