#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "app/command.hpp"
#include "formats/metadata.hpp"
#include "formats/table.hpp"
#include "gridreach/landscape.hpp"
#include "render/regions/outlines.hpp"

namespace gridreach::cli::commands {

/// Writes the outline of each patch, with its row of the table.
class PatchPolygonWriter {
 public:
  PatchPolygonWriter(support::OutputFile& file, const formats::GridMetadata& metadata);

  /// Traces the patches of the grid, or of one zone, before their rows are added. The outlines may
  /// take `max_bytes` of memory.
  void trace_patches(const SlabSource& source, const Zone* zone, const RegionOptions& options,
                     double max_bytes, const app::Context& context);

  void add_rows(const std::vector<formats::Column>& columns, std::size_t row_count);
  void finish() { writer_->finish(); }

 private:
  std::unique_ptr<formats::FeatureWriter> writer_;
  std::optional<render::OutlineTracer> tracer_;
  /// Of the zone's bounding box: x is the column and y the row.
  formats::MapPoint origin_;
  bool has_fields_ = false;
};

}  // namespace gridreach::cli::commands
