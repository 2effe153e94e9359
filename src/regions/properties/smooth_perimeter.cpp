// scikit-image's perimeter: the length of a line through the centers of the border cells, which are
// those with a face neighbor outside the region. Each adds a length that depends on how many of its
// face neighbors and corner neighbors are border cells too.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "gridreach/error.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

constexpr std::int64_t line_step = RegionRun::lines_per_slice;

/// A border cell's code is its number of face neighbors plus this times that of corner neighbors.
constexpr int corner_weight = 5;

constexpr auto length_by_code = [] {
  std::array<double, corner_weight * corner_weight> lengths{};
  const auto set_length = [&](int face_count, int corner_count, double length) {
    lengths[face_count + corner_weight * corner_count] = length;
  };
  for (int corner_count = 0; corner_count <= 2; ++corner_count) {
    set_length(2, corner_count, 1);
    set_length(3, corner_count, 1);
  }
  set_length(0, 2, std::numbers::sqrt2);
  set_length(1, 3, std::numbers::sqrt2);
  set_length(1, 1, (1 + std::numbers::sqrt2) / 2);
  set_length(1, 2, (1 + std::numbers::sqrt2) / 2);
  return lengths;
}();

/// Lists each run less the cells that lie strictly inside it and in runs above and below.
void find_border_runs(RunSpan runs, std::vector<RegionRun>& border) {
  border.clear();
  auto above = runs.begin(), below = runs.begin();
  // Moves to the first run of `line` that ends after `column`, and says if there is one.
  const auto advance = [&](RunSpan::iterator& other, std::int64_t line, std::int32_t column) {
    while (other != runs.end() &&
           (other->line < line || (other->line == line && other->end <= column))) {
      ++other;
    }
    return other != runs.end() && other->line == line;
  };
  for (const RegionRun& run : runs) {
    std::int32_t border_begin = run.begin;
    for (std::int32_t column = run.begin + 1; column < run.end - 1 &&
                                              advance(above, run.line - line_step, column) &&
                                              advance(below, run.line + line_step, column);) {
      const std::int32_t inner_begin = std::max({column, above->begin, below->begin});
      column = std::min({run.end - 1, above->end, below->end});
      if (inner_begin >= column) continue;
      border.push_back({run.line, border_begin, inner_begin});
      border_begin = column;
    }
    border.push_back({run.line, border_begin, run.end});
  }
}

struct SmoothPerimeter {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::none};
  struct Workspace {
    std::vector<RegionRun> border;
    /// For each border run: the index in `codes` of its column 0.
    std::vector<std::int64_t> offsets;
    std::vector<std::uint8_t> codes;
  };

  void add_region(const RegionRuns& region, Workspace& workspace) {
    auto& [border, offsets, codes] = workspace;
    find_border_runs(region.runs, border);
    offsets.resize(border.size());
    std::int64_t cell_count = 0;
    for (std::size_t index = 0; index < border.size(); ++index) {
      offsets[index] = cell_count - border[index].begin;
      cell_count += border[index].get_length();
    }
    codes.assign(static_cast<std::size_t>(cell_count), 2);
    for (std::size_t index = 0; index < border.size(); ++index) {
      --codes[offsets[index] + border[index].begin];
      --codes[offsets[index] + border[index].end - 1];
    }
    const auto add_neighbors = [&](const RegionRun& run, const RegionRun& other) {
      const std::int64_t offset = offsets[&run - border.data()];
      const std::int32_t end = std::min(run.end, other.end + 1);
      for (std::int32_t column = std::max(run.begin, other.begin - 1); column < end; ++column) {
        const auto contains = [&](std::int32_t index) {
          return static_cast<int>(index >= other.begin) & static_cast<int>(index < other.end);
        };
        codes[offset + column] +=
            contains(column) + corner_weight * (contains(column - 1) + contains(column + 1));
      }
    };
    for_each_touching_pair(border, border, line_step,
                           [&](const RegionRun& run, const RegionRun& other) {
                             add_neighbors(run, other);
                             add_neighbors(other, run);
                           });
    for (const std::uint8_t code : codes) length += length_by_code[code];
  }

  double length = 0;
};

void check_square_cells(const MeasureRequest& request) {
  const Spacing& spacing = request.spacing;
  if (!spacing.varies() && std::abs(spacing.get_size(0) / spacing.get_size(1) - 1) < 1e-6) return;
  throw ArgumentError(
      "properties", "perimeter_smooth needs square cells of one size; perimeter_crofton does not");
}

constexpr std::array properties{
    define_property<SmoothPerimeter>({.name = "perimeter_smooth",
                                      .min_axis_count = 2,
                                      .max_axis_count = 2,
                                      .check_request = check_square_cells},
                                     [](const Region& region) {
                                       return region.get<SmoothPerimeter>().length *
                                              region.get_context().spacing.get_size(0);
                                     }),
};

}  // namespace

std::span<const Property> get_smooth_perimeter_properties() { return properties; }

}  // namespace gridreach::regions
