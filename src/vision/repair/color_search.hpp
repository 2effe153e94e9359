#pragma once

#include <map>
#include <optional>
#include <vector>

#include "gridreach/vision.hpp"
#include "vision/findings.hpp"

namespace gridreach::vision {

/// Greedy search for new colors. Its variables are colorants: a color of the figure's source with
/// the palette colors that it gives at various opacities, or else a single palette color.
class ColorSearch {
 public:
  /// New colors clear every limit by `margin`, in CIEDE2000. Colors with one of `fixed_hues` stay.
  ColorSearch(const std::vector<PaletteColor>& palette, const std::vector<Confusion>& flagged,
              ViewerSet viewers, double margin, std::span<const Rgb> fixed_hues);

  /// Tries recoloring one arm of an ordered palette, then small vertex covers of the flagged pairs,
  /// then all colors. Empty if none of these meets the limits.
  std::optional<std::vector<Replacement>> find_replacements();

 private:
  struct Colorant {
    Rgb color;
    Lab lab;
    /// Indices in the palette.
    std::vector<std::size_t> members{};
    bool is_fixed = false;
  };
  /// A colorant that may change, and the color that it should stay near.
  struct Variable {
    std::size_t colorant = 0;
    Lab preferred;
  };
  struct Solution {
    std::vector<Replacement> replacements;
    /// The sum of the differences from the preferred colors.
    double cost = 0;
  };
  struct Candidate {
    Rgb color;
    double distance = 0;
  };

  void find_order();
  [[nodiscard]] bool has_long_step() const;
  [[nodiscard]] std::vector<std::vector<Variable>> list_arm_rotations(double darkening) const;
  void list_covers(const std::vector<std::size_t>& chosen,
                   std::vector<std::vector<std::size_t>>& covers) const;
  const std::vector<Candidate>& get_candidates(const Lab& preferred);
  [[nodiscard]] bool is_compatible(std::size_t index, const Appearance& appearance,
                                   std::size_t other, const Appearance& other_appearance) const;
  /// Gives each variable in turn the nearest color that is compatible with all assigned ones.
  std::optional<Solution> assign(const std::vector<Variable>& variables,
                                 bool orders_arms_separately = false);

  const std::vector<PaletteColor>& palette_;
  ViewerSet viewers_;
  double margin_;
  /// The difference that a flagged pair must reach.
  double target_ = 0;
  std::vector<Appearance> originals_;
  /// For each two palette colors, their least difference with normal vision and for each viewer.
  std::vector<std::array<double, all_viewers.size() + 1>> limits_;
  std::vector<Colorant> colorants_;
  /// The flagged pairs, as indices of colorants.
  std::vector<std::array<std::size_t, 2>> conflicts_;
  /// The colorants of an ordered palette, in its order; otherwise empty.
  std::vector<std::size_t> order_;
  std::map<std::array<double, 3>, std::vector<Candidate>> candidates_;
};

}  // namespace gridreach::vision
