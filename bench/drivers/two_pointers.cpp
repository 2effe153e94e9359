// The usual solution of the postman puzzle, as a peer: two pointers over the distinct altitudes,
// with a flood fill at each step that stops as soon as it has found every house.

#include <algorithm>
#include <iostream>
#include <vector>

namespace {

/// Cells are framed by a border whose altitude is in no band.
struct Town {
  int stride = 0;
  int post_office = 0;
  int stops = 0;
  std::vector<char> signs;
  std::vector<int> altitudes;
};

bool joins(const Town& town, int low, int high) {
  std::vector<char> seen(town.signs.size());
  std::vector<int> pending{town.post_office};
  seen[town.post_office] = 1;
  int missing = town.stops;
  while (!pending.empty()) {
    const int cell = pending.back();
    pending.pop_back();
    if (town.signs[cell] != '.' && --missing == 0) return true;
    for (const int row : {cell - town.stride, cell, cell + town.stride}) {
      for (const int next : {row - 1, row, row + 1}) {
        if (seen[next] != 0 || town.altitudes[next] < low || town.altitudes[next] > high) continue;
        seen[next] = 1;
        pending.push_back(next);
      }
    }
  }
  return false;
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  int size = 0;
  std::cin >> size;
  Town town{.stride = size + 2};
  std::vector<int> inside;
  for (int row = 1; row <= size; ++row) {
    for (int column = 1; column <= size; ++column) inside.push_back(row * town.stride + column);
  }
  town.signs.assign(inside.back() + town.stride + 2, '.');
  town.altitudes.assign(town.signs.size(), -1);
  for (const int cell : inside) {
    std::cin >> town.signs[cell];
    if (town.signs[cell] == 'P') town.post_office = cell;
    if (town.signs[cell] != '.') ++town.stops;
  }
  std::vector<int> levels;
  for (const int cell : inside) {
    std::cin >> town.altitudes[cell];
    levels.push_back(town.altitudes[cell]);
  }
  std::ranges::sort(levels);
  levels.erase(std::unique(levels.begin(), levels.end()), levels.end());

  const int start = town.altitudes[town.post_office];
  int best = levels.back() - levels.front();
  auto high = std::ranges::lower_bound(levels, start);
  for (auto low = levels.begin(); low != levels.end() && *low <= start && high != levels.end();) {
    if (joins(town, *low, *high)) {
      best = std::min(best, *high - *low++);
    } else {
      ++high;
    }
  }
  std::cout << best << '\n';
}
