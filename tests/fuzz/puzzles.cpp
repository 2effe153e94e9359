#include "formats/text/puzzles.hpp"

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  using namespace gridreach;
  if (cli::formats::looks_like_town(bytes) || bytes.contains('P')) {
    const cli::formats::Town town = cli::formats::parse_town(bytes, "input");
    const std::int64_t size = town.altitude.shape()[0];
    for (const Point& stop : town.stops) require(stop.row < size && stop.column < size);
    return;
  }
  Grid storage;
  const AnyGridView painting = cli::formats::parse_painting(bytes, "input", storage);
  for (std::int64_t cell = 0; cell < cell_count(painting.shape); ++cell) {
    const Value letter = value_at(painting, cell);
    require(letter == 'R' || letter == 'G' || letter == 'B');
  }
}
