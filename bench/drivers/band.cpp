// Times one call on one thread: band|route RAW_INT16_FILE ROWS COLUMNS ROW COLUMN [ROW COLUMN]...

#include <chrono>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "gridreach/route.hpp"

int main(int argc, char** argv) try {
  using namespace gridreach;
  const std::vector<std::string> words(argv + 1, argv + argc);
  Grid grid(DType::int16, {std::stoll(words.at(2)), std::stoll(words.at(3))});
  std::ifstream(words[1], std::ios::binary)
      .read(static_cast<char*>(grid.span().data), 2 * cell_count(grid.shape()));
  std::vector<Point> stops;
  for (std::size_t word = 4; word + 1 < words.size(); word += 2) {
    stops.push_back({std::stoll(words[word]), std::stoll(words[word + 1])});
  }

  const BandOptions options{.threads = 1};
  Band band = narrowest_band(grid, stops, options);
  const auto start = std::chrono::steady_clock::now();
  double length = 0;
  if (words[0] == "route") {
    length = route(grid, stops, band, options).length;
  } else {
    band = narrowest_band(grid, stops, options);
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout.precision(12);
  std::cout << R"({"seconds": )" << taken.count() << R"(, "answer": )";
  if (words[0] == "route") {
    std::cout << length << "}\n";
  } else {
    std::cout << '[' << band.low.to_double() << ',' << band.high.to_double() << "]}\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
