#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "core/strips/strips.hpp"

namespace gridreach::strips {

/// Consecutive faces between the same two runs, whose labels may be equal.
struct Faces {
  scan::RunId label, earlier_label;
  std::uint32_t count;
  /// In the strip, of the first cell on the later side.
  std::uint32_t position;
};

using FaceVisitor = std::function<void(int axis, std::span<const Faces>)>;

enum class FaceChoice : std::uint8_t {
  all,
  unlinked,
  /// A subset of the unlinked faces that, over all strips, includes every pair of touching regions.
  sufficient,
};

/// The faces that a numbered strip owns between two cells that are inside. Needs
/// `RetainedMasks::faces`.
void for_each_face(const Strip& strip, FaceChoice choice, const FaceVisitor& visit);

/// The faces that it owns across periodic edges, between any two cells that are inside.
void for_each_wrapped_face(const Strip& strip, const scan::Wrap& wrap, const FaceVisitor& visit);

}  // namespace gridreach::strips
