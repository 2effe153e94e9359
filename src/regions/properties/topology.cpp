// The Euler number and the filled area, from a region's runs.

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/base/disjoint_sets.hpp"
#include "regions/properties/area.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

/// In a plane, the Euler number is the number of runs less the number of pairs that touch.
std::int64_t count_plane_euler(RunSpan runs, RunSpan earlier_runs, std::int64_t line_step) {
  std::int64_t number = std::ssize(runs);
  for_each_touching_pair(runs, earlier_runs, line_step, [&](auto&, auto&) { --number; });
  return number;
}

/// The runs of the cells that are in either of two slices, with rows as their lines.
void project_slices(RunSpan first, RunSpan second, std::vector<RegionRun>& projection) {
  projection.clear();
  const auto get_key = [](const RegionRun& run) { return run.get_row() << 32 | run.begin; };
  for (auto a = first.begin(), b = second.begin(); a != first.end() || b != second.end();) {
    const bool takes_first = b == second.end() || (a != first.end() && get_key(*a) < get_key(*b));
    const RegionRun& run = takes_first ? *a++ : *b++;
    if (!projection.empty() && projection.back().line == run.get_row() &&
        projection.back().end >= run.begin) {
      projection.back().end = std::max(projection.back().end, run.end);
    } else {
      projection.push_back({run.get_row(), run.begin, run.end});
    }
  }
}

/// Of the union of the region's closed cells, so that cells join at corners as in scikit-image. By
/// inclusion and exclusion, a slice S after a slice P adds euler(S or P) - euler(P) in the plane.
struct EulerNumber {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::slabs,
                                            .needs_final_labels = true};
  using Workspace = std::vector<RegionRun>;

  void add_region(const RegionRuns& region, Workspace& projection) {
    constexpr std::int64_t slice_step = RegionRun::lines_per_slice;
    if (region.context.axis_count == 2) {
      number = count_plane_euler(region.get_own_runs(), region.runs, slice_step);
      return;
    }
    LineCursor cursor(region.runs);
    for (RunSpan rest = region.get_own_runs(); !rest.empty();) {
      const std::int64_t first_line = RegionRun::to_line(rest.front().get_slice(), 0);
      const RunSpan previous = cursor.seek(first_line - slice_step, slice_step);
      const RunSpan current = cursor.seek(first_line, slice_step);
      project_slices(previous, current, projection);
      number +=
          count_plane_euler(projection, projection, 1) - count_plane_euler(previous, previous, 1);
      rest = rest.subspan(current.size());
    }
  }

  void merge(const EulerNumber& other) { number += other.number; }

  std::int64_t number = 0;
};

/// The cells that the region encloses: the gaps between its runs that no path of face, edge or
/// corner steps joins to the outside. Gap i, which ends at run i, is node i of a disjoint-set
/// forest, and node 0 is the outside.
struct EnclosedCells {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::none};
  using Workspace = std::vector<std::uint32_t>;

  void add_region(const RegionRuns& region, Workspace& parents) {
    const RunSpan runs = region.runs;
    if (std::ranges::adjacent_find(runs, {}, &RegionRun::line) == runs.end()) return;
    parents.resize(runs.size());
    std::ranges::iota(parents, 0U);
    const int max_row_step = region.context.axis_count == 3 ? 1 : 0;
    for (int slice_step = -1; slice_step <= 1; ++slice_step) {
      for (int row_step = -max_row_step; row_step <= max_row_step; ++row_step) {
        const std::int64_t offset = RegionRun::to_line(slice_step, row_step);
        if (offset != 0) join_gaps(runs, offset, parents);
      }
    }
    for (std::uint32_t gap = 1; gap < runs.size(); ++gap) {
      if (runs[gap - 1].line != runs[gap].line || base::find_root(parents, gap) == 0) continue;
      count += runs[gap].begin - runs[gap - 1].end;
    }
  }

  static void join_gaps(RunSpan runs, std::int64_t line_offset, Workspace& parents) {
    const auto to_node = [&](const RegionRun& run) {
      return static_cast<std::uint32_t>(&run - runs.data());
    };
    LineCursor cursor(runs);
    for_each_line(runs, [&](RunSpan line) {
      if (line.size() == 1) return;
      const RunSpan other = cursor.seek(line.front().line + line_offset);
      std::size_t first = 1;
      for (std::size_t i = 1; i < line.size(); ++i) {
        // The columns of the gap's neighbors in the other line, both included.
        const std::int32_t low = line[i - 1].end - 1, high = line[i].begin;
        if (other.empty() || low < other.front().begin || high >= other.back().end) {
          base::unite(parents, to_node(line[i]), 0U);
        }
        while (first < other.size() && other[first].begin <= low) ++first;
        for (std::size_t j = first; j < other.size() && other[j - 1].end <= high; ++j) {
          base::unite(parents, to_node(line[i]), to_node(other[j]));
        }
      }
    });
  }

  std::int64_t count = 0;
};

constexpr std::array properties{
    define_property<EulerNumber>(
        {.name = "euler_number", .min_axis_count = 2},
        [](const Region& region) { return region.get<EulerNumber>().number; }),
    define_property<EnclosedCells, VaryingArea>(
        {.name = "area_filled", .min_axis_count = 2},
        [](const Region& region) {
          const auto enclosed = static_cast<double>(region.get<EnclosedCells>().count);
          return to_area(region, region.get_size() + enclosed);
        }),
};

}  // namespace

std::span<const Property> get_topology_properties() { return properties; }

}  // namespace gridreach::regions
