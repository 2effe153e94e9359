// Counts and total sizes of cell faces. Where the spacing is constant, only counts are summed, so
// lengths are exact.

#include <algorithm>
#include <bit>

#include "core/strips/run_batches.hpp"
#include "regions/properties/missing_cells.hpp"
#include "regions/properties/properties.hpp"

namespace gridreach::regions {
namespace {

using scan::column_axis, scan::row_axis, scan::slice_axis;

struct FaceTotals {
  void add(const FaceSum& faces, int sign = 1) {
    counts[faces.axis] += sign * faces.count;
    length += sign * faces.length;
  }

  void merge(const FaceTotals& other) {
    for (int axis = 0; axis < scan::scan_axes; ++axis) counts[axis] += other.counts[axis];
    length += other.length;
  }

  [[nodiscard]] std::int64_t get_count() const { return counts[0] + counts[1] + counts[2]; }

  [[nodiscard]] double compute_length(const MeasureContext& context) const {
    // Sizes that were added and removed again may leave a rounding error.
    if (context.spacing.varies()) return get_count() == 0 ? 0 : std::max(length, 0.0);
    double total = 0;
    for (int axis = 0; axis < context.axis_count; ++axis) {
      total += static_cast<double>(counts[context.scan_axes[axis]]) *
               context.spacing.get_face_size(axis);
    }
    return total;
  }

  PerAxis<std::int64_t> counts{};
  double length = 0;
};

/// The perimeter by axis: all faces of each run, less both sides of each link.
struct OuterFaces : FaceTotals {
  static constexpr AccumulatorTraits traits{.supports_wrap = true, .needs_faces = true};
  static bool is_needed(const MeasureRequest& request) { return !request.is_isotropic(); }

  void add_run(const Run& run, const MeasureContext& context) {
    const std::int64_t cell_count = run.get_length();
    const std::int64_t row_faces = 2 * (cell_count - run.link_counts[row_axis]);
    counts[slice_axis] += 2 * (cell_count - run.link_counts[slice_axis]);
    if (context.has_axis(row_axis)) counts[row_axis] += row_faces;
    if (context.has_axis(column_axis)) counts[column_axis] += 2;
    if (!context.spacing.varies()) return;

    const Spacing& spacing = context.spacing;
    double sum =
        sum_near_faces(run, spacing) + spacing.sum_row_faces(run.slice + 1, run.begin, run.end);
    if (context.has_axis(row_axis)) {
      sum += static_cast<double>(row_faces) * spacing.get_face_size(1, run.slice);
    }
    if (context.has_axis(column_axis)) {
      const int axis = context.grid_axes[column_axis];
      sum += spacing.get_face_size(axis, run.slice, run.begin) +
             spacing.get_face_size(axis, run.slice, run.end);
    }
    length += sum;
  }

  void remove_faces(const FaceSum& faces) { add(faces, -1); }

 private:
  /// The size of the run's faces toward the previous slice. A link counts negatively, which cancels
  /// the same face of the earlier run.
  static double sum_near_faces(const Run& run, const Spacing& spacing) {
    const std::int64_t link_count = run.link_counts[slice_axis];
    if (!spacing.is_lattice()) {
      return static_cast<double>(run.get_length() - 2 * link_count) *
             spacing.get_face_size(0, run.slice);
    }
    double sum = spacing.sum_row_faces(run.slice, run.begin, run.end);
    if (link_count == 0) return sum;
    if (link_count == run.get_length()) return -sum;
    const std::int64_t shift = run.begin - run.position;
    for_each_bit_range(run.scan->plane(scan::plane::link(slice_axis)), run.position,
                       run.position + run.get_length(), [&](std::int64_t begin, std::int64_t end) {
                         sum -= 2 * spacing.sum_row_faces(run.slice, begin + shift, end + shift);
                       });
    return sum;
  }
};

/// The faces on the grid's own edge.
struct RimFaces : FaceTotals {
  static constexpr AccumulatorTraits traits{.supports_wrap = true, .needs_end_strip = true};

  static bool has_rim(const MeasureContext& context, int axis) {
    return context.has_axis(axis) && !context.wrap[axis];
  }

  void add_run(const Run& run, const MeasureContext& context) {
    const auto add_side = [&](int axis, std::int64_t index, std::int64_t count) {
      if (!has_rim(context, axis)) return;
      PerAxis<std::int64_t> first{run.slice, run.row, run.begin};
      first[axis] = index;
      add(context.sum_faces(axis, first, count));
    };
    if (run.slice == 0) add_side(slice_axis, 0, run.get_length());
    if (run.row == 0) add_side(row_axis, 0, run.get_length());
    if (run.row + 1 == context.shape[row_axis]) add_side(row_axis, run.row + 1, run.get_length());
    if (run.begin == 0) add_side(column_axis, 0, 1);
    if (run.end == context.shape[column_axis]) add_side(column_axis, run.end, 1);
  }

