#include "core/strips/strips.hpp"

#include <algorithm>
#include <utility>

#include "core/base/disjoint_sets.hpp"
#include "gridreach/axes.hpp"

namespace gridreach::strips {
namespace {

bool has_channels(const Slab& slab) {
  return slab.intensity.shape.size() > slab.cells.shape.size();
}

Slab get_slices(const Slab& slab, std::int64_t first, std::int64_t count) {
  return {slab.cells.slice(scan::slice_axis, first, count),
          slab.mask.slice(scan::slice_axis, first, count),
          slab.intensity.slice(scan::slice_axis, first, count)};
}

void find_boundary(const scan::Scan& scan, const StripCut& cut, Boundary& boundary) {
  const scan::Runs& runs = scan.runs();
  boundary.regions.clear();
  boundary.first.resize(cut.open_before ? runs.before(scan.slice_cells()) : 0);
  const scan::RunId last_slice = runs.before(scan.cells() - scan.slice_cells());
  boundary.last.resize(cut.open_after ? scan.run_count() - last_slice : 0);
  if (boundary.first.empty() && boundary.last.empty()) return;

  // Marking the roots in a mask sorts them and drops the repeats.
  std::vector<simd::Word> is_root(static_cast<std::size_t>(simd::count_words(scan.run_count())));
  const auto find_roots = [&](base::Buffer<scan::RunId>& edge, scan::RunId run) {
    for (scan::RunId& root : edge) {
      root = base::find_root(runs.sets, run++);
      is_root[root >> 6] |= simd::Word{1} << (root & 63);
    }
  };
  find_roots(boundary.first, 0);
  find_roots(boundary.last, last_slice);
  base::Buffer<scan::RunId> ranks(is_root.size());
  boundary.regions.resize(simd::rank_words(is_root, 0, ranks.data()));
  for (base::Buffer<scan::RunId>* edge : {&boundary.first, &boundary.last}) {
    scan::RunId seen = ~scan::RunId{0}, index = 0;
    for (scan::RunId& root : *edge) {
      if (root != seen) index = simd::count_bits_before(is_root.data(), ranks.data(), seen = root);
      boundary.regions[index] = std::exchange(root, index);
    }
  }
}

void find_value_boundary(const scan::Scan& scan, const StripCut& cut, Boundary& boundary) {
  boundary = {};
  boundary.keys.assign_range(scan.value_keys());
  if (!cut.open_before && !cut.open_after) return;
  const scan::RunId* const parents = scan.runs().sets;
  for (scan::RunId run = 0; boundary.regions.size() < boundary.keys.size(); ++run) {
    if (parents[run] == run) boundary.regions.push_back(run);
  }
}

}  // namespace

void check_companions(const Slab& slab) {
  check_mask(slab.mask, slab.cells.shape);
  Shape expected = slab.cells.shape;
  if (has_channels(slab)) expected.push_back(slab.intensity.shape[expected.size()]);
  check_shape(slab.intensity, expected, "intensity");
}

void Strip::scan_cells(const ScanConfig& config, std::span<scan::RunId> workspace) {
  scan::scan_wrapped(scan,
                     {cut.slab.cells, cut.slab.mask, &config.predicate, config.connectivity_rank,
                      config.retained, workspace},
                     config.wrap);
  (config.predicate.groups_by_value ? find_value_boundary : find_boundary)(scan, cut, boundary);
}

void Strip::number() {
  scan.number();
  for (scan::RunId& region : boundary.regions) region = scan.runs().sets[region];
}

void StripCutter::SliceCopy::store(const Slab& from, std::int64_t slice, std::int64_t index,
                                   std::int64_t slice_count) {
  const bool is_new = !cells.view();
  const Shape shape{slice_count, from.cells.shape[scan::row_axis],
                    from.cells.shape[scan::column_axis]};
  if (is_new) cells = Grid(from.cells.dtype, shape);
  if (is_new && from.intensity) {
    Shape intensity_shape = from.intensity.shape;
    intensity_shape[scan::slice_axis] = slice_count;
    intensity = Grid(from.intensity.dtype, intensity_shape);
  }
  // The mask is optional per slab, so slices without one get zeros.
  if (from.mask && !mask.view()) {
    mask = Grid(DType::uint8, shape);
    std::fill_n(mask.as<std::uint8_t>().data, cell_count(shape), 0);
  }
  const auto store_one = [&](const AnyGridView& source, Grid& target) {
    copy(source.slice(scan::slice_axis, slice, 1), target.span().slice(scan::slice_axis, index, 1));
  };
  store_one(from.cells, cells);
  if (from.intensity) store_one(from.intensity, intensity);
  if (mask.view()) {
    static constexpr std::uint8_t unmasked = 0;
    const AnyGridView empty_mask(&unmasked, DType::uint8, from.cells.shape, {0, 0, 0});
    AnyGridView bytes = from.mask ? from.mask : empty_mask;
    bytes.dtype = DType::uint8;
    store_one(bytes, mask);
  }
}

std::vector<StripCut> StripCutter::cut(const Slab& slab, std::int64_t pieces, bool is_last) {
  check_companions(slab);
  const AxisPermutation& permutation = config_->permutation;
  const Slab permuted{permutation.permute_axes(slab.cells), permutation.permute_axes(slab.mask),
                      permutation.permute_axes(slab.intensity, has_channels(slab))};
  const std::int64_t slices =
      slab.cells && cell_count(slab.cells.shape) > 0 ? permuted.cells.shape[scan::slice_axis] : 0;
  if (config_->strip_cells > 0 && slices > 0) {
    pieces = std::max<std::int64_t>(
        std::min(cell_count(slab.cells.shape) / config_->strip_cells, slices / min_strip_slices),
        1);
  }
  const bool wraps = config_->wrap[scan::slice_axis];
  const bool has_closing_strip = is_last && (wraps || mark_end_) && slices_seen_ + slices > 0;
  std::vector<StripCut> cuts;

  if (slices > 0) {
    const bool follows_a_slab = slices_seen_ > 0;
    if (follows_a_slab) {
      bridge_.store(last_.view(), 0, 0, 2);
      bridge_.store(permuted, 0, 1, 2);
      cuts.push_back({bridge_.view(), slices_seen_ - 1, true, true, true});
    } else if (wraps) {
      ends_.store(permuted, 0, 1, 2);
    }
    const std::int64_t slice_cells =
        cell_count(permuted.cells.shape) / slices * config_->predicate.cells_per_item();
    const std::int64_t max_slices =
        std::max<std::int64_t>(scan::max_scan_cells / slice_cells - 1, 1);
    // Each strip is one slice plus its share of the rest. None is larger than the first, so a
    // reused scan never reallocates.
    const std::int64_t rest = slices - 1;
    pieces = std::clamp(pieces, (rest + max_slices - 1) / max_slices, rest);
    if (pieces == 0 && !follows_a_slab) pieces = 1;
    for (std::int64_t piece = 0, first = 0; piece < pieces; ++piece) {
      const std::int64_t share = rest / pieces + (piece < rest % pieces ? 1 : 0);
      const bool has_halo = piece > 0 || follows_a_slab;
      cuts.push_back({get_slices(permuted, first, 1 + share), slices_seen_ + first, has_halo,
                      has_halo || wraps, true});
      first += share;
    }
    if (!is_last || has_closing_strip) last_.store(permuted, slices - 1, 0, 1);
    slices_seen_ += slices;
  }

  if (has_closing_strip) {
    add_closing_strip(cuts);
  } else if (is_last && !cuts.empty()) {
    cuts.back().open_after = false;
  }
  return cuts;
}

void StripCutter::add_closing_strip(std::vector<StripCut>& cuts) {
  if (config_->wrap[scan::slice_axis]) {
    ends_.store(last_.view(), 0, 0, 2);
    cuts.push_back({ends_.view(), slices_seen_ - 1, true, true, true, StripCut::Role::wrap});
  } else {
    cuts.push_back({last_.view(), slices_seen_ - 1, true, true, false, StripCut::Role::end});
  }
}

}  // namespace gridreach::strips
