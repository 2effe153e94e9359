#include "core/base/parallel.hpp"
#include "core/strips/faces.hpp"

#define GRIDREACH_KERNEL_FILE "core/strips/faces_simd.cpp"
#include "core/simd/kernel.hpp"

#include "core/scan/runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gridreach::strips::HWY_NAMESPACE {

using scan::HWY_NAMESPACE::RunFinder;
namespace {

constexpr std::size_t face_batch_size = 1024;

/// The terms that pass the chosen faces across one axis.
std::vector<scan::PlaneTerm> make_face_terms(const scan::Scan& scan, int axis, FaceChoice choice) {
  using enum simd::FilterTerm::Role;
  const Strides steps = row_major(scan.shape());
  const std::int64_t across = steps[axis];
  std::vector<scan::PlaneTerm> terms;
  if (choice != FaceChoice::all) terms.push_back({0, scan::plane::link(axis), drop});
  if (axis != scan::slice_axis) terms.push_back({0, scan::plane::edge(axis), drop});
  if (scan.runs().inside != nullptr) {
    terms.push_back({0, scan::plane::inside, keep});
    terms.push_back({across, scan::plane::inside, keep});
  }
  // Consider a 2 x 2 square of cells with this face as its last side along the axis. If two other
  // sides are links, the fourth separates the same regions. It replaces this face if it is stored
  // at an earlier cell, or at the same cell on an earlier axis, so the replacements have no cycle.
  for (int side = 0; choice == FaceChoice::sufficient && side < scan::scan_axes; ++side) {
    if (side == axis || scan.shape()[side] < 2) continue;
    const scan::PlaneTerm own_side{0, scan::plane::link(side)},
        far_side{across, scan::plane::link(side)};
    const scan::PlaneTerm opposite{steps[side], scan::plane::link(axis)};
    const auto drop_if_both = [&](const scan::PlaneTerm& one, const scan::PlaneTerm& other) {
      terms.push_back({one.distance, one.plane, with_next});
      terms.push_back({other.distance, other.plane, drop});
    };
    drop_if_both(own_side, far_side);
    drop_if_both(own_side, opposite);
    if (side < axis) drop_if_both(far_side, opposite);
  }
  return terms;
}

/// Lists the faces of one block, cut wherever a run starts on either side and at each word.
void visit_faces(const scan::Runs& runs, std::int64_t first, std::span<const simd::Word> faces,
                 std::int64_t distance, int axis, const FaceVisitor& visit) {
  const simd::ShiftedBits starts = simd::get_shifted_bits(runs.starts, first),
                          earlier = simd::get_shifted_bits(runs.starts, first - distance);
  simd::BlockMask begins, lasts;
  for (std::int64_t word = 0; word < std::ssize(faces); ++word) {
    const simd::Word continuations =
        faces[word] & faces[word] << 1 & ~(starts[word] | earlier[word]);
    begins[word] = faces[word] ^ continuations;
    lasts[word] = ~(continuations >> 1);
  }
  simd::BlockPositions positions;
  const auto count =
      static_cast<std::size_t>(simd::list_bits({begins.data(), faces.size()}, positions));
  const RunFinder run(runs, first, distance);
  const scan::RunId* const labels = runs.sets;
  std::array<Faces, face_batch_size> found;
  for (std::size_t done = 0; done < count; done += face_batch_size) {
    const std::size_t part = std::min(face_batch_size, count - done);
    const auto describe = [&](const auto& faces_at) {
#pragma GCC unroll 2
      for (std::size_t i = 0; i < part; ++i) found[i] = faces_at(positions[done + i]);
    };
    const auto origin = static_cast<std::uint32_t>(first);
    if (axis == scan::column_axis) {
      describe([&](unsigned position) {
        const scan::RunId* const label = labels + run.own(position);
        return Faces{label[0], label[-1], 1, origin + position};
      });
    } else {
      describe([&](unsigned position) {
        const std::uint32_t more = std::countr_zero(lasts[position >> 6] >> (position & 63));
        return Faces{labels[run.own(position)], labels[run.earlier(position)], 1 + more,
                     origin + position};
      });
    }
    visit(axis, {found.data(), part});
  }
}

}  // namespace

/// Visits the faces across the first `axes` axes, interleaved per block for cache locality.
void for_each_inner_face(const scan::Scan& scan, int axes, std::int64_t begin, FaceChoice choice,
                         const FaceVisitor& visit) {
  const Strides steps = row_major(scan.shape());
  std::array<std::vector<scan::PlaneTerm>, scan::scan_axes> terms;
  for (int axis = 0; axis < axes; ++axis) terms[axis] = make_face_terms(scan, axis, choice);
  simd::BlockMask mask;
  for (std::int64_t first = begin / simd::block_cells * simd::block_cells; first < scan.cells();
       first += simd::block_cells) {
    const std::int64_t cells = std::min(simd::block_cells, scan.cells() - first);
    const std::span faces(mask.data(), static_cast<std::size_t>(simd::count_words(cells)));
    for (int axis = 0; axis < axes; ++axis) {
      if (scan.shape()[axis] < 2 || first + cells <= steps[axis]) continue;
      if (!scan.filter_planes(terms[axis], first / simd::word_bits, faces)) continue;
      simd::clip_bits(faces, std::max(begin, steps[axis]) - first, cells);
      visit_faces(scan.runs(), first, faces, steps[axis], axis, visit);
    }
    base::check_cancellation_after(first, simd::block_cells);
  }
}

void for_each_periodic_face(const scan::Scan& scan, int axis, std::int64_t begin,
                            const FaceVisitor& visit) {
  const scan::Runs& runs = scan.runs();
  const std::int64_t step = row_major(scan.shape())[axis], period = step * scan.shape()[axis];
  std::array<Faces, face_batch_size> found;
  std::size_t used = 0;
  for (std::int64_t start = begin; start < scan.cells(); start += period) {
    for (std::int64_t cell = start; cell < start + step; ++cell) {
      const Faces face{runs.label_at(cell), runs.label_at(cell + period - step), 1,
                       static_cast<std::uint32_t>(cell)};
      if (face.label != 0 && face.earlier_label != 0) found[used++] = face;
      if (used == face_batch_size) visit(axis, {found.data(), std::exchange(used, 0)});
    }
  }
  visit(axis, {found.data(), used});
}

}  // namespace gridreach::strips::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gridreach::strips {

void for_each_face(const Strip& strip, FaceChoice choice, const FaceVisitor& visit) {
  if (strip.cut.role != StripCut::Role::body) return;
  GRIDREACH_DISPATCH(for_each_inner_face)(strip.scan, scan::scan_axes, strip.own_begin(), choice,
                                          visit);
}

void for_each_wrapped_face(const Strip& strip, const scan::Wrap& wrap, const FaceVisitor& visit) {
  if (strip.cut.role == StripCut::Role::wrap) {
    GRIDREACH_DISPATCH(for_each_inner_face)(strip.scan, 1, 0, FaceChoice::all, visit);
  }
  for (const int axis : {scan::row_axis, scan::column_axis}) {
    if (strip.cut.role != StripCut::Role::body || !wrap[axis]) continue;
    GRIDREACH_DISPATCH(for_each_periodic_face)(strip.scan, axis, strip.own_begin(), visit);
  }
}

}  // namespace gridreach::strips
#endif