  /// A stream learns which slice was the last only from the end strip.
  static void add_strip(const strips::Strip& strip, const MeasureContext& context,
                        StateArray states) {
    if (strip.cut.role != strips::StripCut::Role::end || !has_rim(context, slice_axis)) return;
    strips::for_each_run_batch(
        strip.scan, 0, strip.scan.cells(), [&](const strips::RunBatch& batch) {
          for (std::int64_t i = 0; i < batch.count; ++i) {
            states.get<RimFaces>(batch.labels[i])
                .add(sum_cell_faces(strip, context, slice_axis, batch.first + batch.begins[i],
                                    batch.ends[i] - batch.begins[i], /*is_far_side=*/true));
          }
        });
  }
};

/// The faces against missing cells.
struct MissingFaces : FaceTotals {
  static constexpr AccumulatorTraits traits{.mergeability = Mergeability::slabs,
                                            .supports_wrap = true};

  static void add_strip(const strips::Strip& strip, const MeasureContext& context,
                        StateArray states) {
    using Role = strips::StripCut::Role;
    const scan::Scan& scan = strip.scan;
    const scan::Runs& runs = scan.runs();
    if (runs.inside == nullptr || strip.cut.role == Role::end) return;
    const MissingCells missing_cells(strip, context);
    const simd::Word* const missing = missing_cells.get_bits();
    const int axis_count = strip.cut.role == Role::wrap ? 1 : scan::scan_axes;
    for (int axis = 0; axis < axis_count; ++axis) {
      const auto add_pair = [&](std::int64_t earlier, std::int64_t later) {
        const bool is_far_side = simd::test_bit(missing, later);
        const std::int64_t cell = is_far_side ? earlier : later;
        if (!runs.is_inside(cell) || !(is_far_side || simd::test_bit(missing, earlier))) return;
        states.get<MissingFaces>(runs.label_at(cell))
            .add(sum_cell_faces(strip, context, axis, cell, 1, is_far_side));
      };
      const std::int64_t step = row_major(scan.shape())[axis], period = step * scan.shape()[axis];
      const simd::ShiftedBits earlier_missing = simd::get_shifted_bits(missing, -step);
      const std::int64_t word_count = scan.shape()[axis] > 1 ? simd::count_words(scan.cells()) : 0;
      for (std::int64_t word = strip.own_begin() / simd::word_bits; word < word_count; ++word) {
        for (simd::Word bits = missing[word] ^ earlier_missing[word]; bits != 0; bits &= bits - 1) {
          const std::int64_t cell = word * simd::word_bits + std::countr_zero(bits);
          if (cell >= strip.own_begin() && cell < scan.cells() && cell % period >= step) {
            add_pair(cell - step, cell);
          }
        }
      }
      if (axis == slice_axis || !context.wrap[axis]) continue;
      for (std::int64_t start = strip.own_begin(); start < scan.cells(); start += period) {
        for (std::int64_t cell = start; cell < start + step; ++cell) {
          add_pair(cell + period - step, cell);
        }
      }
    }
  }
};

void write_edge_lengths(const FinalizeArguments& out) {
  auto* const column = out.get_column<double>();
  if (out.context.is_isotropic()) {
    return scale_column(out.get_used(out.block.perimeter), out.context.spacing.get_face_size(0),
                        column);
  }
  for (std::size_t index = 0; index < out.block.count; ++index) {
    column[index] = Region(out, index).get<OuterFaces>().compute_length(out.context);
  }
}

template <class Faces>
constexpr auto get_face_count =
    [](const Region& region) { return region.get<Faces>().get_count(); };

template <class Faces>
constexpr auto compute_face_length =
    [](const Region& region) { return region.get<Faces>().compute_length(region.get_context()); };

constexpr std::array properties{
    define_property(
        {.name = "perimeter", .core_needs = {.perimeter = true}, .type = ColumnType::integer},
        [](const FinalizeArguments& out) {
          convert_column(out.get_used(out.block.perimeter), out.get_column<std::int64_t>());
        }),
    define_property<OuterFaces>({.name = "edge_length", .core_needs = {.perimeter = true}},
                                write_edge_lengths),
    define_property<RimFaces>({.name = "rim"}, get_face_count<RimFaces>),
    define_property<RimFaces>({.name = "rim_length"}, compute_face_length<RimFaces>),
    define_property<MissingFaces>({.name = "nodata_perimeter"}, get_face_count<MissingFaces>),
    define_property<MissingFaces>({.name = "nodata_edge_length"},
                                  compute_face_length<MissingFaces>),
};

}  // namespace

std::span<const Property> get_face_properties() { return properties; }

}  // namespace gridreach::regions
