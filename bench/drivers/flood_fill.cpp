// The usual solution to the color-blindness problem, as a peer for `gridreach puzzle colorblind`.

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

namespace {

/// `cells` has a border of zeros, and visited cells become zero too.
int count_regions(std::string cells, int width) {
  int regions = 0;
  std::vector<int> stack;
  for (int start = 0; start < std::ssize(cells); ++start) {
    const char color = cells[start];
    if (color == 0) continue;
    ++regions;
    cells[start] = 0;
    for (stack.push_back(start); !stack.empty();) {
      const int cell = stack.back();
      stack.pop_back();
      for (const int next : {cell - width, cell + width, cell - 1, cell + 1}) {
        if (cells[next] != color) continue;
        cells[next] = 0;
        stack.push_back(next);
      }
    }
  }
  return regions;
}

}  // namespace

int main() {
  std::ios::sync_with_stdio(false);
  int size = 0;
  std::cin >> size;
  const int width = size + 1;
  std::string cells(width, 0);
  for (std::string row; std::cin >> row;) cells.append(row).push_back(0);
  cells.append(width, 0);
  std::cout << count_regions(cells, width) << ' ';
  std::replace(cells.begin(), cells.end(), 'G', 'R');
  std::cout << count_regions(cells, width) << '\n';
}
