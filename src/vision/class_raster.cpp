#include <atomic>
#include <cstring>

#include "gridreach/error.hpp"
#include "vision/check.hpp"
#include "vision/findings.hpp"

namespace gridreach {
namespace {

using namespace vision;

/// One past the largest cell value; it stands for a masked cell.
constexpr std::size_t masked_index = 1 << 16;

void validate_raster(const ClassRaster& raster) {
  const AnyGridView& classes = raster.classes;
  if (classes.shape.size() != 2 ||
      (classes.dtype != DType::uint8 && classes.dtype != DType::uint16)) {
    throw ArgumentError("classes", "must have two axes of uint8 or uint16");
  }
  if (raster.mask && (raster.mask.shape != classes.shape || size_of(raster.mask.dtype) != 1)) {
    throw ArgumentError("mask", "must have one byte for each cell of classes");
  }
}

/// Calls `visit(offset, index)` with each cell's row-major offset and its index in the table.
template <class Visit>
void for_each_cell(const ClassRaster& raster, const StripExecutor& executor, const Visit& visit) {
  const std::int64_t columns = raster.classes.shape[1];
  const auto scan = [&](const auto cells) {
    executor.for_each_strip(cells.shape[0], get_strip_rows(columns), [&](auto first, auto last) {
      const auto* mask = static_cast<const std::uint8_t*>(raster.mask.data);
      const std::int64_t step = cells.strides[1];
      const Visit local_visit = visit;  // Stores of bytes could alias the original's captures.
      for (std::int64_t row = first; row < last; ++row) {
        const auto* in = &cells(row, 0);
        for (std::int64_t column = 0, count = columns; column < count; ++column) {
          const bool masked =
              mask != nullptr &&
              mask[row * raster.mask.strides[0] + column * raster.mask.strides[1]] != 0;
          local_visit(row * count + column, masked ? masked_index : in[column * step]);
        }
      }
    });
  };
  raster.classes.dtype == DType::uint8 ? scan(raster.classes.as<std::uint8_t>())
                                       : scan(raster.classes.as<std::uint16_t>());
}

/// Appends the distinct colors that occur to `palette`, up to one more than a class can number.
/// Returns the class of each index of the table.
std::vector<std::uint8_t> assign_classes(const ClassRaster& raster, const StripExecutor& executor,
                                         std::vector<PaletteColor>& palette) {
  std::vector<std::atomic<bool>> occurs(masked_index + 1);
  for_each_cell(raster, executor, [flags = occurs.data()](std::int64_t, std::size_t index) {
    if (!flags[index].load(std::memory_order_relaxed)) flags[index] = true;
  });
  std::vector<std::uint8_t> classes(occurs.size(), no_class);
  for (std::size_t i = 0;
       i < std::min(raster.table.size(), masked_index) && palette.size() <= no_class; ++i) {
    const std::optional<Rgb>& color = raster.table[i];
    if (!occurs[i] || !color) continue;
    const auto known = std::ranges::find(palette, *color, &PaletteColor::color);
    classes[i] = static_cast<std::uint8_t>(known - palette.begin());
    if (known == palette.end()) palette.push_back({*color});
  }
  return classes;
}

}  // namespace

bool is_classified(const ClassRaster& raster) {
  validate_raster(raster);
  std::vector<PaletteColor> palette;
  assign_classes(raster, StripExecutor(1, 0, {}), palette);
  return palette.size() <= std::min<std::size_t>(raster.max_class_count, no_class);
}

Grid draw_classes(const ClassRaster& raster, std::span<const Replacement> replacements) {
  validate_raster(raster);
  std::vector<std::array<std::uint8_t, 4>> colors(masked_index + 1);
  for (std::size_t i = 0; i < std::min(raster.table.size(), masked_index); ++i) {
    const std::optional<Rgb>& color = raster.table[i];
    if (!color) continue;
    const auto change = std::ranges::find(replacements, *color, &Replacement::from);
    const auto [r, g, b] = change == replacements.end() ? *color : change->to;
    colors[i] = {r, g, b, 255};
  }
  Grid image(DType::uint8, {raster.classes.shape[0], raster.classes.shape[1], 4});
  for_each_cell(raster, StripExecutor(1, 0, {}),
                [out = image.as<std::uint8_t>().data, table = colors.data()](std::int64_t offset,
                                                                             std::size_t index) {
                  std::memcpy(out + 4 * offset, &table[index], 4);
                });
  return image;
}

VisionReport check_classes(const ClassRaster& raster, const VisionOptions& options) {
  validate_raster(raster);
  const Shape& shape = raster.classes.shape;
  validate_check("classes", shape, options);
  const StripExecutor executor(options.threads, cell_count(shape), options.checkpoint);
  VisionReport report;
  const std::vector<std::uint8_t> lookup = assign_classes(raster, executor, report.palette);
  if (report.palette.size() > no_class) throw ArgumentError("classes", "has more than 255 colors");
  Classes classes(shape[0], shape[1]);
  for_each_cell(raster, executor,
                [out = classes[0], table = lookup.data()](std::int64_t offset, std::size_t index) {
                  out[offset] = table[index];
                });
  locate_classes(classes, report.palette);
  Evidence evidence{find_confusions(report.palette)};
  evidence.merges = merge_cells(
      classes, std::nullopt, make_confusion_table(report.palette, evidence.confusions), executor);
  complete_report(report, options.viewers, std::move(evidence));
  return report;
}

VisionReport check_classes(const AnyGridView& classes, std::span<const std::optional<Rgb>> table,
                           const VisionOptions& options) {
  return check_classes({classes, {table.begin(), table.end()}}, options);
}

}  // namespace gridreach
