#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>

#include "commands/regions/intensity_input.hpp"
#include "commands/regions/sieve/replacement_output.hpp"
#include "commands/regions/sieve/size_argument.hpp"
#include "formats/grid/measurements.hpp"
#include "gridreach/error.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

/// Reads a grid as a mask of its nonzero cells that are not missing.
class SeedReader {
 public:
  explicit SeedReader(std::unique_ptr<formats::GridReader> reader)
      : reader_(formats::as_measurements(std::move(reader))) {}

  [[nodiscard]] const formats::GridMetadata& metadata() const { return reader_->metadata(); }

  /// Memory for one cell of a slab: as stored, as measured, densely copied, and in the mask.
  static constexpr std::int64_t cell_bytes = 9 + 8 + 8 + 1;

  AnyGridView read_mask(std::int64_t first, std::int64_t slice_count) {
    reader_->release();
    const AnyGridView cells = reader_->read(first, slice_count, buffer_).cells;
    const AnyGridSpan dense = formats::reserve_grid(dense_, cells.dtype, cells.shape);
    const AnyGridSpan mask = formats::reserve_grid(mask_, DType::uint8, cells.shape);
    copy(cells, dense);
    dispatch(cells.dtype, [&]<class T>(T) {
      std::ranges::transform(std::span(dense.as<T>().data, cell_count(cells.shape)),
                             mask.as<std::uint8_t>().data,
                             [](T cell) { return cell != 0 && !std::isnan(cell); });
    });
    return mask;
  }

 private:
  std::unique_ptr<formats::GridReader> reader_;
  formats::SlabBuffer buffer_;
  Grid dense_, mask_;
};

/// The indices are for the grid's axes, with or without the file's axes of length 1.
Extents parse_point(std::string_view text, const formats::GridMetadata& metadata) {
  std::vector<std::int64_t> indices;
  for (const std::string_view part : support::split_text(text, ',')) {
    app::Target(&indices).take(std::string(support::trim_whitespace(part)));
  }
  const int axis_count = metadata.shape.size(), first_axis = metadata.leading_unit_axes;
  const bool has_unit_axes =
      std::ssize(indices) == first_axis + axis_count + metadata.trailing_unit_axes;
  Extents point;
  for (const auto [axis, index] : std::views::enumerate(indices)) {
    const bool is_unit_axis =
        has_unit_axes && (axis < first_axis || axis >= first_axis + axis_count);
    if (!is_unit_axis || index != 0) point.push_back(index);
  }
  return point;
}

class SieveCommand : public app::Command {
 public:
  app::Usage usage() override {
    std::vector<app::Flag> flags{
        output_.get_flag(),
        {.name = "--min-size",
         .value = "SIZE",
         .help = "Remove regions of fewer cells, or of less than an area such as 1ha or 50mm3.",
         .into = app::Target([this](const std::string& text) { min_size_.emplace(text); })},
        {.name = "--largest",
         .value = "K",
         .help = "Of the regions that meet the other criteria, keep the K with the most cells.",
         .into = &rule_.largest},
        {.name = "--per-class", .help = "Apply --largest to each class.", .into = &rule_.per_class},
        {.name = "--where",
         .value = "PROPERTY=LOW,HIGH",
         .help = "Keep regions whose property, as in measure, lies in this range. One limit may be "
                 "empty. Repeat it for more properties.",
         .into = &where_},
        {.name = "--clear-border",
         .help = "Remove regions that touch the grid's edge.",
         .into = &rule_.clear_border},
        {.name = "--seed",
         .value = "Z,Y,X",
         .help = "Keep only regions that contain a seed: the cell with these indices. Repeat it "
                 "for more.",
         .into = &seed_points_},
        {.name = "--seeds",
         .value = "GRID",
         .help = "The same for each nonzero cell of this grid.",
         .into = &seeds_path_,
         .path = app::Path::input},
        {.name = "--fill",
         .value = "VALUE",
         .help = "Give removed cells this value; or neighbor, to use a neighbor's despite a "
                 "background.",
         .into = &fill_}};
    flags.append_range(intensity_input_.get_flags());
    flags.append_range(size_flags_.get_flags());
    return {
        .description =
            "A region is kept if it meets every criterion. A removed region becomes background. If "
            "there is none, it takes a value that its largest kept neighbor has on their border. "
            "Other cells never change, and the output keeps the input's type, nodata, class names "
            "and position.",
        .flags = input_.flags(std::move(flags)),
        .examples = {{"gridreach sieve cover.tif -o clean.tif --min-size 1ha",
                      "Merge patches of under a hectare into their surroundings."},
                     {"gridreach sieve mask.npy -o body.npy --background 0 --largest 1",
                      "Keep only the largest object."},
                     {"gridreach sieve mask.npy -o round.npy --background 0 --where solidity=0.9,",
                      "Keep only nearly convex objects."}},
    };
  }

