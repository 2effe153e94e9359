#include <format>
#include <limits>

#include "core/scan/row_cursor.hpp"
#include "core/strips/run_batches.hpp"
#include "gridreach/error.hpp"
#include "regions/sieve/key_reader.hpp"
#include "regions/sieve/replacement_rule.hpp"

/// Holes are found by labeling the background as a mask. Only the borders of its regions that touch
/// no edge are then read. While it is recorded, a region's key is the least key on its border.
namespace gridreach::regions {
namespace {

/// The predicate whose inside cells are the background.
scan::ConnectivityPredicate make_background_predicate(DType dtype, const RegionOptions& options) {
  if (options.tolerance.to_double() != 0) {
    throw ArgumentError("tolerance", "is not supported when filling holes");
  }
  scan::ConnectivityPredicate predicate = scan::make_predicate(dtype, options);
  predicate.groups_by_value = false;
  if (options.value_range) {
    predicate.is_inverted = true;
    return predicate;
  }
  predicate.kind = scan::ConnectivityPredicate::Kind::in_range;
  predicate.excluded.clear();
  const auto nodata = options.nodata ? scan::find_key(dtype, *options.nodata) : std::nullopt;
  if (nodata) predicate.excluded.push_back(*nodata);
  const Value background = options.background.value_or(0);
  const auto key = scan::find_key(dtype, background);
  if (!key || std::isnan(background.to_double())) {
    throw ArgumentError("background", std::format("{} is not a value of type {}",
                                                  background.to_double(), name_of(dtype)));
  }
  if (key == nodata) {
    throw ArgumentError("background",
                        std::format("{} is also the nodata value, so no cell is background",
                                    background.to_double()));
  }
  predicate.low = predicate.high = predicate.resolve_alias(*key);
  // Any nonzero byte of a boolean grid is true.
  if (dtype == DType::boolean && predicate.low == 1) predicate.high = 255;
  return predicate;
}

/// Calls `visit(position)`, until it returns false, for the outside cells next to a run.
class BorderCells {
 public:
  BorderCells(const scan::Scan& scan, const strips::ScanConfig& config)
      : inside_(scan.runs().inside), shape_(scan.shape()), config_(config) {}

  /// The run covers columns `begin` to `end - 1` of the cursor's row.
  template <class Visit>
  void for_each(const scan::RowCursor& cursor, std::int64_t begin, std::int64_t end,
                const Visit& visit) const {
    const std::int64_t height = shape_[scan::row_axis], width = shape_[scan::column_axis];
    const int row_reach = height > 1 ? 1 : 0;
    for (std::int64_t slice = std::max<std::int64_t>(cursor.slice - 1, 0);
         slice < std::min(cursor.slice + 2, shape_[scan::slice_axis]); ++slice) {
      for (int row_step = -row_reach; row_step <= row_reach; ++row_step) {
        const int move_count = (slice != cursor.slice ? 1 : 0) + (row_step != 0 ? 1 : 0);
        std::int64_t row = cursor.row + row_step;
        if (config_.wrap[scan::row_axis]) row = (row + height) % height;
        if (move_count > config_.connectivity_rank || row < 0 || row >= height) continue;
        const std::int64_t start = (slice * height + row) * width;
        const int reach = move_count < config_.connectivity_rank ? 1 : 0;
        const auto visit_columns = [&](std::int64_t first, std::int64_t last) {
          return for_each_outside(start + first, start + last, visit);
        };
        if (!visit_columns(std::max<std::int64_t>(begin - reach, 0), std::min(end + reach, width)))
          return;
        if (!config_.wrap[scan::column_axis]) continue;
        if (begin - reach < 0 && !visit_columns(width - 1, width)) return;
        if (end + reach > width && !visit_columns(0, 1)) return;
      }
    }
  }

 private:
  template <class Visit>
  bool for_each_outside(std::int64_t begin, std::int64_t end, const Visit& visit) const {
    for (; begin < end; begin += simd::word_bits) {
      simd::Word outside = ~simd::get_shifted_bits(inside_, begin)[0];
      if (end - begin < simd::word_bits) outside &= ~(simd::all_bits << (end - begin));
      for (; outside != 0; outside &= outside - 1) {
        if (!visit(begin + std::countr_zero(outside))) return false;
      }
    }
    return true;
  }

  const simd::Word* inside_;
  Shape shape_;
  const strips::ScanConfig& config_;
};

class HoleRule : public ReplacementRule {
 public:
  HoleRule(const FillHolesOptions& rule, DType dtype, const RegionOptions& options)
      : max_size_(rule.max_size.value_or(std::numeric_limits<std::int64_t>::max())),
        predicate_(make_background_predicate(dtype, options)),
        is_mask_(predicate_.is_inverted || dtype == DType::boolean),
        background_key_(predicate_.is_inverted ? 0 : predicate_.low) {
    dispatch(dtype, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        min_number_key_ = base::to_key(-std::numeric_limits<T>::infinity());
        max_number_key_ = base::to_key(std::numeric_limits<T>::infinity());
      }
    });
  }

