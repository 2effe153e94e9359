#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "formats/grid/grid_file.hpp"

namespace gridreach::cli::volume {

/// The axes of a grid as a volume format stores them, the fastest first.
struct OutputAxes {
  std::vector<std::int64_t> lengths;
  /// The cell size on each of `lengths`; empty if unknown.
  std::vector<double> sizes;
  /// The length of a non-spatial last axis, or 0.
  std::int64_t batch_length = 0;
  formats::AxisKind batch_kind = formats::AxisKind::series;
};

OutputAxes get_output_axes(const formats::GridMetadata& metadata);

/// Appends `header` and then the cells in row-major order, as one gzip stream if `compresses`.
std::unique_ptr<formats::GridWriter> create_volume_writer(support::OutputFile& file,
                                                          bool compresses, std::string_view header);

}  // namespace gridreach::cli::volume
