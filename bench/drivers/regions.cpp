// Times a region job through the C++ interface, on one thread, with 0 as the background.
// Usage: regions label|count FILE DTYPE NEIGHBORS LENGTH...

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "gridreach/regions.hpp"

int main(int argc, char** argv) {
  using namespace gridreach;
  const std::vector<std::string> words(argv + 1, argv + argc);
  auto dtype = DType::boolean;
  while (name_of(dtype) != words.at(2)) dtype = static_cast<DType>(std::to_underlying(dtype) + 1);
  Shape shape;
  for (std::size_t i = 4; i < words.size(); ++i) shape.push_back(std::stoll(words[i]));
  Grid grid(dtype, shape);
  std::ifstream file(words[1], std::ios::binary);
  if (!file.read(static_cast<char*>(grid.span().data), cell_count(shape) * size_of(dtype)))
    return 2;

  const RegionOptions options{
      .connectivity = std::stoi(words.at(3)), .background = 0, .threads = 1};
  const bool only_count = words[0] == "count";
  double best = 1e9, spent = 0;
  unsigned long long regions = 0;
  for (int round = 0; round < 3 || spent < 0.02; ++round) {
    const auto start = std::chrono::steady_clock::now();
    regions = only_count ? count(grid, options) : label(grid, options).count;
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
    spent += took.count();
  }
  std::printf("{\"seconds\": %.9f, \"answer\": %llu}\n", best, regions);
}
