#include "commands/vision/vision_json.hpp"

#include <cmath>

namespace gridreach::cli::commands {
namespace {

app::Json to_json_or_null(std::optional<std::uint64_t> count) {
  return count ? app::Json(*count) : app::Json();
}

app::Json pair_to_json(const ConfusablePair& pair) {
  app::Json places = app::Json::array();
  for (const Place& place : pair.places) {
    places.push_back({{"x", place.column},
                      {"y", place.row},
                      {"box", {place.left, place.top, place.right, place.bottom}},
                      {"length", place.length}});
  }
  const auto& [first, second] = pair.colors;
  app::Json object{{"colors", app::Json::array({to_hex(first), to_hex(second)})},
                   {"names", app::Json::array({name_of(first), name_of(second)})},
                   {"normal_difference", std::round(100 * pair.normal_difference) / 100},
                   {"seen_difference", std::round(100 * pair.seen_difference) / 100},
                   {"touching", pair.touching()},
                   {"border", pair.border},
                   {"places", places}};
  if (pair.lost_contrast > 0)
    object["lost_contrast"] = std::round(1000 * pair.lost_contrast) / 1000;
  return object;
}

}  // namespace

void add_vision_fields(app::Json& object, const VisionReport& report, const Repair& repair) {
  object["verdict"] = name_of(report.verdict);
  if (!report.doubt.empty()) object["doubt"] = report.doubt;
  object["regions"] = to_json_or_null(report.regions);
  for (const ViewerReport& view : report.viewers) {
    app::Json pairs = app::Json::array();
    for (const ConfusablePair& pair : view.pairs) pairs.push_back(pair_to_json(pair));
    object["viewers"][std::string(name_of(view.viewer))] = {
        {"judged", view.judged}, {"regions", to_json_or_null(view.regions)}, {"pairs", pairs}};
  }
  object["replacements"] = app::Json::object();
  for (const Replacement& change : repair.replacements) {
    object["replacements"][to_hex(change.from)] = to_hex(change.to);
  }
  if (repair.red_to_magenta) object["red_to_magenta"] = true;
  if (!repair.obstacle.empty()) object["no_repair"] = repair.obstacle;
}

}  // namespace gridreach::cli::commands
