#include "formats/grid/ascii_grid.hpp"

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  using namespace gridreach;
  const auto reader = cli::formats::read_ascii_grid(bytes, {.name = "input"}, [] {});
  cli::formats::SlabBuffer row;
  cli::formats::SlabBuffer all;
  const Shape shape = reader->metadata().shape;
  const double last = value_at(reader->read(shape[0] - 1, 1, row).cells, shape[1] - 1).to_double();
  const double again = value_at(reader->read_all(all).cells, cell_count(shape) - 1).to_double();
  require(std::isnan(last) || last == again);
}
