#include "gridreach/sieve.hpp"

#include <map>
#include <mutex>

#include "core/strips/batch.hpp"
#include "gridreach/axes.hpp"
#include "gridreach/error.hpp"
#include "regions/output.hpp"
#include "regions/sieve/flags.hpp"
#include "regions/sieve/property_filter.hpp"
#include "regions/sieve/replacement_rule.hpp"
#include "regions/sieve/replacement_writer.hpp"

/// Runs a `ReplacementRule` in two passes over a grid or its slabs.
namespace gridreach {
namespace regions {
namespace {

/// The arguments that are the same for all batch indices.
struct ReplacementJob {
  const ReplacementRule& rule;
  /// The seeds, ranges and spacing.
  const SieveOptions& criteria;
};

/// For `fill_holes`.
const SieveOptions no_criteria;

AnyGridView read_seed_mask(const Seeds& seeds, std::int64_t first, const Shape& slab_shape) {
  const AnyGridView mask = seeds.read_mask ? seeds.read_mask(first, slab_shape[0])
                                           : seeds.mask.slice(0, first, slab_shape[0]);
  check_mask(mask, slab_shape, "seeds");
  return mask;
}

void add_summary(SieveSummary& total, const SieveSummary& part) {
  total.regions += part.regions;
  total.changed_regions += part.changed_regions;
  total.changed_cells += part.changed_cells;
}

SieveSummary summarize_replacements(RegionList& regions) {
  SieveSummary summary{.regions = regions.size() - 1};
  regions.for_each(1, regions.size(), [&](const SizedRegion& region) {
    summary.changed_regions += region.size > 0;
    summary.changed_cells += static_cast<std::uint64_t>(region.size);
  });
  return summary;
}

/// The job without batch axes.
SieveSummary replace_regions(const SlabSource& source, const SlabSink& sink,
                             const ReplacementJob& job, const Seeds& seeds,
                             const RegionOptions& options) {
  // `measure` reads the source too, so it must finish before `reader` holds a slab.
  base::Pager flag_pager(source.scratch);
  FlagList flags(flag_pager);
  if (!job.criteria.where.empty())
    flag_regions_outside_ranges(source, job.criteria, options, flags);

  strips::SlabReader reader(source);
  const strips::ScanConfig config = reader.config(options, job.rule.get_requirements());
  strips::TwoPassDriver driver(reader, config);
  GridRecords records(driver.pager(), make_label_map_source(driver));
  driver.first_pass([&](const strips::TwoPassDriver::Part& part) {
    const std::int64_t first_slice = reader.first_slice(part.slab);
    const AnyGridView seed_mask = config.permutation.permute_axes(
        read_seed_mask(seeds, first_slice, reader.read(part.slab).cells.shape));
    std::vector<StripRecords> lists(part.strips.size());
    driver.for_each_strip(part, [&](std::size_t index) {
      const strips::Strip& strip = part.strips[index];
      const Extents origin{strip.cut.first_slice, 0, 0};
      StripRecords& list = lists[index];
      list.regions = size_regions(strip, config.predicate);
      if (job.rule.rejects_edge_regions()) flag_edge_regions(strip, origin, config, list);
      if (!seeds.points.empty()) flag_seeded_regions(strip, origin, config, seeds.points, list);
      if (seed_mask) {
        flag_masked_regions(strip, get_own_slices(seed_mask, first_slice, strip),
                            region_flag::seeded, list);
      }
      job.rule.record(strip, config, list);
    });
    for (StripRecords& list : lists) records.add(std::move(list), reader.slabs() == 1);
  });
  if (flags.size() != 0 && flags.size() != driver.count() + 1) {
    throw std::runtime_error("the grid changed while being read");
  }
  records.merge_flags(flags, driver.count());
  RegionList regions = job.rule.decide(records, flags, config);

  driver.second_pass([&](const strips::TwoPassDriver::Part& part) {
    const AnyGridSpan out = borrow_output(sink, reader, part.slab);
    check_output_type(out, source.dtype, options);
    std::vector<Replacements> replacements;
    for (std::size_t strip = part.first_strip; replacements.size() < part.strips.size(); ++strip) {
      replacements.push_back(
          list_replacements(regions, driver.make_label_map(strip), driver.regions_in(strip)));
    }
    const std::int64_t first_slice = reader.first_slice(part.slab);
    driver.for_each_strip(part, [&](std::size_t index) {
      const strips::Strip& strip = part.strips[index];
      write_replacements(strip, config.predicate, options.value_range.has_value(),
                         replacements[index],
                         get_own_slices(config.permutation.permute_axes(out), first_slice, strip));
    });
    sink.write(first_slice, out);
  });
  return summarize_replacements(regions);
}

/// `slab` begins at index `first` of axis 0 of the grid that `seeds` refers to.
SieveSummary replace_in_batch(const Slab& slab, std::int64_t first, const strips::Batch& batch,
                              const AnyGridSpan& out, const ReplacementJob& job,
                              const Seeds& seeds) {
  const AnyGridView seed_mask = read_seed_mask(seeds, first, slab.cells.shape);
  std::multimap<std::int64_t, Extents> points_by_item;
  for (Extents point : seeds.points) {
    point[0] -= first;
    if (point[0] < 0 || point[0] >= slab.cells.shape[0]) continue;
    std::int64_t item = 0;
    for (const std::int64_t axis : batch.axes()) {
      item = item * slab.cells.shape[static_cast<int>(axis)] + point[static_cast<int>(axis)];
    }
    points_by_item.emplace(item, batch.drop_axes(point));
  }

  SieveSummary total;
  std::mutex mutex;
  batch.for_each([&](std::int64_t item, const RegionOptions& item_options) {
    const strips::InMemoryJob item_job(batch.select(slab.cells, item), item_options,
                                       batch.select(slab.intensity, item));
    const AnyGridSpan item_out = batch.select(out, item);
    const auto [begin, end] = points_by_item.equal_range(item);
    const Seeds item_seeds{.points = std::ranges::subrange(begin, end) | std::views::values |
                                     std::ranges::to<std::vector>(),
                           .mask = batch.select(seed_mask, item)};
    const SieveSummary summary = replace_regions(
        item_job.source, make_single_slab_sink(item_job.slab, item_out, /*allows_in_place=*/true),
        job, item_seeds, item_job.options);
    const std::lock_guard lock(mutex);
    add_summary(total, summary);
  });
  return total;
}

SieveSummary replace_in_source(const SlabSource& source, const SlabSink& sink,
                               const ReplacementJob& job, const RegionOptions& options) {
  const Seeds no_seeds;
  const Seeds& seeds = job.criteria.seeds ? *job.criteria.seeds : no_seeds;
  check_mask(seeds.mask, source.shape, "seeds");
  if (options.batch_axes.empty()) return replace_regions(source, sink, job, seeds, options);
  SieveSummary total;
  strips::for_each_batch_slab(
      source, options, [&](std::int64_t first, const Slab& slab, const strips::Batch& batch) {
        const AnyGridSpan out = sink.lend(first, slab.cells.shape[0]);
        check_shape(out, slab.cells.shape, "out");
        add_summary(total, replace_in_batch(slab, first, batch, out, job, seeds));
        sink.write(first, out);
      });
  return total;
}

SieveSummary replace_in_grid(const AnyGridView& grid, const AnyGridSpan& out,
                             const ReplacementJob& job, const RegionOptions& options) {
  const strips::InMemoryJob in_memory(grid, options, job.criteria.intensity);
  strips::check_companions(in_memory.slab);
  return replace_in_source(in_memory.source,
                           make_single_slab_sink(in_memory.slab, out, /*allows_in_place=*/true),
                           job, in_memory.options);
}

Grid allocate_output(const AnyGridView& grid, const RegionOptions& options) {
  return {options.value_range ? DType::boolean : grid.dtype, grid.shape, grid.strides};
}

}  // namespace
}  // namespace regions

SieveSummary sieve(const SlabSource& source, const SlabSink& sink, const SieveOptions& rule,
                   const RegionOptions& options) {
  if (rule.intensity)
    throw ArgumentError("intensity", "must come with each slab, not with the options");
  return regions::replace_in_source(
      source, sink, {*regions::make_rule(rule, source.shape, source.dtype, options), rule},
      options);
}

SieveSummary sieve(const AnyGridView& grid, const AnyGridSpan& out, const SieveOptions& rule,
                   const RegionOptions& options) {
  return regions::replace_in_grid(
      grid, out, {*regions::make_rule(rule, grid.shape, grid.dtype, options), rule}, options);
}

Grid sieve(const AnyGridView& grid, const SieveOptions& rule, const RegionOptions& options) {
  Grid out = regions::allocate_output(grid, options);
  sieve(grid, out.span(), rule, options);
  return out;
}

SieveSummary fill_holes(const SlabSource& source, const SlabSink& sink,
                        const FillHolesOptions& rule, const RegionOptions& options) {
  return regions::replace_in_source(
      source, sink,
      {*regions::make_rule(rule, source.shape, source.dtype, options), regions::no_criteria},
      options);
}

SieveSummary fill_holes(const AnyGridView& grid, const AnyGridSpan& out,
                        const FillHolesOptions& rule, const RegionOptions& options) {
  return regions::replace_in_grid(
      grid, out, {*regions::make_rule(rule, grid.shape, grid.dtype, options), regions::no_criteria},
      options);
}

Grid fill_holes(const AnyGridView& grid, const FillHolesOptions& rule,
                const RegionOptions& options) {
  Grid out = regions::allocate_output(grid, options);
  fill_holes(grid, out.span(), rule, options);
  return out;
}

}  // namespace gridreach
