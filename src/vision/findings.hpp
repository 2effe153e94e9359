#pragma once

#include <optional>
#include <vector>

#include "gridreach/vision.hpp"
#include "vision/image/contrast.hpp"
#include "vision/segmentation/merges.hpp"

namespace gridreach::vision {

/// Two of a palette's colors, by index, that some viewer confuses.
struct Confusion {
  std::size_t first = 0, second = 0;
  ViewerSet viewers = 0;
};

inline bool is_judged(const PaletteColor& entry) {
  return entry.role != ColorRole::overlay && entry.role != ColorRole::annotation;
}

/// With `allow_errors`, also the pairs that would be confusable if noise has moved them apart.
std::vector<Confusion> find_confusions(const std::vector<PaletteColor>& palette,
                                       bool allow_errors = false);

/// The confusions among colors that have a class.
ConfusionTable make_confusion_table(const std::vector<PaletteColor>& palette,
                                    const std::vector<Confusion>& confusions);

/// The results of the stages of a check.
struct Evidence {
  std::vector<Confusion> confusions{};
  std::optional<Merges> merges{};
  ContrastLosses losses{};
  /// Colors that may occur in addition to the palette.
  std::vector<PaletteColor> traces{};
  /// The image in which to locate the colors of a ramp, if there is one.
  const Pixels* pixels = nullptr;
};

/// Fills in the viewers, counts and verdict of a report that has its palette and any doubt.
void complete_report(VisionReport& report, const std::vector<Viewer>& judged, Evidence evidence);

}  // namespace gridreach::vision
