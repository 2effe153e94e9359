#include <algorithm>
#include <format>
#include <memory>

#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"
#include "gridreach/landscape.hpp"
#include "gridreach/stream.hpp"

namespace gridreach {
namespace {

AnyGridView crop_columns(const AnyGridView& rows, const Zone& zone) {
  return rows.slice(1, zone.first_column, zone.shape[1]);
}

/// Sets `is_outside` where `is_excluded` holds for the cell of `cells`, and leaves the rest.
template <class T>
void mark_cells(const GridView<T>& cells, const GridSpan<std::uint8_t>& is_outside,
                const auto& is_excluded) {
  const std::int64_t column_count = cells.shape[1], step = cells.strides[1];
  for (std::int64_t row = 0; row < cells.shape[0]; ++row) {
    const T* const in = cells.data + row * cells.strides[0];
    std::uint8_t* const out = is_outside.data + row * column_count;
    for (std::int64_t i = 0; i < column_count; ++i) out[i] |= is_excluded(in[i * step]) ? 1 : 0;
  }
}

void add_mask(const AnyGridView& mask, const GridSpan<std::uint8_t>& is_outside) {
  if (mask)
    mark_cells(mask.as<std::uint8_t>(), is_outside, [](std::uint8_t cell) { return cell != 0; });
}

Zone make_value_zone(const SlabSource& source, const RegionTable& table, std::size_t row) {
  Zone zone{table.bbox[0][row],
            table.bbox[1][row],
            {table.bbox[2][row] - table.bbox[0][row], table.bbox[3][row] - table.bbox[1][row]}};
  zone.write_mask = [source, box = zone,
                     value = value_at(table.value, static_cast<std::int64_t>(row))](
                        std::int64_t first, const GridSpan<std::uint8_t>& is_outside) {
    const Slab slab = source.read(first, is_outside.shape[0]);
    std::fill_n(is_outside.data, cell_count(is_outside.shape), 0);
    add_mask(crop_columns(slab.mask, box), is_outside);
    dispatch(source.dtype, [&]<class T>(T) {
      mark_cells(crop_columns(slab.cells, box).as<T>(), is_outside,
                 [expected = value.as<T>().value_or(T{})](T cell) { return cell != expected; });
    });
  };
  return zone;
}

Spacing crop_spacing(const Spacing& spacing, const Zone& zone) {
  if (!spacing.varies()) return spacing;
  if (!spacing.is_lattice()) {
    std::vector<std::vector<double>> sizes(2);
    for (std::int64_t row = zone.first_row; row < zone.first_row + zone.shape[0]; ++row) {
      for (const int axis : {0, 1}) sizes[axis].push_back(spacing.get_size(axis, row));
    }
    return {sizes, spacing.get_shear()};
  }
  constexpr std::int64_t max_step = 16;
  const auto choose_step = [&](int axis) { return zone.shape[axis] > 4 * max_step ? max_step : 1; };
  SpacingLattice lattice{zone.shape, {choose_step(0), choose_step(1)}};
  for (std::int64_t i = 0; i < lattice.count_samples(0); ++i) {
    for (std::int64_t j = 0; j < lattice.count_samples(1); ++j) {
      // The last sample may lie outside the grid; it takes the sizes of the zone's last cell.
      const std::int64_t row = zone.first_row + std::min(i * lattice.step[0], zone.shape[0] - 1);
      const std::int64_t column =
          zone.first_column + std::min(j * lattice.step[1], zone.shape[1] - 1);
      lattice.samples.push_back({spacing.get_size(0, row, column), spacing.get_size(1, row, column),
                                 spacing.get_shear(row, column)});
    }
  }
  return Spacing(lattice);
}

}  // namespace

SlabSource make_row_source(const Slab& grid) {
  check_mask(grid.mask, grid.cells.shape);
  if (grid.cells.shape.size() != 2) {
    throw ArgumentError("grid", std::format("must have 2 axes; got {}", grid.cells.shape.size()));
  }
  return {grid.cells.shape, grid.cells.dtype, std::max<std::int64_t>(grid.cells.shape[0], 1),
          [grid](std::int64_t first, std::int64_t count) {
            return Slab{grid.cells.slice(0, first, count), grid.mask.slice(0, first, count)};
          }};
}

ZoneList find_zones(const SlabSource& source, const RegionOptions& options) {
  const RegionOptions by_value{.background = options.background,
                               .nodata = options.nodata,
                               .threads = options.threads,
                               .checkpoint = options.checkpoint,
                               .by = Grouping::value};
  ZoneList list;
  std::vector<Value> values;
  const auto add_zones = [&](const RegionTable& table) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      values.push_back(value_at(table.value, static_cast<std::int64_t>(row)));
      list.zones.push_back(make_value_zone(source, table, row));
    }
  };
  measure(source, add_zones, by_value);
  list.value = Grid(source.dtype, {std::ssize(values)});
  dispatch(source.dtype, [&]<class T>(T) {
    std::ranges::transform(values, list.value.as<T>().data,
                           [](const Value& value) { return value.as<T>().value_or(T{}); });
  });
  return list;
}

SlabSource crop_to_zone(const SlabSource& source, const Zone& zone) {
  if (source.shape.size() != 2 || zone.shape.size() != 2 || zone.first_row < 0 ||
      zone.first_column < 0 || zone.first_row + zone.shape[0] > source.shape[0] ||
      zone.first_column + zone.shape[1] > source.shape[1]) {
    throw ArgumentError("zone", "its bounding box must lie within the 2D grid");
  }
  struct MaskCache {
    Grid mask;
    std::int64_t first = -1;
  };
  const auto read = [source, zone, cache = std::make_shared<MaskCache>()](std::int64_t first,
                                                                          std::int64_t count) {
    const Slab slab = source.read(zone.first_row + first, count);
    if (cache->first != first || cache->mask.shape()[0] != count) {
      cache->mask = Grid();
      cache->mask = Grid(DType::boolean, {count, zone.shape[1]});
      zone.write_mask(zone.first_row + first, cache->mask.as<std::uint8_t>());
      add_mask(crop_columns(slab.mask, zone), cache->mask.as<std::uint8_t>());
      cache->first = first;
    }
    return Slab{crop_columns(slab.cells, zone), cache->mask};
  };
  return {zone.shape, source.dtype, source.slab_layers, read, source.scratch};
}

void measure_landscape(const SlabSource& source, const Zone& zone,
                       const std::function<void(LandscapeTable)>& take,
                       const RegionOptions& options, const LandscapeOptions& extras) {
  const SlabSource cropped = crop_to_zone(source, zone);
  extras.spacing.check_shape(source.shape);
  LandscapeOptions zone_extras = extras;
  zone_extras.spacing = crop_spacing(extras.spacing, zone);
  measure_landscape(cropped, take, options, zone_extras);
}

}  // namespace gridreach
