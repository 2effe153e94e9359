#include "formats/stops/stops.hpp"

#include <cmath>

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  using namespace gridreach::cli;
  const auto preferred = static_cast<formats::Coordinates>(bytes.size() % 3);
  const std::vector<formats::NamedPoint> stops =
      bytes.find_first_of("\r\n") == std::string_view::npos
          ? std::vector{formats::parse_stop(bytes, preferred)}
          : formats::parse_stops(bytes, "input", preferred).value_or({}).stops;
  for (const formats::NamedPoint& stop : stops)
    require(std::isfinite(stop.point.x) && std::isfinite(stop.point.y));
}
