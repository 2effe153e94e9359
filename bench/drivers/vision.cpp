// Times one call on a file of raw RGB: vision simulate|check FILE ROWS COLUMNS. The answer is the
// sum of the simulated levels, or the verdict.

#include "gridreach/vision.hpp"

#include <chrono>
#include <fstream>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>

int main(int count, char** words) {
  using namespace gridreach;
  const std::vector<std::string> arguments(words, words + count);
  Grid picture(DType::uint8, {std::stoll(arguments.at(3)), std::stoll(arguments.at(4)), 3});
  const std::int64_t bytes = cell_count(picture.shape());
  std::ifstream(arguments[2], std::ios::binary)
      .read(static_cast<char*>(picture.span().data), bytes);

  const bool simulates = arguments[1] == "simulate";
  Grid seen;
  VisionReport report;
  const auto start = std::chrono::steady_clock::now();
  if (simulates) {
    seen = simulate(image_of(picture), Viewer::deutan, {.threads = 1});
  } else {
    report = check_vision(image_of(picture), {.threads = 1});
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  std::cout << R"({"seconds": )" << time.count() << R"(, "answer": )";
  if (simulates) {
    std::cout << std::accumulate(image_of(seen).data, image_of(seen).data + bytes, std::int64_t{0});
  } else {
    std::cout << '"' << name_of(report.verdict) << '"';
  }
  std::cout << "}\n";
}
