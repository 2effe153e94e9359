#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/base/key_index.hpp"
#include "core/strips/batch.hpp"
#include "gridreach/stream.hpp"
#include "regions/measure/region_measurer.hpp"
#include "regions/paged_sort.hpp"
#include "regions/properties/area.hpp"
#include "regions/properties/missing_cells.hpp"
#include "regions/schema/table_writer.hpp"

namespace gridreach {
namespace regions {
namespace {

/// What a class has beyond the merged rows of its regions.
struct ClassSummary {
  void merge(const ClassSummary& other) {
    region_count += other.region_count;
    largest_area = std::max(largest_area, other.largest_area);
  }

  std::uint64_t key;
  /// Of its row in `ClassAccumulator::spilled_rows_`.
  std::uint64_t row_index;
  std::int64_t region_count;
  double largest_area;
};

/// Merges regions by class in a hash table of bounded size. A full table moves to the scratch, and
/// an external sort brings the parts of each class together.
class ClassAccumulator {
 public:
  ClassAccumulator(const Schema& schema, const MeasureContext& context, base::Pager& pager)
      : schema_(&schema),
        context_(&context),
        pager_(&pager),
        width_(schema.get_row_width()),
        spilled_summaries_(pager),
        spilled_rows_(pager, width_) {}

  void add_block(const RegionBlock& block) {
    const FinalizeArguments arguments{block, *schema_, *context_, 0, nullptr, 0, 0};
    base::Buffer<Slot> row(width_);
    for (std::size_t i = 0; i < block.count; ++i) {
      const ClassSummary summary{block.key[i], 0, 1, get_area({arguments, i})};
      block.copy_row(i, width_, row.data());
      const std::size_t index = key_index_.insert(summary.key);
      if (index < summaries_.size()) {
        summaries_[index].merge(summary);
        schema_->merge_row(&rows_[index * width_], row.data(), *context_);
        continue;
      }
      summaries_.push_back(summary);
      rows_.append_range(row);
      if (rows_.size() * sizeof(Slot) >= max_table_bytes) spill();
    }
  }

  void finish(double background_area, const std::function<void(ClassTotals)>& take) {
    spill();
    sort_paged(spilled_summaries_, *pager_, [](const ClassSummary& a, const ClassSummary& b) {
      return std::pair(a.key, a.row_index) < std::pair(b.key, b.row_index);
    });
    const double total_area = region_area_ + background_area;
    base::Buffer<Slot> row(width_);
    spilled_summaries_.for_each(0, spilled_summaries_.size(), [&](const ClassSummary summary) {
      spilled_rows_.read(summary.row_index, 1, row.data());
      if (!summaries_.empty() && summaries_.back().key == summary.key) {
        summaries_.back().merge(summary);
        return schema_->merge_row(&rows_[rows_.size() - width_], row.data(), *context_);
      }
      if (rows_.size() * sizeof(Slot) >= max_table_bytes) take(take_totals(total_area));
      summaries_.push_back(summary);
      rows_.append_range(row);
    });
    take(take_totals(total_area));
  }

 private:
  static constexpr std::size_t max_table_bytes = 1 << 20;

  void spill() {
    RegionBlock block;
    const FinalizeArguments arguments{block, *schema_, *context_, 0, nullptr, 0, 0};
    for (std::size_t index = 0; index < summaries_.size(); ++index) {
      summaries_[index].row_index = spilled_rows_.size() + index;
      block.set_row(0, &rows_[index * width_]);
      region_area_ += get_area({arguments, 0});
    }
    spilled_summaries_.append(summaries_);
    spilled_rows_.append(rows_);
    summaries_.clear();
    rows_.clear();
    key_index_ = {};
  }

  ClassTotals take_totals(double total_area) {
    TableWriter writer(*schema_, *context_, summaries_.size());
    writer.write_rows(list_rows(rows_, width_));
    ClassTotals totals{.table = std::move(writer).finish(), .total_area = total_area};
    for (const ClassSummary& summary : summaries_) {
      totals.region_count.push_back(summary.region_count);
      totals.largest_area.push_back(summary.largest_area);
    }
    summaries_.clear();
    rows_.clear();
    return totals;
  }

  const Schema* schema_;
  const MeasureContext* context_;
  base::Pager* pager_;
  std::size_t width_;
  base::KeyIndex key_index_;
  std::vector<ClassSummary> summaries_;
  base::Buffer<Slot> rows_;
  base::PagedVector<ClassSummary> spilled_summaries_;
  PagedRows spilled_rows_;
  /// Of the spilled classes.
  double region_area_ = 0;
};

void sum_classes(strips::SlabReader& reader, const RegionOptions& options, const Schema& schema,
                 const MeasureRequest& request, const std::function<void(ClassTotals)>& take) {
  RegionMeasurer measurer(reader, options, schema, request);
  const MeasureContext& context = measurer.get_context();
  ClassAccumulator classes(schema, context, measurer.get_driver().pager());
  BackgroundArea background;
  measurer.run_first_pass();
  measurer.run_second_pass([&](const RegionMeasurer::Part& part) {
    for (std::size_t index = 0; index < part.strips.size(); ++index) {
      background.add_strip(part.strips[index], context);
      measurer.for_each_block(part, index,
                              [&](const RegionBlock& block) { classes.add_block(block); });
    }
  });
  classes.finish(background.get_area(context), take);
}

}  // namespace
}  // namespace regions

void measure_classes(const SlabSource& source, const std::function<void(ClassTotals)>& take,
                     const RegionOptions& options, const MeasureOptions& extras) {
  using namespace regions;
  strips::SlabReader reader(source);
  const MeasureRequest request = make_request(reader, options, extras);
  Schema schema(select_properties(extras, request, /*has_labels=*/false), request, {.key = true});
  schema.check_mergeability(Mergeability::slabs, "for classes");
  schema.add_accumulator(accumulator<VaryingArea>, request);
  const auto take_part = [&](ClassTotals totals) {
    totals.table = fill_members(std::move(totals.table), extras);
    take(std::move(totals));
  };
  if (options.batch_axes.empty()) return sum_classes(reader, options, schema, request, take_part);

  strips::for_each_batch_slab(
      source, options, [&](std::int64_t first, const Slab& slab, const strips::Batch& batch) {
        strips::check_companions(slab);
        std::vector<std::vector<ClassTotals>> parts(static_cast<std::size_t>(batch.size()));
        batch.for_each([&](std::int64_t item, const RegionOptions& item_options) {
          const strips::InMemoryJob job(batch.select(slab.cells, item), item_options,
                                        batch.select(slab.intensity, item));
          strips::SlabReader item_reader(job.source);
          Extents indices = batch.get_indices(item);
          indices[0] += first;
          sum_classes(item_reader, job.options, schema, request, [&](ClassTotals totals) {
            for (const std::int64_t index : indices) {
              totals.table.batch.emplace_back(totals.region_count.size(), index);
            }
            parts[item].push_back(std::move(totals));
          });
        });
        for (std::vector<ClassTotals>& item_parts : parts) {
          for (ClassTotals& totals : item_parts) take_part(std::move(totals));
        }
      });
}

}  // namespace gridreach
