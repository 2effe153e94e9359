#include "render/vision/vision_views.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "modules/api/image_module.hpp"
#include "support/text.hpp"

namespace gridreach::cli::render {
namespace {

std::string format_heading(const std::string& title, std::optional<std::uint64_t> regions) {
  return regions > 0 ? title + ": " + support::format_count(*regions, "region") : title;
}

}  // namespace

Grid scale_to_fit(const ImageView& image, double min_side, double max_side) {
  const auto side = static_cast<double>(std::max(image.shape[0], image.shape[1]));
  // Whole factors keep enlarged pixels equal.
  const double scale = std::min(std::ceil(min_side / side), max_side / side);
  const auto scaled = [&](int axis) {
    return std::max(1.0, std::round(static_cast<double>(image.shape[axis]) * scale));
  };
  const auto canvas = api::get_image_module().canvas(
      static_cast<int>(scaled(1)), static_cast<int>(scaled(0)), api::white_paint.color);
  canvas->image(image, {0, 0, scaled(1), scaled(0)});
  const ImageView pixels = canvas->pixels();
  Grid result(DType::uint8, pixels.shape);
  copy(pixels, result.span());
  return result;
}

std::vector<NumberedPlace> number_places(const ViewerReport& view, std::size_t max_count) {
  std::vector<NumberedPlace> places;
  for (const ConfusablePair& pair : view.pairs) {
    for (const Place& place : pair.places) places.push_back({&pair, &place});
  }
  const auto length = [](const NumberedPlace& entry) { return entry.place->length; };
  std::ranges::stable_sort(places, std::greater{}, [&](const NumberedPlace& entry) {
    return std::pair(entry.place == entry.pair->places.data(), length(entry));
  });
  places.resize(std::min(places.size(), max_count));
  std::ranges::stable_sort(places, std::greater{}, length);
  return places;
}

std::string format_color(Rgb color) { return name_of(color) + " " + to_hex(color); }

std::string format_viewer_heading(const ViewerReport& view) {
  constexpr std::array titles{"Protan (no red cones)", "Deutan (no green cones)",
                              "Tritan (no blue cones)", "Achromat (no color)"};
  return format_heading(titles.at(std::to_underlying(view.viewer)), view.regions);
}

std::string format_original_heading(const VisionReport& report) {
  return format_heading("Original", report.regions);
}

}  // namespace gridreach::cli::render
