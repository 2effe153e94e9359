#include <cmath>
#include <tuple>

#include "gridreach/graph.hpp"
#include "vision/palette/palette.hpp"
#include "vision/segmentation/crossings.hpp"
#include "vision/segmentation/merges.hpp"

namespace gridreach::vision {
namespace {

/// Noise and corners give a few open crossings on any border.
constexpr std::int64_t min_open_crossings = 4;
/// A smaller patch of noise on an outline would join the patches on its two sides.
constexpr std::int64_t min_noisy_patch_pixels = 6;
/// Dense seams split a region into fragments; this many pixels of them make a region.
constexpr std::int64_t min_fragment_pixels = 60;

/// All the crossings between two patches or regions.
struct Border {
  std::uint32_t a = 0, b = 0;
  std::span<const Crossing> crossings;

  /// Whether at min_count half of the crossings, and at min_count `min_count`, are open.
  [[nodiscard]] bool is_open(std::int64_t min_count) const {
    if (std::ranges::all_of(crossings, &Crossing::direct)) return true;
    const std::int64_t open = std::ranges::count_if(crossings, &Crossing::open);
    return open >= min_count && 2 * open >= std::ssize(crossings);
  }
};

/// Sorts the crossings, which the result points into.
std::vector<Border> group_by_border(std::vector<Crossing>& crossings) {
  const auto get_key = [](const Crossing& crossing) {
    return std::uint64_t{crossing.a} << 32U | crossing.b;
  };
  std::ranges::stable_sort(crossings, {}, get_key);
  std::vector<Border> borders;
  for (auto start = crossings.begin(); start != crossings.end();) {
    const auto end = std::find_if(start, crossings.end(), [&](const Crossing& crossing) {
      return get_key(crossing) != get_key(*start);
    });
    borders.push_back({start->a, start->b, {start, end}});
    start = end;
  }
  return borders;
}

struct Edges {
  std::vector<std::uint64_t> a, b;

  void add(const Border& border) {
    a.push_back(border.a);
    b.push_back(border.b);
  }
};

/// Joins the patches of one class across open borders, and renumbers the crossings to match.
/// Region 0 is the background, and all else that is not substantial is to be ignored.
std::vector<Patch> join_patches(const Patches& patches, std::optional<std::uint8_t> background,
                                bool noisy, std::vector<Crossing>& crossings) {
  Edges seams;
  for (const Border& border : group_by_border(crossings)) {
    const Patch& a = patches.all[border.a];
    const Patch& b = patches.all[border.b];
    const std::int64_t smaller = std::min(a.size, b.size);
    if (a.color != b.color || (noisy && smaller < min_noisy_patch_pixels)) continue;
    if (border.is_open(std::clamp<std::int64_t>(std::llround(std::sqrt(smaller) / 3), 1,
                                                min_open_crossings))) {
      seams.add(border);
    }
  }
  for (std::uint32_t label = 1; label < patches.all.size(); ++label) {
    if (patches.all[label].color == background) seams.add({0, label});
  }
  const Components joined = join_pairs(patches.all.size(), seams.a, seams.b);
  std::vector<Patch> regions(joined.count);
  for (std::size_t label = 1; label < patches.all.size(); ++label) {
    const Patch& patch = patches.all[label];
    Patch& region = regions[joined.labels[label] - 1];
    region.color = patch.color;
    region.size += patch.size;
    region.perimeter += patch.perimeter;
    region.substantial |= patches.solid[patch.color] &&
                          (patch.substantial || (!noisy && !patch.lettering &&
                                                 region.size > patch.size + min_fragment_pixels));
  }
  regions[0].substantial = true;
  for (Crossing& crossing : crossings) {
    const auto a = static_cast<std::uint32_t>(joined.labels[crossing.a] - 1);
    const auto b = static_cast<std::uint32_t>(joined.labels[crossing.b] - 1);
    std::tie(crossing.a, crossing.b) = std::minmax(a, b);
  }
  std::erase_if(crossings, [&](const Crossing& crossing) {
    return crossing.a == crossing.b || !regions[crossing.a].substantial ||
           !regions[crossing.b].substantial;
  });
  return regions;
}

/// The hole of a letter on a fill is small, and lies within a region of its own color.
void drop_letter_holes(const std::vector<Border>& borders, std::int64_t side,
                       std::vector<Patch>& regions) {
  for (const Border& border : borders) {
    Patch& a = regions[border.a];
    Patch& b = regions[border.b];
    Patch& inner = a.size < b.size ? a : b;
    if (a.color == b.color && inner.size * 900 < side * side &&
        20 * inner.size < std::max(a.size, b.size) &&
        2 * std::ssize(border.crossings) >= inner.perimeter) {
      inner.substantial = false;
    }
  }
}

/// Also marks the border in `vanished`.
Place trace_border(const Border& border, ViewerSet viewers,
                   const GridSpan<std::uint8_t>& vanished) {
  const std::int64_t columns = vanished.shape[1];
  Place place;
  for (const Crossing& crossing : border.crossings) {
    if (!crossing.open) continue;
    add_edge(place, crossing.position / columns, crossing.position % columns);
    vanished.data[crossing.position] |= viewers | viewers << 4U;
  }
  for (const Crossing& crossing : border.crossings) {
    if (!crossing.open) continue;
    update_representative(place, crossing.position / columns, crossing.position % columns,
                          (place.top + place.bottom) / 2, (place.left + place.right) / 2);
  }
  return place;
}

}  // namespace

Merges merge_areas(const Pixels& pixels, const Classes& classes,
                   const std::vector<PaletteColor>& palette, bool noisy,
                   const ConfusionTable& confusions, const StripExecutor& executor) {
  Patches patches = find_patches(classes, palette, noisy, executor);
  auto crossings = find_crossings(pixels, classes, patches, palette, noisy, confusions, executor);
  patches.labels = {};
  std::vector<Patch> regions =
      join_patches(patches, find_background_class(palette), noisy, crossings);
  const std::vector<Border> borders = group_by_border(crossings);
  drop_letter_holes(borders, classes.min_side(), regions);

  Merges merges{.regions = static_cast<std::uint64_t>(
                    std::ranges::count_if(regions, &Patch::substantial) - 1)};
  std::array<Edges, all_viewers.size()> lost;
  for (const Border& border : borders) {
    const Patch& a = regions[border.a];
    const Patch& b = regions[border.b];
    const ViewerSet viewers = confusions(a.color, b.color);
    if (viewers == 0 || !a.substantial || !b.substantial || !border.is_open(min_open_crossings))
      continue;
    if (!merges.vanished.view()) {
      merges.vanished = Grid(DType::uint8, classes.view().shape);
      executor.for_each_strip(classes.rows(), 4 * get_strip_rows(classes.columns()),
                              [&](auto first, auto last) {
                                std::fill_n(&merges.vanished.as<std::uint8_t>()(first, 0),
                                            (last - first) * classes.columns(), 0);
                              });
    }
    merges.borders.push_back(
        {a.color, b.color, trace_border(border, viewers, merges.vanished.as<std::uint8_t>())});
    for (std::size_t i = 0; i < lost.size(); ++i) {
      if ((viewers & get_viewer_bit(all_viewers[i])) != 0) lost[i].add(border);
    }
  }
  for (std::size_t i = 0; i < lost.size(); ++i) {
    const std::uint64_t left = join_pairs(regions.size(), lost[i].a, lost[i].b).count;
    merges.regions_seen[i] = merges.regions - (regions.size() - left);
  }
  return merges;
}

}  // namespace gridreach::vision
