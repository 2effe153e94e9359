#include <gridreach/gridreach.hpp>
#include <iostream>
#include <string_view>

int main() {
  constexpr std::string_view map =
      "##..#"
      "#...#"
      "..#..";
  const gridreach::GridView<char> grid{map.data(), {3, 5}};
  std::cout << gridreach::count(grid, {.background = '.'}) << " islands\n";
}
