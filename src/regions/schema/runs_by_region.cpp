#include <algorithm>
#include <utility>

#include "core/scan/row_cursor.hpp"
#include "core/strips/run_batches.hpp"
#include "regions/schema/accumulator.hpp"

namespace gridreach::regions {

// A counting sort by label, which keeps each region's runs in scan order.
RunsByRegion::RunsByRegion(const strips::Strip& strip, std::span<const scan::RunId> representatives)
    : strip_(&strip), runs_(strip.scan.run_count()), begins_(strip.scan.region_count() + 1UZ) {
  const scan::Scan& scan = strip.scan;
  const auto resolve_label = [&](scan::RunId label) {
    return representatives.empty() ? label : representatives[label];
  };
  std::ranges::fill(begins_, 0);
  for (const scan::RunId label : std::span(scan.runs().sets, scan.run_count())) {
    if (resolve_label(label) != 0) ++begins_[resolve_label(label)];
  }
  scan::RunId total = 0;
  for (scan::RunId& count : begins_) total += std::exchange(count, total);
  ends_ = begins_;

  scan::RowCursor cursor(scan.shape());
  strips::for_each_run_batch(scan, 0, scan.cells(), [&](const strips::RunBatch& batch) {
    for (std::int64_t i = 0; i < batch.count; ++i) {
      const scan::RunId label = resolve_label(batch.labels[i]);
      if (label == 0) continue;
      cursor.seek(batch.first + batch.begins[i]);
      const std::int64_t shift = batch.first - cursor.row_start;
      const RegionRun run{RegionRun::to_line(cursor.slice, cursor.row),
                          static_cast<std::int32_t>(batch.begins[i] + shift),
                          static_cast<std::int32_t>(batch.ends[i] + shift)};
      scan::RunId& end = ends_[label];
      // A block boundary or a tolerance can split what is one run of the region.
      const bool may_abut = i == 0 || (batch.ends[i - 1] == batch.begins[i] &&
                                       resolve_label(batch.labels[i - 1]) == label);
      if (may_abut && end > begins_[label] && runs_[end - 1].line == run.line &&
          runs_[end - 1].end == run.begin) {
        runs_[end - 1].end = run.end;
      } else {
        runs_[end++] = run;
      }
    }
  });
}

}  // namespace gridreach::regions
