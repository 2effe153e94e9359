#include "gridreach/spacing.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <stdexcept>

namespace gridreach {
namespace {

// Both are bilinear, so that a lattice reproduces them exactly.
double compute_height(double row, double column) { return 5 + row / 8 + row * column / 64; }
double compute_width(double row, double column) { return 9 - row / 16 + column / 4; }

Spacing make_lattice(const Shape& shape, std::int64_t row_step, std::int64_t column_step) {
  SpacingLattice lattice{.shape = shape, .step = {row_step, column_step}};
  for (std::int64_t i = 0; i < lattice.count_samples(0); ++i) {
    for (std::int64_t j = 0; j < lattice.count_samples(1); ++j) {
      const auto row = static_cast<double>(i * row_step);
      const auto column = static_cast<double>(j * column_step);
      lattice.samples.push_back({compute_height(row, column), compute_width(row, column), 0.6});
    }
  }
  return Spacing(lattice);
}

TEST(Spacing, ConstantSizesGiveVolumesAndFaces) {
  const Spacing spacing = {{2}, {3}, {5}};
  EXPECT_FALSE(spacing.varies());
  EXPECT_EQ(spacing.get_area(7), 30);
  EXPECT_EQ(spacing.get_face_size(0), 15);
  EXPECT_EQ(spacing.get_face_size(1), 10);
  EXPECT_EQ(spacing.get_face_size(2), 6);
}

TEST(Spacing, FacesLieHalfwayBetweenRows) {
  const Spacing spacing = {{1}, {2, 4, 8}};
  EXPECT_EQ(spacing.get_face_size(0, 0), 2);
  EXPECT_EQ(spacing.get_face_size(0, 2), 6);
  EXPECT_EQ(spacing.sum_row_faces(3, 1, 3), 16);
  EXPECT_EQ(spacing.sum_run(1, 1, 4).column_moment, 24);
}

TEST(Spacing, ShearIsACosine) {
  const Spacing spacing = Spacing{{3}, {5}}.with_shear(0.6);
  EXPECT_DOUBLE_EQ(spacing.get_area(), 12);
  EXPECT_DOUBLE_EQ(spacing.get_step_length(0, 0, 1, -1), 4);
}

TEST(Spacing, LatticeSumsEqualSumsOfCells) {
  for (const std::int64_t step : {1, 4, 8, 32}) {
    const Spacing spacing = make_lattice({9, 17}, step, step);
    for (int row = 0; row < 9; ++row) {
      for (int begin = 0; begin < 17; ++begin) {
        EXPECT_NEAR(spacing.get_size(0, row, begin), compute_height(row, begin), 1e-9);
        EXPECT_NEAR(spacing.get_face_size(1, row, begin), compute_height(row, begin - 0.5), 1e-9);
        double area = 0, moment = 0, faces = 0;
        for (int column = begin; column < 17; ++column) {
          area += spacing.get_area(row, column);
          moment += spacing.get_area(row, column) * column;
          faces += compute_width(row + 0.5, column);
          EXPECT_NEAR(spacing.sum_run(row, begin, column + 1).area, area, 1e-9);
          EXPECT_NEAR(spacing.sum_run(row, begin, column + 1).column_moment, moment, 1e-8);
          EXPECT_NEAR(spacing.sum_row_faces(row + 1, begin, column + 1), faces, 1e-9);
        }
      }
    }
    EXPECT_NEAR(spacing.get_area(0, 0), 5 * 9 * 0.8, 1e-9);
    EXPECT_EQ(spacing.get_step_length(3, 4, 1, -1), spacing.get_step_length(4, 3, -1, 1));
  }
}

TEST(Spacing, RejectsInvalidSizesAndShapes) {
  EXPECT_THROW((Spacing{{1}, {0}}), std::invalid_argument);
  EXPECT_THROW((Spacing{{NAN}, {1}}), std::invalid_argument);
  EXPECT_THROW((Spacing{{1, 2}, {1, 2, 3}}), std::invalid_argument);
  EXPECT_THROW((void)Spacing().with_shear(1), std::invalid_argument);
  const Spacing by_row = {{1}, {1, 2, 3}};
  EXPECT_NO_THROW(by_row.check_shape({2, 9}, true));
  EXPECT_THROW(by_row.check_shape({2, 9}), std::invalid_argument);
  EXPECT_THROW(by_row.check_shape({3}), std::invalid_argument);
  EXPECT_THROW(make_lattice({9, 17}, 4, 4).check_shape({9, 16}), std::invalid_argument);
}

}  // namespace
}  // namespace gridreach