  app::Exit run(app::Context& context) override {
    if (!min_size_ && !rule_.largest && where_.empty() && !rule_.clear_border &&
        seed_points_.empty() && !seeds_path_) {
      support::fail(
          "say what to remove, with --min-size or --largest, or with --where, --clear-border, "
          "--seed or --seeds");
    }
    if (intensity_input_.is_given() && where_.empty())
      support::fail("--intensity: applies only to --where");
    output_.reserve(context);
    const bool uses_sizes = !where_.empty() || (min_size_ && min_size_->has_unit());
    input_.open(context, uses_sizes || seeds_path_ ? formats::GeoreferenceMode::used
                                                   : formats::GeoreferenceMode::passed_through);
    std::optional<CellSizes> sizes;
    if (uses_sizes) sizes = size_flags_.compute_sizes(input_.metadata());
    set_limits(sizes.value_or({}));
    set_fill();
    set_seeds(context);
    intensity_ = intensity_input_.open_reader(input_, context);
    const auto replace = [&](const SlabSource& source, const SlabSink& sink) {
      return sieve(source, sink, rule_, input_.options());
    };
    output_.run(input_, make_slab_job(), replace, "removed", sizes, context);
    return app::Exit::success;
  }

 private:
  void set_limits(const CellSizes& sizes) {
    rule_.spacing = sizes.spacing;
    if (min_size_ && min_size_->has_unit() && sizes.spacing.varies()) {
      rule_.where.push_back({"area", min_size_->to_lower_limit(sizes)});
    } else if (min_size_) {
      rule_.min_size = min_size_->to_min_cell_count(sizes);
    }
    for (const std::string& text : where_) {
      try {
        rule_.where.push_back(parse_property_range(text, sizes));
        find_property(rule_.where.back().get_property());
      } catch (const ArgumentError& error) {
        throw ArgumentError("where", error.get_problem());
      } catch (const std::exception& error) {
        support::fail("--where: {}", error.what());
      }
    }
  }

  static PropertyRange parse_property_range(std::string_view text, const CellSizes& sizes) {
    const std::size_t separator = text.find('=');
    if (separator == std::string_view::npos) {
      support::fail("expected PROPERTY=LOW,HIGH, as in area=1e4,; got {}",
                    support::quote_excerpt(text));
    }
    PropertyRange range{std::string(support::trim_whitespace(text.substr(0, separator)))};
    const bool is_area = range.get_property().starts_with("area");
    const auto parse_limit = [&](const std::string& limit, bool is_upper) -> Value {
      if (!is_area) return parse_number_limit(limit, is_upper);
      const SizeArgument size(limit);
      return is_upper ? size.to_upper_limit(sizes) : size.to_lower_limit(sizes);
    };
    const ValueRange limits = parse_limits(text.substr(separator + 1), parse_limit);
    range.low = limits.low.transform(&Value::to_double);
    range.high = limits.high.transform(&Value::to_double);
    return range;
  }

  void set_fill() {
    rule_.fill_from_neighbor = fill_ == "neighbor";
    if (!fill_ || rule_.fill_from_neighbor) return;
    rule_.fill = parse_flag_value("--fill", *fill_, input_.metadata());
    if (!rule_.fill) {
      support::fail("--fill: no cell of {} is {}", input_.metadata().name,
                    support::quote_excerpt(*fill_));
    }
  }

  void set_seeds(app::Context& context) {
    if (seed_points_.empty() && !seeds_path_) return;
    Seeds& seeds = rule_.seeds.emplace();
    for (const std::string& text : seed_points_) {
      try {
        seeds.points.push_back(parse_point(text, input_.metadata()));
      } catch (const std::exception& error) {
        support::fail("--seed: {}", error.what());
      }
    }
    if (!seeds_path_) return;
    seed_reader_.emplace(
        open_input(*seeds_path_, derive_read_options(input_, *seeds_path_), context));
    check_same_grid(input_.metadata(), seed_reader_->metadata());
    seeds.read_mask = std::bind_front(&SeedReader::read_mask, &*seed_reader_);
  }

  [[nodiscard]] SlabJob make_slab_job() const {
    SlabJob job{.intensity = intensity_.get()};
    for (const PropertyRange& range : rule_.where) {
      job.needs_whole_grid |=
          find_property(range.get_property()).mergeability == Mergeability::none;
    }
    if (seed_reader_)
      job.reserved_bytes = static_cast<double>(seed_reader_->metadata().reader_bytes);
    job.working_bytes = [this](const Shape& slab, const RegionOptions& options) {
      SieveOptions rule = rule_;
      if (intensity_) {
        rule.intensity = {nullptr, DType::float64,
                          formats::make_slab_shape(intensity_->metadata().shape, slab[0])};
      }
      return get_sieve_working_bytes(slab, input_.metadata().dtype, rule, options) +
             (seed_reader_ ? cell_count(slab) * SeedReader::cell_bytes : 0);
    };
    return job;
  }

  RegionInput input_;
  ReplacementOutput output_;
  CellSizeFlags size_flags_;
  std::optional<SizeArgument> min_size_;
  std::vector<std::string> where_, seed_points_;
  std::optional<std::string> fill_, seeds_path_;
  IntensityInput intensity_input_;
  std::optional<SeedReader> seed_reader_;
  std::unique_ptr<formats::GridReader> intensity_;
  SieveOptions rule_;
};

}  // namespace

std::unique_ptr<app::Command> make_sieve() { return std::make_unique<SieveCommand>(); }

}  // namespace gridreach::cli::commands
