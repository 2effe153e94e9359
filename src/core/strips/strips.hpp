#pragma once

#include <cstdint>
#include <vector>

#include "core/scan/scan.hpp"
#include "core/strips/scan_config.hpp"
#include "gridreach/slab.hpp"

/// Threads and slabs both cut a grid into strips of slices, which are scanned independently. A
/// strip begins with a halo, the last slice of the previous strip, so the boundary merge only pairs
/// the runs of that slice.
namespace gridreach::strips {

/// A boundary merge costs about as much as scanning three slices.
inline constexpr std::int64_t min_strip_slices = 32;

/// Which cells a strip covers.
struct StripCut {
  enum class Role : std::uint8_t {
    body,
    /// The last slice and the first, if the slices wrap. It owns only the faces between them.
    wrap,
    /// Sentinel strip with only the final slice, so that measure counts the far boundary's faces.
    /// Its owned range is empty.
    end,
  };

  /// On the scan's axes, halo included.
  Slab slab;
  /// Where the slab begins in the grid.
  std::int64_t first_slice = 0;
  bool has_halo = false;
  /// Whether another strip will join its first or last slice.
  bool open_before = false, open_after = false;
  Role role = Role::body;
};

/// The regions that touch a strip's open ends, and so may continue in other strips.
struct Boundary {
  /// In increasing order: root runs, or labels once the strip is numbered.
  std::vector<scan::RunId> regions;
  /// For each run of the first and the last slice, its index in `regions`.
  base::Buffer<scan::RunId> first, last;
  /// With `Grouping::value`, the class key of each region of the strip. Any of them may continue
  /// elsewhere, so `regions` has them all, unless this is the only strip. `first` and `last` are
  /// empty.
  std::vector<std::uint64_t> keys;
};

struct Strip {
  void scan_cells(const ScanConfig& config, std::span<scan::RunId> workspace = {});
  void number();

  /// The range of cells that this strip owns: all but the halo.
  [[nodiscard]] std::int64_t own_begin() const { return cut.has_halo ? scan.slice_cells() : 0; }
  [[nodiscard]] std::int64_t own_end() const {
    return cut.role == StripCut::Role::body ? scan.cells() : own_begin();
  }

  StripCut cut;
  scan::Scan scan;
  Boundary boundary;
};

/// Throws unless the slab's mask and intensity have the shape of its cells. The intensity may
/// have one more axis, of channels.
void check_companions(const Slab& slab);

/// Cuts a grid's slabs into strips.
class StripCutter {
 public:
  /// `mark_end` asks for a `Role::end` strip.
  StripCutter(const ScanConfig& config, bool mark_end) : config_(&config), mark_end_(mark_end) {}

  /// Cuts the next slab, given on the caller's axes, into about `pieces` strips, unless
  /// `ScanConfig::strip_cells` is set. They stay valid as
  /// long as the slab does, or until the next call. An empty last slab just ends the grid.
  std::vector<StripCut> cut(const Slab& slab, std::int64_t pieces, bool is_last);

 private:
  /// Copies of slices, which outlive their slab.
  struct SliceCopy {
    Grid cells, mask, intensity;
    void store(const Slab& from, std::int64_t slice, std::int64_t index, std::int64_t slice_count);
    [[nodiscard]] Slab view() const { return {cells, mask, intensity}; }
  };

  void add_closing_strip(std::vector<StripCut>& cuts);

  const ScanConfig* config_;
  bool mark_end_;
  std::int64_t slices_seen_ = 0;
  /// The last slice so far, the two that bridge slabs, and the last and first of the grid.
  SliceCopy last_, bridge_, ends_;
};

}  // namespace gridreach::strips
