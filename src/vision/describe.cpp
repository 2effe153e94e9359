#include <algorithm>
#include <format>

#include "gridreach/vision.hpp"

namespace gridreach {
namespace {

using std::to_string;

constexpr std::size_t max_pairs_shown = 10;
constexpr std::size_t max_places_shown = 3;

std::string format_count(std::uint64_t count, const std::string& noun) {
  return to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string format_color(Rgb color) { return name_of(color) + " " + to_hex(color); }

std::string describe_pair(const ConfusablePair& pair) {
  std::string text = std::format("    {} and {}: difference {:.0f} falls to {:.0f}\n",
                                 format_color(pair.colors[0]), format_color(pair.colors[1]),
                                 pair.normal_difference, pair.seen_difference);
  if (pair.places.empty()) return text;
  if (pair.touching()) {
    text +=
        "      touch along " + format_count(static_cast<std::uint64_t>(pair.border), "pixel") + ",";
  } else if (pair.lost_contrast > 0) {
    text +=
        std::format("      {:.0f}% of the local color contrast is lost,", 100 * pair.lost_contrast);
  } else {
    text += "      occur";
  }
  for (std::size_t i = 0; i < std::min(pair.places.size(), max_places_shown); ++i) {
    text += std::format("{} x {}, y {}", i == 0 ? " at" : ";", pair.places[i].column,
                        pair.places[i].row);
  }
  return text + (pair.places.size() > max_places_shown ? "; and elsewhere\n" : "\n");
}

std::string describe_viewer(const ViewerReport& view, bool has_areas) {
  std::string text =
      "  " + std::string(name_of(view.viewer)) + (view.judged ? ": " : " (not judged): ");
  if (has_areas) text += format_count(*view.regions, "region") + ", ";
  text += (view.pairs.empty() ? "no confusable pair"
                              : format_count(view.pairs.size(), "confusable pair")) +
          "\n";
  if (!view.judged) return text;
  for (std::size_t i = 0; i < std::min(view.pairs.size(), max_pairs_shown); ++i) {
    text += describe_pair(view.pairs[i]);
  }
  if (view.pairs.size() > max_pairs_shown) {
    text += "    and " + to_string(view.pairs.size() - max_pairs_shown) + " more\n";
  }
  return text;
}

}  // namespace

std::string summarize(const VisionReport& report) {
  std::string text = std::string(name_of(report.verdict)) + ": ";
  if (report.verdict == Verdict::inconclusive) return text + report.doubt;
  if (report.regions.value_or(0) > 0) text += format_count(*report.regions, "region") + ", ";

  std::vector<std::string> viewers;
  for (const ViewerReport& view : report.viewers) {
    if (!view.judged || (report.verdict != Verdict::pass && view.pairs.empty())) continue;
    const std::string name(name_of(view.viewer));
    if (report.verdict != Verdict::merge) {
      viewers.push_back(name);
    } else if (view.pairs[0].touching()) {
      viewers.push_back(to_string(*view.regions) + " for " + name);
    }
  }
  text += report.verdict == Verdict::merge  ? "but "
          : report.verdict == Verdict::pass ? "no colors are confusable for "
                                            : "some colors look alike to ";
  const char* last = report.verdict == Verdict::pass ? " or " : " and ";
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    text += (i == 0 ? "" : i + 1 < viewers.size() ? ", " : last) + viewers[i];
  }
  return text;
}

std::string describe(const VisionReport& report, const Repair& repair) {
  std::string text = summarize(report) + "\n";
  if (report.verdict == Verdict::inconclusive) return text;
  for (const ViewerReport& view : report.viewers) text += describe_viewer(view, report.regions > 0);
  for (const Replacement& change : repair.replacements) {
    text += std::format("  repair: replace {} with {}", format_color(change.from),
                        format_color(change.to));
    const auto translucent = std::ranges::find_if(report.palette, [&](const PaletteColor& entry) {
      return entry.source == change.from && entry.opacity < 0.97;
    });
    if (translucent != report.palette.end()) {
      text += std::format("; the old color shows as {} at opacity {:.2f}",
                          to_hex(translucent->color), translucent->opacity);
    }
    text += repair.red_to_magenta && &change == repair.replacements.data()
                ? " in the whole red channel\n"
                : "\n";
  }
  if (!repair.obstacle.empty()) text += "  no repair: " + repair.obstacle + "\n";
  return text;
}

}  // namespace gridreach
