#include "modules/geo/stack/tiff_stack_reader.hpp"

#include <algorithm>
#include <cstring>

#include "modules/geo/raster/raster_checks.hpp"
#include "modules/geo/raster/raster_metadata.hpp"
#include "modules/geo/raster/raster_reader.hpp"
#include "modules/geo/stack/tiff_decoder.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

using formats::AxisKind;
using formats::FileAxis;

/// The file's axes are series, those of the pages, samples, depth, y and x.
class TiffStackReader : public formats::PlaneReader {
 public:
  TiffStackReader(std::shared_ptr<GdalInput> input, std::shared_ptr<TiffInput> tiff,
                  TiffLayout layout, const formats::ReadOptions& options)
      : input_(std::move(input)), tiff_(std::move(tiff)), layout_(std::move(layout)) {
    metadata_ = {.name = tiff_->get_name(), .files = layout_.files, .decodes = true};
    metadata_.files.push_back(tiff_->get_path());
    std::size_t series = 0;
    for (const auto& [axis, index] : options.selections) {
      if (axis == "series" && std::cmp_less(index, layout_.series.size())) series = index;
    }
    map_axes(layout_.series[series], options);
    describe_values();
    metadata_.voxel_unit = layout_.series[series].unit;
    mapping_.describe_axes(metadata_);
  }

 private:
  struct PageLocation {
    std::shared_ptr<TiffInput> tiff;
    const TiffPage* page;
    std::uint64_t shift;
  };

  PageLocation find_page(const TiffSeries& series, std::int64_t plane) {
    const auto next = std::ranges::upper_bound(series.runs, plane, {}, &PageRun::first_plane);
    const PageRun* run = next != series.runs.begin() ? &*std::prev(next) : nullptr;
    if (run == nullptr || plane - run->first_plane >= run->count)
      support::fail("{}: is incomplete: no page holds plane {}", metadata_.name, plane);
    if (!run->path.empty() && (!other_file_ || other_file_->get_path() != run->path)) {
      const std::string name = metadata_.name + ": " + support::escape_control_codes(run->path);
      other_file_ = TiffInput::open(run->path, name);
      if (!other_file_) support::fail("{}: is missing, or is not a TIFF file", name);
    }
    const std::shared_ptr<TiffInput>& tiff = run->path.empty() ? tiff_ : other_file_;
    const std::int64_t step = plane - run->first_plane;
    const std::int64_t index = run->first_page + (run->is_contiguous ? 0 : step);
    if (index < 0 || index >= std::ssize(tiff->get_pages())) {
      support::fail("{}: is incomplete: its description refers to page {}, but it has {}",
                    tiff->get_name(), index + 1, tiff->get_pages().size());
    }
    const TiffPage& page = tiff->get_pages()[index];
    if (!run->is_contiguous) return {tiff, &page, 0};
    const std::vector<TiffBlock> blocks = tiff->read_blocks(page);
    std::uint64_t page_bytes = 0;
    for (const TiffBlock& block : blocks) page_bytes += block.size;
    tiff->check_range(blocks[0].offset,
                      static_cast<double>(page_bytes) * static_cast<double>(run->count));
    return {tiff, &page, page_bytes * static_cast<std::uint64_t>(step)};
  }

  /// `page_index` is the row-major index over the series axis and the page axes.
  PageLocation find_page(std::int64_t page_index) {
    return find_page(layout_.series[page_index / series_plane_count_],
                     page_index % series_plane_count_);
  }

  void map_axes(const TiffSeries& series, const formats::ReadOptions& options) {
    series_plane_count_ = count_planes(series, metadata_.name);
    // A header that claims more planes than exist fails here, before any work.
    find_page(series, series_plane_count_ - 1);
    format_ = find_page(series, 0).page->format;
    std::vector<FileAxis> axes = series.page_axes;
    const std::int64_t series_count = std::ssize(layout_.series);
    if (series_count > 1) axes.insert(axes.begin(), {"series", AxisKind::series, series_count});
    const std::ptrdiff_t sample_position = std::ssize(axes);
    const auto add_axis = [&](FileAxis axis, std::int64_t length) {
      axis.length = length;
      axes.push_back(std::move(axis));
    };
    if (format_.depth > 1) add_axis(series.depth_axis, format_.depth);
    add_axis(series.row_axis, format_.height);
    add_axis(series.column_axis, format_.width);

    const bool is_rgb =
        (format_.photometric == PHOTOMETRIC_RGB || format_.photometric == PHOTOMETRIC_YCBCR) &&
        format_.sample_count == (format_.has_alpha ? 4 : 3) &&
        (format_.get_dtype() == DType::uint8 || format_.get_dtype() == DType::uint16);
    FileAxis samples = series.sample_axis;
    const bool is_axis =
        formats::addresses_samples(options, axes) || samples.kind != AxisKind::channel;
    samples_ = choose_sample_use(format_.sample_count, format_.has_alpha, is_rgb, is_axis, options);
    samples.length = samples_.axis_length;
    if (samples.length > 1) {
      for (FileAxis& axis : axes) {
        if (axis.name == samples.name) (axis.length > 1 ? samples.name : axis.name) = "s";
      }
      axes.insert(axes.begin() + sample_position, samples);
    }
    mapping_ = formats::map_axes(std::move(axes), options, metadata_.name);

    const auto has_same_axes = [&](const TiffSeries& other) {
      return std::ranges::equal(other.page_axes, series.page_axes, {}, &FileAxis::length,
                                &FileAxis::length);
    };
    if (series_count > 1 && mapping_.is_kept(0) &&
        !std::ranges::all_of(layout_.series, has_same_axes))
      support::fail("{}: its series differ in shape; read one with --select series=0",
                    metadata_.name);
  }

