#include "render/regions/region_image.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>
#include <span>

namespace gridreach::cli::render {
namespace {

/// White, then Okabe and Ito's colors for color-blind readers. A planar map needs only the first
/// six; regions that cross each other at corners may need the spare ones.
constexpr std::array<std::array<std::uint8_t, 3>, 10> palette{{{255, 255, 255},
                                                               {230, 159, 0},
                                                               {86, 180, 233},
                                                               {0, 158, 115},
                                                               {240, 228, 66},
                                                               {0, 114, 178},
                                                               {213, 94, 0},
                                                               {204, 121, 167},
                                                               {0, 0, 0},
                                                               {77, 77, 77}}};
constexpr unsigned main_color_count = 6;

class Graph {
 public:
  Graph(std::uint64_t regions, const ContactTable& pairs)
      : starts_(regions + 2), ends_(2 * pairs.a.size()) {
    for (const std::uint64_t region : pairs.a) ++starts_[region];
    for (const std::uint64_t region : pairs.b) ++starts_[region];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t i = 0; i < pairs.a.size(); ++i) {
      ends_[--starts_[pairs.a[i]]] = static_cast<std::uint32_t>(pairs.b[i]);
      ends_[--starts_[pairs.b[i]]] = static_cast<std::uint32_t>(pairs.a[i]);
    }
  }

  [[nodiscard]] std::uint32_t region_count() const {
    return static_cast<std::uint32_t>(starts_.size() - 2);
  }
  [[nodiscard]] std::span<const std::uint32_t> get_neighbors(std::uint32_t region) const {
    return std::span(ends_).subspan(starts_[region], starts_[region + 1] - starts_[region]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> ends_;
};

/// Regions that meet only at a corner would look like one if they had the same color.
ContactTable find_corner_contacts(const GridView<std::uint32_t>& labels) {
  ContactTable pairs;
  for (std::int64_t row = 1; row < labels.shape[0]; ++row) {
    const std::uint32_t* up = &labels(row - 1, 0);
    const std::uint32_t* down = &labels(row, 0);
    for (std::int64_t x = 1; x < labels.shape[1]; ++x) {
      if (up[x - 1] == up[x] && down[x - 1] == down[x]) continue;
      for (const auto& [a, b] : {std::pair(x - 1, x), std::pair(x, x - 1)}) {
        const std::uint32_t from = up[a];
        const std::uint32_t to = down[b];
        if (from == 0 || to == 0 || from == to) continue;
        if (from == up[b] || from == down[a] || to == up[b] || to == down[a]) continue;
        pairs.a.push_back(from);
        pairs.b.push_back(to);
      }
    }
  }
  return pairs;
}

/// Smallest-last ordering (Matula and Beck): repeatedly removes a region of low degree. In reverse
/// order, each region has few neighbors before it: at most five in a planar graph.
std::vector<std::uint32_t> compute_degeneracy_order(const Graph& graph) {
  std::vector<std::size_t> degrees(graph.region_count() + 1);
  for (std::uint32_t region = 1; region <= graph.region_count(); ++region)
    degrees[region] = graph.get_neighbors(region).size();
  std::vector<bool> is_removed(degrees.size());
  std::vector<std::uint32_t> order;
  std::size_t next = 0;
  for (std::size_t max_degree = 1; order.size() < graph.region_count(); ++max_degree) {
    const auto remove_if_low_degree = [&](std::uint32_t region) {
      if (is_removed[region] || degrees[region] > max_degree) return;
      is_removed[region] = true;
      order.push_back(region);
    };
    for (std::uint32_t region = 1; region <= graph.region_count(); ++region)
      remove_if_low_degree(region);
    for (; next < order.size(); ++next) {
      for (const std::uint32_t neighbor : graph.get_neighbors(order[next])) {
        --degrees[neighbor];
        remove_if_low_degree(neighbor);
      }
    }
  }
  return order;
}

/// An index into the palette for each label.
std::vector<std::uint8_t> choose_colors(const Graph& faces, const Graph& corners) {
  std::vector<std::uint8_t> colors(faces.region_count() + 1);
  const auto get_used_colors = [&](const Graph& graph, std::uint32_t region) {
    unsigned used = 1;
    for (const std::uint32_t neighbor : graph.get_neighbors(region)) used |= 1U << colors[neighbor];
    return used;
  };
  const std::vector<std::uint32_t> order = compute_degeneracy_order(faces);
  for (auto region = order.rbegin(); region != order.rend(); ++region) {
    const unsigned forbidden = get_used_colors(faces, *region);
    const unsigned avoided = forbidden | get_used_colors(corners, *region);
    unsigned color = std::min<unsigned>(std::countr_one(forbidden), palette.size() - 1);
    for (unsigned offset = 0; offset < main_color_count; ++offset) {
      // Starting from the label spreads the colors over regions that touch nothing.
      const unsigned candidate = 1 + (*region + offset) % main_color_count;
      if ((avoided >> candidate & 1) == 0) color = candidate;
    }
    colors[*region] = static_cast<std::uint8_t>(color);
  }
  return colors;
}

}  // namespace

Grid draw_regions(const GridView<std::uint32_t>& labels, std::uint64_t regions,
                  const ContactTable& face_contacts) {
  const std::vector<std::uint8_t> colors =
      choose_colors(Graph(regions, face_contacts), Graph(regions, find_corner_contacts(labels)));
  constexpr std::int64_t min_image_side = 800;
  const std::int64_t zoom =
      std::max<std::int64_t>(1, min_image_side / std::max(labels.shape[0], labels.shape[1]));
  Grid image(DType::uint8, {labels.shape[0] * zoom, labels.shape[1] * zoom, 3});
  std::uint8_t* out = image.as<std::uint8_t>().data;
  for (std::int64_t row = 0; row < image.shape()[0]; ++row) {
    const std::uint32_t* cells = &labels(row / zoom, 0);
    for (std::int64_t column = 0; column < labels.shape[1]; ++column) {
      for (std::int64_t copy = 0; copy < zoom; ++copy, out += 3) {
        std::memcpy(out, palette[colors[cells[column]]].data(), 3);
      }
    }
  }
  return image;
}

}  // namespace gridreach::cli::render
