// Branch and bound over boxes of bands. A box is pruned if its outer band fails a probe, or if its
// inner band is no better than the best so far. Otherwise it is split, until so few of its cells
// are uncertain that their graph is cheaper than more probes.

#include "band/raster_search.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "band/band_graph.hpp"
#include "band/best_band.hpp"
#include "core/base/radix_sort.hpp"

namespace gridreach::band {
namespace {

class RasterSearch {
 public:
  explicit RasterSearch(Prober& prober)
      : prober_(prober),
        terrain_(prober.terrain()),
        cell_count_(cell_count(terrain_.cells.shape)),
        finite_(terrain_.scale.get_finite_range()),
        best_(terrain_.scale) {}

  std::optional<KeyRange> run() {
    const KeyRange required = terrain_.required_range;
    if (!terrain_.face_axis && connects(required)) return required;
    constexpr std::int64_t max_cells_without_probes = 1024;
    if (cell_count_ <= max_cells_without_probes) {
      search_graph(extract_graph(prober_, {finite_, required}), best_, terrain_.checkpoint);
      return best_.band();
    }
    draw_sample();
    if (terrain_.face_axis) estimate_level();

    // Most bands end at a point's value on one side, so those get boxes of their own.
    search({{required.low, finite_.high}, required});
    if (required.low > finite_.low) {
      const KeyRange lower{required.low - 1, required.high};
      search({{finite_.low, required.high}, lower});
      if (required.high < finite_.high) search({finite_, {lower.low, required.high + 1}});
    }
    return best_.band();
  }

 private:
  using Keys = std::span<const Key>;

  void draw_sample() {
    draw_count_ = std::min<std::int64_t>(std::llround(2 * std::sqrt(cell_count_)), 8192);
    std::minstd_rand random;  // NOLINT(cert-msc51-cpp): the sample only steers the search.
    const auto draw_index = [&](int axis) {
      const std::int64_t length = terrain_.cells.shape[axis];
      return length == 1 ? 0 : static_cast<std::int64_t>(random()) * length >> 31;
    };
    sample_.reserve(static_cast<std::size_t>(draw_count_));
    for (std::int64_t draw = 0; draw < draw_count_; ++draw) {
      const Voxel cell{draw_index(0), draw_index(1), draw_index(2)};
      if (terrain_.has_data(cell)) sample_.push_back(terrain_.get_key(cell));
    }
    base::radix_sort(sample_, finite_.high, std::identity());
  }

  /// Searches every second cell on each axis. The level between two faces depends on the grid's
  /// large-scale structure or on its statistics, and subsampling keeps both.
  void estimate_level() {
    constexpr std::int64_t min_cell_count = 1 << 15;
    if (cell_count_ < min_cell_count) return;
    Terrain coarse = terrain_;
    for (AnyGridView* grid : {&coarse.cells, &coarse.mask, &coarse.avoid}) {
      for (int axis = 0; axis < grid->shape.size(); ++axis) {
        grid->shape[axis] = (grid->shape[axis] + 1) / 2;
        grid->strides[axis] *= 2;
      }
    }
    Prober prober(coarse);
    const bool is_low_open = terrain_.required_range.low == finite_.low;
    estimate_ = search_raster(prober).transform(
        [&](const KeyRange& band) { return is_low_open ? band.high : band.low; });
  }

  /// The index at which to split sorted keys. With an estimate this is an exponential search that
  /// starts there; once that has bracketed the level, it is `fallback`.
  std::size_t choose_pivot(Keys keys, std::size_t fallback) {
    if (!estimate_) return fallback;
    const auto index =
        static_cast<std::size_t>(std::ranges::lower_bound(keys, *estimate_) - keys.begin());
    const std::size_t step =
        std::exchange(step_, step_ == 0 ? 1 + sample_.size() / 400 : 2 * step_);
    if (step == 0) return std::min(index, keys.size() - 1);
    if (2 * step < keys.size()) return index < keys.size() / 2 ? step : keys.size() - 1 - step;
    estimate_.reset();
    return fallback;
  }

  /// The sampled keys that are uncertain in a box: those below its inner band, and those above.
  [[nodiscard]] std::pair<Keys, Keys> find_uncertain_keys(const BandBox& box) const {
    const auto from = [&](Key key) { return std::ranges::lower_bound(sample_, key); };
    const auto after = [&](Key key) { return std::ranges::upper_bound(sample_, key); };
    return {{from(box.outer.low), from(box.inner.low)},
            {after(box.inner.high), after(box.outer.high)}};
  }

  [[nodiscard]] bool is_known_to_fail(const KeyRange& band) const {
    return std::ranges::any_of(failed_, [&](const KeyRange& wide) { return wide.contains(band); });
  }

  /// A memoized probe.
  bool connects(const KeyRange& band) {
    if (is_known_to_fail(band)) return false;
    const auto is_contained = [&](const KeyRange& narrow) { return band.contains(narrow); };
    if (std::ranges::any_of(succeeded_, is_contained)) return true;
    const bool is_connected = prober_.connects(band);
    (is_connected ? succeeded_ : failed_).push_back(band);
    if (is_connected) best_.offer(band);
    return is_connected;
  }