  /// GDAL interprets the tags of the grid's first page.
  void describe_values() {
    const std::vector<std::int64_t> planes = list_grid_planes();
    const std::int64_t planes_per_page = samples_.axis_length * format_.depth;
    const auto get_sample = [&](std::int64_t plane) {
      return static_cast<int>(plane / format_.depth % samples_.axis_length);
    };
    const PageLocation first = find_page(planes[0] / planes_per_page);
    check_format(first.page->format, planes[0] / planes_per_page);
    decoder_.select_page(first.tiff, *first.page, first.shift);
    const ErrorTrap trap(metadata_.name + ": cannot read");
    const Dataset dataset =
        open_raster_dataset(first.tiff->get_gdal_name(*first.page), metadata_.name);
    metadata_.dtype = format_.get_dtype().value_or(DType::uint8);
    const int band = std::min(get_sample(planes[0]) + 1, GDALGetRasterCount(dataset.get()));
    describe_band(GDALGetRasterBand(dataset.get(), band), metadata_);
    describe_dataset(dataset.get(), metadata_);
    trap.check_intact();
    decoder_.set_fill_value(metadata_.nodata);
    if (!samples_.packed.empty())
      describe_packed_color(static_cast<int>(samples_.packed.size()), metadata_);

    uses_alpha_ = format_.has_alpha && get_sample(planes.back()) != format_.sample_count - 1;
    metadata_.masked = uses_alpha_ || first.page->mask;
    const int target_count =
        std::max(static_cast<int>(samples_.packed.size()), 1) + (uses_alpha_ ? 1 : 0);
    const double bytes =
        TiffDecoder::estimate_bytes(*first.tiff, format_, target_count) +
        (metadata_.masked ? 9.0 * static_cast<double>(format_.width * format_.height) : 0);
    metadata_.reader_bytes = static_cast<std::int64_t>(std::min(bytes, 0x1p60));
    if (mapping_.kept[0] == mapping_.axes.size() - 2)
      metadata_.block_slices = TiffDecoder::get_row_group_height(format_);
  }

  void read_plane(std::int64_t plane, const formats::PlaneWindow& window, char* cells,
                  std::uint8_t* mask) override {
    const std::int64_t z = plane % format_.depth;
    const auto sample = static_cast<int>(plane / format_.depth % samples_.axis_length);
    const std::int64_t page_index = plane / format_.depth / samples_.axis_length;
    const auto [tiff, page, shift] = find_page(page_index);
    check_format(page->format, page_index);
    decoder_.select_page(tiff, *page, shift);

    const std::int64_t count = window.row_count * window.column_count;
    const std::int64_t sample_bytes = size_of(format_.get_dtype().value_or(DType::uint8));
    const std::int64_t cell_bytes = size_of(metadata_.dtype);
    if (metadata_.notation == formats::Notation::rgb)
      std::memset(cells, 0, static_cast<std::size_t>(count * cell_bytes));
    std::vector<SampleTarget> targets =
        make_packed_targets(samples_.packed.empty() ? std::vector{sample} : samples_.packed, cells,
                            sample_bytes, cell_bytes);
    if (uses_alpha_) {
      opacity_.resize(static_cast<std::size_t>(count * sample_bytes));
      targets.push_back({format_.sample_count - 1, opacity_.data(), sample_bytes});
    }
    decoder_.read(z, window, targets);
    if (mask == nullptr) return;
    std::memset(mask, 0, static_cast<std::size_t>(count));
    if (uses_alpha_) mask_transparent_cells({mask, mask + count}, sample_bytes);
    if (!page->mask) return;
    const TiffFormat& format = page->mask->format;
    if (format.width != format_.width || format.height != format_.height || format.bits > 8)
      support::fail("{}: the mask of page {} does not match it", metadata_.name, page_index + 1);
    opacity_.resize(static_cast<std::size_t>(count));
    mask_decoder_.select_page(tiff, *page->mask);
    mask_decoder_.read(0, window, std::array{SampleTarget{0, opacity_.data(), 1}});
    mask_transparent_cells({mask, mask + count}, 1);
  }

  void check_format(const TiffFormat& format, std::int64_t page_index) const {
    if (format.width == format_.width && format.height == format_.height &&
        format.depth == format_.depth && format.sample_count == format_.sample_count &&
        format.get_dtype() == format_.get_dtype()) {
      return;
    }
    support::fail("{}: page {} differs from the first in size or type; read one with --layer",
                  metadata_.name, page_index + 1);
  }

  void mask_transparent_cells(std::span<std::uint8_t> mask, std::int64_t sample_bytes) const {
    const char* sample = opacity_.data();
    for (std::uint8_t& is_missing : mask) {
      if (std::all_of(sample, sample + sample_bytes, [](char byte) { return byte == 0; }))
        is_missing = 1;
      sample += sample_bytes;
    }
  }

  std::shared_ptr<GdalInput> input_;
  /// The file that was opened, and the most recently used other file of a multi-file OME-TIFF.
  std::shared_ptr<TiffInput> tiff_, other_file_;
  TiffLayout layout_;
  std::int64_t series_plane_count_ = 1;
  /// Of the first page of the series.
  TiffFormat format_;
  SampleUse samples_;
  bool uses_alpha_ = false;
  TiffDecoder decoder_, mask_decoder_;
  std::string opacity_;
};

}  // namespace

std::unique_ptr<formats::GridReader> read_tiff_stack(std::shared_ptr<GdalInput> input,
                                                     std::shared_ptr<TiffInput> tiff,
                                                     TiffLayout layout,
                                                     const formats::ReadOptions& options) {
  return std::make_unique<TiffStackReader>(std::move(input), std::move(tiff), std::move(layout),
                                           options);
}

}  // namespace gridreach::cli::geo
