#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string>
#include <tuple>

#include "regions/random_case.hpp"

namespace gridreach::testing {
namespace {

using Row = std::map<std::string, double>;

void append_rows(const RegionTable& table, std::vector<Row>& rows) {
  for (std::size_t i = 0; i < table.rows(); ++i) {
    Row& row = rows.emplace_back();
    const auto copy_cell = [&](const std::string& name, const auto& column) {
      if (!column.empty()) row[name] = static_cast<double>(column.at(i));
    };
    row["value"] = value_at(table.value, static_cast<std::int64_t>(i)).to_double();
    copy_cell("label", table.label);
    copy_cell("first", table.first_cell);
    copy_cell("size", table.size);
    copy_cell("perimeter", table.perimeter);
    copy_cell("area", table.area);
    copy_cell("edge", table.edge_length);
    copy_cell("rim", table.rim);
    copy_cell("rim length", table.rim_length);
    copy_cell("min", table.min);
    copy_cell("mean", table.mean);
    copy_cell("max", table.max);
    copy_cell("samples", table.samples);
    for (std::size_t axis = 0; axis < table.centroid.size(); ++axis) {
      copy_cell("low" + std::to_string(axis), table.bbox.at(axis));
      copy_cell("high" + std::to_string(axis), table.bbox.at(table.centroid.size() + axis));
      copy_cell("centroid" + std::to_string(axis), table.centroid.at(axis));
    }
  }
}

/// The product of a slice's cell sizes on all axes but one.
double multiply_sizes(const Spacing& spacing, int skipped_axis, std::int64_t slice) {
  double size = 1;
  for (int axis = 0; axis < spacing.axis_count(); ++axis) {
    if (axis != skipped_axis) size *= spacing.get_size(axis, slice);
  }
  return size;
}

/// Calls `visit(neighbor, size)` for each face of a cell.
template <class Visit>
void for_each_face(const oracle::GridModel& model, std::size_t cell, const Spacing& spacing,
                   const Visit& visit) {
  const std::int64_t slice = model.get_index(cell)[0];
  for (int side = 0; side < 2 * model.shape.size(); ++side) {
    oracle::Index step{};
    step[side / 2] = side % 2 * 2 - 1;
    const std::int64_t beyond = std::clamp<std::int64_t>(slice + step[0], 0, model.shape[0] - 1);
    visit(
        model.find_neighbor(cell, step),
        (multiply_sizes(spacing, side / 2, slice) + multiply_sizes(spacing, side / 2, beyond)) / 2);
  }
}

/// The least index of the unwrapped region on an axis: the first that follows an unoccupied one.
std::int64_t find_unwrapped_start(const oracle::GridModel& model,
                                  const std::vector<std::size_t>& cells, int axis) {
  if (!std::ranges::contains(model.wrap, axis)) return 0;
  std::vector<bool> is_occupied(static_cast<std::size_t>(model.shape[axis]));
  for (const std::size_t cell : cells) is_occupied[model.get_index(cell)[axis]] = true;
  for (std::int64_t index = 1; index < model.shape[axis]; ++index) {
    if (is_occupied[index] && !is_occupied[index - 1]) return index;
  }
  return 0;
}

void add_outline(const oracle::GridModel& model, const oracle::Regions& regions, std::size_t cell,
                 const MeasureOptions& extras, Row& row) {
  double faces = 0, length = 0, rim = 0, rim_length = 0;
  for_each_face(model, cell, extras.spacing, [&](auto neighbor, double size) {
    if (neighbor && regions.labels[*neighbor] == regions.labels[cell]) return;
    faces += 1;
    length += size;
    rim += neighbor ? 0 : 1;
    rim_length += neighbor ? 0 : size;
  });
  row["perimeter"] += faces;
  if (extras.rim) row["rim"] += rim;
  if (!extras.spacing.empty()) row["edge"] += length;
  if (extras.rim && !extras.spacing.empty()) row["rim length"] += rim_length;
}

std::vector<Row> measure_cell_by_cell(const oracle::GridModel& model,
                                      const MeasureOptions& extras) {
  const oracle::Regions regions = oracle::flood_fill(model);
  std::vector<Row> rows;
  for (const auto& cells : regions.cells) {
    Row row{{"label", rows.size() + 1},
            {"first", cells[0]},
            {"value", regions.values[rows.size()]},
            {"size", cells.size()}};
    double area = 0, total = 0, samples = 0, minimum = NAN, maximum = NAN;
    std::array<double, 3> low{1e9, 1e9, 1e9}, high{}, moment{};
    oracle::Index starts{};
    for (int axis = 0; axis < 3; ++axis) starts[axis] = find_unwrapped_start(model, cells, axis);
    for (const std::size_t cell : cells) {
      const oracle::Index index = model.get_index(cell);
      const double weight = multiply_sizes(extras.spacing, -1, index[0]);
      area += weight;
      for (int axis = 0; axis < 3; ++axis) {
        const auto at = static_cast<double>(index[axis]);
        low[axis] = std::min(low[axis], at);
        high[axis] = std::max(high[axis], at + 1);
        moment[axis] +=
            weight *
            (index[axis] < starts[axis] ? at + static_cast<double>(model.shape[axis]) : at);
      }
      add_outline(model, regions, cell, extras, row);
      const double value = extras.intensity ? value_at(extras.intensity, cell).to_double() : NAN;
      minimum = std::fmin(minimum, value);
      maximum = std::fmax(maximum, value);
      total += std::isnan(value) ? 0 : value;
      samples += std::isnan(value) ? 0 : 1;
    }
    for (int axis = 0; axis < model.shape.size(); ++axis) {
      row["low" + std::to_string(axis)] = low[axis];
      row["high" + std::to_string(axis)] = high[axis];
      row["centroid" + std::to_string(axis)] =
          std::fmod(moment[axis] / area, static_cast<double>(model.shape[axis]));
    }
    if (!extras.spacing.empty()) row["area"] = area;
    if (extras.intensity) {
      row.insert(
          {{"min", minimum}, {"mean", total / samples}, {"max", maximum}, {"samples", samples}});
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

/// Sizes and intensities are small integers, so even the sums of doubles are exact.
MeasureOptions make_random_extras(RandomCase& given) {
  MeasureOptions extras{.rim = given.one_in(2)};
  const bool has_spacing = given.one_in(2);
  std::vector<std::vector<double>> spacing;
  for (int axis = 0; has_spacing && axis < given.grid.shape.size(); ++axis) {
    auto& sizes =
        spacing.emplace_back(given.one_in(3) ? std::max<std::int64_t>(given.grid.shape[0], 1) : 1);
    std::ranges::generate(sizes, [&] { return static_cast<double>(given.pick(1, 9)); });
  }
  extras.spacing = spacing;
  if (given.one_in(3)) {
    const bool has_nan = given.one_in(2);
    std::vector<double> values(given.model.values.size());
    std::ranges::generate(values, [&] {
      return has_nan && given.one_in(4) ? NAN : static_cast<double>(given.pick(-99, 99));
    });
    extras.intensity = given.store(values, has_nan ? DType::float32 : DType::int16);
  }
  return extras;
}

void expect_same_rows(const std::vector<Row>& found, const std::vector<Row>& expected) {
  ASSERT_EQ(found.size(), expected.size());
  const auto same = [](const auto& a, const auto& b) {
    return a == b || (a.first == b.first && std::isnan(a.second) && std::isnan(b.second));
  };
  for (std::size_t i = 0; i < found.size(); ++i) {
    ASSERT_TRUE(std::ranges::equal(found[i], expected[i], same))
        << ::testing::PrintToString(found[i]) << "\n"
        << ::testing::PrintToString(expected[i]);
  }
}

TEST(Measure, MatchesCellByCellSumsInMemoryAndInSlabs) {
  for_each_random_case([](RandomCase& given) {
    MeasureOptions extras = make_random_extras(given);
    std::vector<Row> expected = measure_cell_by_cell(given.model, extras), found;
    append_rows(measure(given.grid, given.options, extras), found);
    expect_same_rows(found, expected);

    const SlabSource source = given.source(std::exchange(extras.intensity, {}));
    found.clear();
    measure(
        source, [&](const RegionTable& part) { append_rows(part, found); }, given.slab_options(),
        extras);
    expect_same_rows(found, expected);

    RegionStream stream(given.slab_options(), extras);
    found.clear();
    for (std::int64_t first = 0; first < source.shape[0]; first += source.slab_layers) {
      const RegionTable part =
          stream.push(source.read(first, std::min(source.slab_layers, source.shape[0] - first)));
      ASSERT_TRUE(std::ranges::is_sorted(part.first_cell));
      append_rows(part, found);
    }
    append_rows(stream.finish(), found);
    std::ranges::sort(found, {}, [](const Row& row) { return row.at("first"); });
    for (Row& row : expected) row.erase("label");
    expect_same_rows(found, expected);
  });
}

TEST(Measure, RejectsSpacingThatDoesNotFit) {
  const std::vector<int> cells(6);
  for (const auto& spacing : std::vector<std::vector<std::vector<double>>>{
           {{1}}, {{1}, {1, 2, 3}}, {{1}, {}}, {{1}, {0}}, {{NAN}, {1}}}) {
    EXPECT_THROW(measure(GridView<int>{cells.data(), {2, 3}}, {}, {spacing}),
                 std::invalid_argument);
  }
}

TEST(RegionStream, ReturnsARegionWithTheFirstSliceThatMissesIt) {
  const std::vector<int> cells{1, 2, 3, 2, 3, 3};
  const auto row = [&](std::size_t index) {
    return Slab{GridView<int>{&cells[2 * index], {1, 2}}};
  };
  RegionStream stream;
  EXPECT_EQ(stream.push(row(0)).rows(), 0U);
  EXPECT_EQ(stream.push(row(1)).first_cell, std::vector<std::int64_t>{0});
  EXPECT_THROW(stream.push({GridView<int>{cells.data(), {2, 3}}}), std::invalid_argument);
  EXPECT_EQ(stream.push(row(2)).first_cell, std::vector<std::int64_t>{1});
  EXPECT_EQ(stream.finish().size, std::vector<std::int64_t>{3});
  EXPECT_THROW(stream.push(row(0)), std::invalid_argument);
}

TEST(Measure, ComputesOnlyTheNamedPropertiesInTheirOrder) {
  const std::vector<int> cells{4, 4, 9, 4, 9, 9};
  const GridView<int> grid{cells.data(), {2, 3}};
  const RegionTable table = measure(grid, {}, {.properties = {"extent", "centroid", "label"}});
  std::vector<std::string> names;
  names.reserve(table.columns.size());
  for (const PropertyColumn& column : table.columns) names.push_back(column.name);
  EXPECT_EQ(names, (std::vector<std::string>{"extent", "centroid-0", "centroid-1", "label"}));
  EXPECT_EQ(table.get("extent"), (std::vector{0.75, 0.75}));
  EXPECT_EQ(table.rows(), 2U);
  EXPECT_TRUE(table.size.empty());
  EXPECT_THROW(measure(grid, {}, {.properties = {"extend"}}), ArgumentError);
  EXPECT_THROW(measure(grid, {}, {.properties = {"mean"}}), ArgumentError);
}

TEST(AnalyzeRegions, MatchesTheThreeSeparateJobs) {
  for_each_random_case([](RandomCase& given) {
    const MeasureOptions extras = make_random_extras(given);
    const AnyGridSpan labels = given.allocate_grid(DType::uint32);
    const RegionAnalysis analysis = analyze_regions(
        given.grid, given.options, {.labels = labels, .measure = extras, .contacts = true});
    std::vector<Row> found;
    append_rows(analysis.table, found);
    expect_same_rows(found, measure_cell_by_cell(given.model, extras));
    ASSERT_EQ(to_doubles(labels), to_doubles(label(given.grid, given.options).labels));
    const ContactTable expected = contacts(given.grid, given.options);
    ASSERT_EQ(std::tie(analysis.contacts.a, analysis.contacts.b, analysis.contacts.faces),
              std::tie(expected.a, expected.b, expected.faces));
  });
}

TEST(MeasureClasses, MatchesCellByCellSums) {
  for_each_random_case([](RandomCase& given) {
    const oracle::GridModel& model = given.model;
    const MeasureOptions extras{.spacing = make_random_extras(given).spacing,
                                .properties = {"value", "area", "nodata_edge_length"}};
    const oracle::Regions regions = oracle::flood_fill(model);
    const auto is_missing = [&](std::size_t cell) {
      const double value = model.values[cell];
      return std::isnan(value) || value == model.nodata ||
             (!model.mask.empty() && model.mask[cell] != 0);
    };
    double total_area = 0;
    for (std::size_t cell = 0; cell < model.values.size(); ++cell) {
      if (!is_missing(cell))
        total_area += multiply_sizes(extras.spacing, -1, model.get_index(cell)[0]);
    }
    std::map<double, Row> classes;
    for (std::size_t index = 0; index < regions.cells.size(); ++index) {
      Row& row = classes[regions.values[index]];
      double area = 0, nodata_length = 0;
      for (const std::size_t cell : regions.cells[index]) {
        area += multiply_sizes(extras.spacing, -1, model.get_index(cell)[0]);
        for_each_face(model, cell, extras.spacing, [&](auto neighbor, double size) {
          if (neighbor && is_missing(*neighbor)) nodata_length += size;
        });
      }
      row = {{"value", regions.values[index]},
             {"regions", row["regions"] + 1},
             {"area", row["area"] + area},
             {"largest", std::max(row["largest"], area)},
             {"nodata_edge_length", row["nodata_edge_length"] + nodata_length},
             {"total", total_area}};
    }
    std::vector<Row> found;
    const auto append_totals = [&](const ClassTotals& totals) {
      for (std::size_t i = 0; i < totals.table.rows(); ++i) {
        Row& row = found.emplace_back(Row{{"regions", totals.region_count[i]},
                                          {"largest", totals.largest_area[i]},
                                          {"total", totals.total_area}});
        for (const auto& column : totals.table.columns) row[column.name] = column.to_double(i);
      }
    };
    measure_classes(given.source(), append_totals, given.slab_options(), extras);
    expect_same_rows(found, classes | std::views::values | std::ranges::to<std::vector>());
  });
}

TEST(MeasureClasses, MergesClassesThatWereSpilledSeparately) {
  constexpr int class_count = 20'000;
  std::vector<int> cells(3 * class_count);
  for (int i = 0; i < 3 * class_count; ++i) cells[i] = -(i % class_count);
  const GridView<int> grid{cells.data(), {1, 3 * class_count}};
  CountingScratch scratch;
  const SlabSource source{grid.shape, DType::int32, 1, [&](auto, auto) { return Slab{grid}; },
                          &scratch};
  int next_value = 1 - class_count, part_count = 0;
  measure_classes(source, [&](const ClassTotals& totals) {
    ++part_count;
    for (std::size_t i = 0; i < totals.table.rows(); ++i) {
      ASSERT_EQ(totals.table.value.as<int>()(i), next_value++);
      ASSERT_EQ(totals.region_count[i], 3);
    }
  });
  EXPECT_EQ(next_value, 1);
  EXPECT_GT(part_count, 1);
}

}  // namespace
}  // namespace gridreach::testing