  /// The number of uncertain cells that a graph may have. It grows with the work spent on probes,
  /// so that neither method runs long where the other would be fast, up to a cap on memory.
  [[nodiscard]] std::int64_t get_graph_cell_limit() const {
    // Between faces, uncertain cells form a thin layer on the inner band, and few yield edges.
    const std::int64_t work_per_graph_cell = terrain_.face_axis ? 16 : 64;
    constexpr std::int64_t min_limit = 128;
    const std::int64_t bytes_per_graph_cell = terrain_.cells.shape[0] == 1 ? 200 : 600;
    std::int64_t cap = cell_count_ * 25 / bytes_per_graph_cell;
    if (terrain_.max_memory != 0) {
      const std::int64_t spare_bytes =
          std::max(terrain_.max_memory - prober_.estimate_bytes(), cell_count_ / 2);
      cap = std::min(cap, spare_bytes / bytes_per_graph_cell);
    }
    return min_limit + std::min(prober_.work() / work_per_graph_cell, cap);
  }

  /// As `connects`, but true without a probe where one would nearly repeat a success.
  bool may_connect(const KeyRange& band) {
    if (estimate_ && band == finite_) return true;
    const auto is_nearly_contained = [&](const KeyRange& success) {
      const KeyRange hull{std::min(band.low, success.low), std::max(band.high, success.high)};
      const auto [below, above] = find_uncertain_keys({hull, band});
      return below.size() + above.size() <= 1;
    };
    return (!is_known_to_fail(band) && std::ranges::any_of(succeeded_, is_nearly_contained)) ||
           connects(band);
  }

  /// On terrain, usually no band at all has a greater low or a lesser high than the first found.
  bool is_optimal_at_both_ends() {
    const KeyRange required = terrain_.required_range;
    // With one end open, the remaining boxes are pruned without a probe.
    if (!best_.band() || required.low == finite_.low || required.high == finite_.high) return false;
    const auto [low, high] = *best_.band();
    return (low == required.low || !connects({low + 1, finite_.high})) &&
           (high == required.high || !connects({finite_.low, high - 1}));
  }

  void search(BandBox box) {
    if (is_finished_ || !best_.clip(box, std::identity()) || !may_connect(box.outer)) return;

    const auto [below, above] = find_uncertain_keys(box);
    if ((std::ssize(below) + std::ssize(above)) * cell_count_ / draw_count_ <=
        get_graph_cell_limit()) {
      search_graph(extract_graph(prober_, box), best_, terrain_.checkpoint);
      if (++graph_count_ == 1) is_finished_ = is_optimal_at_both_ends();
      return;
    }

    // The pivot is uncertain in neither part, so a plateau never becomes a graph. Toward an
    // unbounded end it is the first quartile rather than the median, as most bands are narrow.
    BandBox narrow = box;
    BandBox wide = box;
    if (below.size() > above.size()) {
      wide.inner.low = below[choose_pivot(
          below, below.size() - 1 - below.size() / (box.outer.low == finite_.low ? 4 : 2))];
      narrow.outer.low = wide.inner.low + 1;
    } else {
      wide.inner.high =
          above[choose_pivot(above, above.size() / (box.outer.high == finite_.high ? 4 : 2))];
      narrow.outer.high = wide.inner.high - 1;
    }
    search(narrow);
    search(wide);
  }

  Prober& prober_;
  const Terrain& terrain_;
  std::int64_t cell_count_;
  KeyRange finite_;
  BestBand best_;
  std::int64_t draw_count_ = 1;
  /// The sorted keys of the drawn cells that have data.
  base::Buffer<Key> sample_;
  std::vector<KeyRange> succeeded_, failed_;
  /// A guess of a bottleneck's level, and the next distance from it, in sampled keys.
  std::optional<Key> estimate_;
  std::size_t step_ = 0;
  int graph_count_ = 0;
  bool is_finished_ = false;
};

}  // namespace

bool connects_near_points(const Terrain& terrain) {
  if (terrain.points.empty()) return false;
  const std::int64_t max_cells = cell_count(terrain.cells.shape) / 8;
  if (terrain.point_box_cells > max_cells) return false;
  for (std::int64_t margin = 32 + terrain.point_extent / 8;; margin *= 2) {
    const Terrain window = terrain.crop_around_points(margin);
    if (cell_count(window.cells.shape) > max_cells) return false;
    if (Prober(window).connects(terrain.required_range)) return true;
  }
}

std::optional<KeyRange> search_raster(Prober& prober) { return RasterSearch(prober).run(); }

KeyRange find_narrowest_range(Prober& prober) {
  if (const std::optional<KeyRange> band = search_raster(prober)) return *band;
  const Terrain& terrain = prober.terrain();
  if (terrain.face_axis) {
    const auto axis = static_cast<int>(terrain.axis_order[*terrain.face_axis]);
    throw Unreachable(axis - (3 - terrain.axis_count));
  }
  prober.connects(terrain.scale.get_finite_range());
  throw Unreachable(prober.group_points());
}

}  // namespace gridreach::band