  [[nodiscard]] strips::ScanRequirements get_requirements() const override {
    return {.predicate = predicate_};
  }

  [[nodiscard]] bool rejects_edge_regions() const override { return true; }

  void record(const strips::Strip& strip, const strips::ScanConfig& config,
              StripRecords& records) const override {
    for (SizedRegion& region : records.regions)
      region.key = is_mask_ ? background_key_ ^ 1 : background_key_;
    records.flags.resize(records.regions.size(), 0);
    const AnyGridView& mask = strip.cut.slab.mask;
    const bool may_have_missing_cells =
        mask || !predicate_.excluded.empty() || is_float(predicate_.dtype);
    if (is_mask_ && !may_have_missing_cells) return;

    const KeyReader keys(strip.cut.slab.cells);
    const KeyReader mask_bits({mask.data, DType::boolean, mask.shape, mask.strides});
    const BorderCells border(strip.scan, config);
    scan::RowCursor cursor(strip.scan.shape());
    // The halo's runs are included, since only this strip has their neighbors in the next slice.
    strips::for_each_run_batch(
        strip.scan, 0, strip.scan.cells(), [&](const strips::RunBatch& batch) {
          for (std::int64_t i = 0; i < batch.count; ++i) {
            std::uint8_t& flags = records.flags[batch.labels[i]];
            if (flags != 0) continue;
            std::uint64_t& border_key = records.regions[batch.labels[i]].key;
            cursor.seek(batch.first + batch.begins[i]);
            const std::int64_t offset = batch.first - cursor.row_start;
            border.for_each(cursor, offset + batch.begins[i], offset + batch.ends[i],
                            [&](std::int64_t cell) {
                              const std::uint64_t key = keys[cell];
                              const bool is_masked = mask && mask_bits[cell] != 0;
                              if (is_masked || is_missing(key) ||
                                  (!is_mask_ && !add_border_key(border_key, key))) {
                                flags = region_flag::rejected;
                              }
                              return flags == 0;
                            });
          }
        });
  }

  RegionList decide(GridRecords& records, FlagList& flags,
                    const strips::ScanConfig& config) const override {
    RegionList regions(records.pager, flags.size(), {background_key_, 0});
    for_each_labeled(records.regions, [&](std::uint64_t label, const SizedRegion& part) {
      SizedRegion& region = regions[label];
      region.size += part.size;
      if (part.key != background_key_ && !add_border_key(region.key, part.key)) {
        flags[label] = region_flag::rejected;
      }
    });
    records.regions.clear();
    // A region with every cell of a periodic grid has no border.
    const std::int64_t max_size = std::min(max_size_, cell_count(config.shape) - 1);
    std::uint64_t label = 0;
    regions.for_each(1, regions.size(), [&](SizedRegion& region) {
      region.size *= (flags[++label] == 0) & (region.size <= max_size);
    });
    return regions;
  }

 private:
  [[nodiscard]] bool is_missing(std::uint64_t key) const {
    return key < min_number_key_ || key > max_number_key_ ||
           (!predicate_.excluded.empty() && key == predicate_.excluded.front());
  }

  /// Lowers `border_key` to `key`. Returns false if they are of different classes.
  bool add_border_key(std::uint64_t& border_key, std::uint64_t key) const {
    if (key == border_key) return true;
    if (border_key == background_key_) border_key = key;
    const bool is_same_class =
        predicate_.resolve_alias(key) == predicate_.resolve_alias(border_key);
    border_key = std::min(border_key, key);
    return is_same_class;
  }

  std::int64_t max_size_;
  scan::ConnectivityPredicate predicate_;
  /// Whether the result has two values, so that every border has the same.
  bool is_mask_;
  /// No border has this key, so it marks a region whose border was not read yet.
  std::uint64_t background_key_;
  /// Keys outside this range are NaN.
  std::uint64_t min_number_key_ = 0, max_number_key_ = ~std::uint64_t{0};
};

}  // namespace

std::unique_ptr<ReplacementRule> make_rule(const FillHolesOptions& rule, const Shape& shape,
                                           DType dtype, const RegionOptions& options) {
  if (rule.max_size.value_or(0) < 0) {
    throw ArgumentError("max_size", std::format("must not be negative; got {}", *rule.max_size));
  }
  const bool has_edges = std::ranges::any_of(std::views::iota(0, shape.size()), [&](int axis) {
    return !std::ranges::contains(options.wrap, axis) &&
           !std::ranges::contains(options.batch_axes, axis);
  });
  if (!has_edges && !rule.max_size) {
    throw ArgumentError(
        "max_size", "is required if every axis is periodic, since no background touches an edge");
  }
  return std::make_unique<HoleRule>(rule, dtype, options);
}

}  // namespace gridreach::regions
