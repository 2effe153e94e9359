#include "modules/geo/vector/geojson_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <ranges>

#include "modules/api/geo_module.hpp"
#include "modules/geo/vector/outline_projector.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// x, y, and a height or NaN.
using Coordinates = std::array<double, 3>;

/// Cuts a line in degrees wherever it crosses the antimeridian.
std::vector<std::vector<Coordinates>> cut_line(const std::vector<Coordinates>& line) {
  std::vector<std::vector<Coordinates>> parts{{line[0]}};
  for (std::size_t i = 1; i < line.size(); ++i) {
    const Coordinates &from = line[i - 1], &to = line[i];
    if (std::abs(to[0] - from[0]) > 180) {
      const double edge = std::copysign(180, from[0]), span = to[0] + 2 * edge - from[0];
      const double fraction = span != 0 ? (edge - from[0]) / span : 0;
      const double y = std::lerp(from[1], to[1], fraction), z = std::lerp(from[2], to[2], fraction);
      parts.back().push_back({edge, y, z});
      parts.push_back({{-edge, y, z}});
    }
    parts.back().push_back(to);
  }
  return parts;
}

class GeoJsonWriter : public formats::FeatureWriter {
 public:
  GeoJsonWriter(support::OutputFile& file, OGRSpatialReferenceH crs,
                std::vector<formats::LayerDefinition> layers)
      : FeatureWriter(std::move(layers)), file_(file), projectors_(definitions_.size()) {
    const Crs wgs84 = crs != nullptr ? parse_crs(api::wgs84) : nullptr;
    for (std::size_t index = 0; wgs84 && index < definitions_.size(); ++index) {
      const formats::LayerDefinition& layer = definitions_[index];
      if (layer.geometry == formats::GeometryType::polygons) {
        projectors_[index].emplace(layer.georeference, layer.shape, crs, wgs84.get());
      } else if (!to_wgs84_) {
        to_wgs84_.emplace(crs, wgs84.get());
      }
    }
    text_ = R"({"type":"FeatureCollection","name":)";
    append_string(definitions_.at(0).name);
    text_ += R"(,"features":[)";
  }

  [[nodiscard]] double estimate_memory(double corner_count) const override {
    const bool has_overlay = std::ranges::any_of(projectors_, [](const auto& projector) {
      return projector && projector->may_need_overlay();
    });
    return has_overlay ? (16 << 20) + 900 * corner_count : (2 << 20) + 70 * corner_count;
  }

  void add(std::size_t layer_index, const formats::Feature& feature) override {
    const formats::LayerDefinition& layer = definitions_.at(layer_index);
    text_ += std::exchange(is_first_feature_, false) ? "\n" : ",\n";
    text_ += R"({"type":"Feature","properties":{)";
    for (std::size_t i = 0; i < feature.values.size(); ++i) {
      if (std::holds_alternative<std::monostate>(feature.values[i])) continue;
      if (text_.back() != '{') text_ += ',';
      append_string(layer.fields.at(i).name);
      text_ += ':';
      append_value(feature.values[i]);
    }
    text_ += R"(},"geometry":)";
    if (layer.geometry != formats::GeometryType::polygons) {
      append_path(feature, layer.geometry);
    } else if (const auto& projector = projectors_[layer_index]) {
      append_polygons(projector->project_polygons(feature.polygons));
    } else {
      append_polygons(formats::to_map_polygons(feature.polygons, layer.georeference));
    }
    text_ += '}';
    flush_if_full();
  }

  void finish() override { file_.write(text_ + "\n]}\n"); }

 private:
  void flush_if_full() {
    if (text_.size() < 1 << 16) return;
    file_.write(text_);
    text_.clear();
  }

  void append_number(auto number) {
    std::array<char, 32> digits{};
    text_.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
  }

  void append_string(std::string_view text) {
    text_ += '"';
    // The escaped text is valid UTF-8 without control codes.
    for (const char character : support::escape_control_codes(text)) {
      if (character == '"' || character == '\\') text_ += '\\';
      text_ += character;
    }
    text_ += '"';
  }

  void append_value(const formats::FieldValue& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return append_string(*text);
    if (const auto* integer = std::get_if<std::int64_t>(&value)) return append_number(*integer);
    if (!std::isfinite(std::get<double>(value))) {
      text_ += "null";
      return;
    }
    // Readers infer a field's type from its values, so a real always has a point or an exponent.
    const std::size_t start = text_.size();
    append_number(std::get<double>(value));
    if (text_.find_first_of(".e", start) == std::string::npos) text_ += ".0";
  }

  void append_array(const auto& items, const auto& append_item) {
    text_ += '[';
    for (bool is_first = true; const auto& item : items) {
      if (!std::exchange(is_first, false)) text_ += ',';
      append_item(item);
    }
    text_ += ']';
  }

  void append_position(const Coordinates& position) {
    append_array(std::span(position).first(std::isnan(position[2]) ? 2 : 3),
                 [&](double coordinate) { append_number(coordinate); });
    flush_if_full();
  }

  void append_polygons(const std::vector<formats::Polygon>& polygons) {
    if (polygons.empty()) {
      text_ += "null";
      return;
    }
    text_ += R"({"type":"MultiPolygon","coordinates":)";
    append_array(polygons, [&](const formats::Polygon& polygon) {
      append_array(polygon, [&](const formats::Ring& ring) {
        append_array(std::views::iota(0UZ, ring.size() + 1), [&](std::size_t index) {
          const formats::MapPoint& point = ring[index < ring.size() ? index : 0];
          append_position({point.x, point.y, NAN});
        });
      });
    });
    text_ += '}';
  }

  [[nodiscard]] formats::MapPoint project_point(const formats::MapPoint& point) const {
    if (!to_wgs84_) return point;
    const auto [x, y] = to_wrapped_degrees(*to_wgs84_, point, file_.name());
    constexpr double units_per_degree = 1e9;  // About 0.1 mm.
    return {std::round(x * units_per_degree) / units_per_degree,
            std::round(y * units_per_degree) / units_per_degree};
  }

  void append_path(const formats::Feature& feature, formats::GeometryType type) {
    std::vector<Coordinates> path;
    for (std::size_t i = 0; i < feature.points.size(); ++i) {
      const auto [x, y] = project_point(feature.points[i]);
      path.push_back({x, y, feature.heights.empty() ? NAN : feature.heights[i]});
    }
    const auto append_line = [&](const std::vector<Coordinates>& line) {
      append_array(line, [&](const Coordinates& position) { append_position(position); });
    };
    if (type == formats::GeometryType::point) {
      text_ += R"({"type":"Point","coordinates":)";
      append_position(path.at(0));
    } else if (const auto parts = to_wgs84_ ? cut_line(path) : std::vector(1, path);
               parts.size() == 1) {
      text_ += R"({"type":"LineString","coordinates":)";
      append_line(path);
    } else {
      text_ += R"({"type":"MultiLineString","coordinates":)";
      append_array(parts, append_line);
    }
    text_ += '}';
  }

  support::OutputFile& file_;
  /// For each layer of polygons, if there is a CRS.
  std::vector<std::optional<OutlineProjector>> projectors_;
  std::optional<CrsTransform> to_wgs84_;
  std::string text_;
  bool is_first_feature_ = true;
};

}  // namespace

std::unique_ptr<formats::FeatureWriter> create_geojson(
    support::OutputFile& file, OGRSpatialReferenceH crs,
    const std::vector<formats::LayerDefinition>& layers) {
  return std::make_unique<GeoJsonWriter>(file, crs, layers);
}

}  // namespace gridreach::cli::geo
