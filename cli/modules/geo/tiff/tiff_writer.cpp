#include <algorithm>
#include <future>
#include <optional>
#include <thread>

#include "formats/notation.hpp"
#include "modules/geo/gdal_geo.hpp"
#include "modules/geo/tiff/block_file.hpp"
#include "modules/geo/tiff/tiff_tags.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// One index of axis 0, without that axis.
AnyGridView select_slice(const AnyGridView& grid, std::int64_t index) {
  if (!grid) return {};
  AnyGridView slice(grid.slice(0, index, 1).data, grid.dtype, {}, {});
  for (int axis = 1; axis < grid.shape.size(); ++axis) {
    slice.shape.push_back(grid.shape[axis]);
    slice.strides.push_back(grid.strides[axis]);
  }
  return slice;
}

/// Writes each page in bands of `tiff_tile_size` rows, as soon as a band is complete.
class TiffWriter : public formats::GridWriter {
 public:
  TiffWriter(support::OutputFile& file, formats::GridMetadata metadata, int threads)
      : file_(file), metadata_(std::move(metadata)) {
    const int axis_count = metadata_.shape.size();
    if (axis_count >= 2) {
      height_ = metadata_.shape[axis_count - 2];
      width_ = metadata_.shape[axis_count - 1];
    }
    if (axis_count < 2 || cell_count(metadata_.shape) == 0 ||
        !std::in_range<int>(std::max(height_, width_))) {
      support::fail("{}: TIFF cannot hold a grid of this shape; use .npy", file.name());
    }
    if (axis_count > 2 && has_mask_image(metadata_)) {
      support::fail("{}: cannot hold a volume with a mask", file.name());
    }
    layout_ = choose_block_layout(metadata_);
    constexpr unsigned max_encoder_count = 4;  // More would outrun a disk.
    const unsigned encoder_count = std::clamp(
        threads > 0 ? threads : std::thread::hardware_concurrency(), 1U, max_encoder_count);
    while (encoders_.size() < encoder_count) encoders_.emplace_back(layout_);
  }

  // NOLINTNEXTLINE(misc-no-recursion): once for each axis before the last two.
  void write(const Slab& slab) override {
    if (slab.cells.shape.size() == 2) return write_rows(slab);
    for (std::int64_t index = 0; index < slab.cells.shape[0]; ++index) {
      write({.cells = select_slice(slab.cells, index), .mask = select_slice(slab.mask, index)});
    }
  }

  void finish() override {
    page_->finish();
    if (mask_) mask_->finish();
  }

 private:
  using Encode = std::string (BlockEncoder::*)(const AnyGridView&);

  /// Deferred until the first cells: a huge grid's tags take time, and its job may be rejected.
  void start_file() {
    write_tags(file_, metadata_);
    page_.emplace(file_, 0);
    if (has_mask_image(metadata_)) mask_.emplace(file_, 1);
  }

  void write_rows(const Slab& slab) {
    if (!page_) start_file();
    if (band_row_ == height_) {
      page_->start_next_page();
      band_row_ = 0;
    }
    for (std::int64_t first = 0, row_count = 0; first < slab.cells.shape[0]; first += row_count) {
      const std::int64_t band_height = std::min(formats::tiff_tile_size, height_ - band_row_);
      row_count = std::min(band_height - buffered_row_count_, slab.cells.shape[0] - first);
      Slab band{slab.cells.slice(0, first, row_count), slab.mask.slice(0, first, row_count)};
      if (row_count < band_height) band = buffer_rows(band, band_height);
      if (!band.cells) continue;
      for (int channel = 0; channel < formats::channel_count(metadata_.notation); ++channel) {
        write_band(select_channel(band.cells, channel), &BlockEncoder::encode_cells, *page_,
                   channel);
      }
      if (mask_) write_band(band.mask, &BlockEncoder::encode_mask, *mask_, 0);
      band_row_ += band_height;
    }
  }

  /// Returns the band once it is complete, and an empty slab until then.
  Slab buffer_rows(const Slab& rows, std::int64_t band_height) {
    const Shape shape{band_height, width_};
    const AnyGridSpan cells = formats::reserve_grid(buffer_.cells, metadata_.dtype, shape);
    const AnyGridSpan mask =
        rows.mask ? formats::reserve_grid(buffer_.mask, rows.mask.dtype, shape) : AnyGridSpan();
    const std::int64_t row_count = rows.cells.shape[0];
    copy(rows.cells, cells.slice(0, buffered_row_count_, row_count));
    if (mask) copy(rows.mask, mask.slice(0, buffered_row_count_, row_count));
    buffered_row_count_ = (buffered_row_count_ + row_count) % band_height;
    return buffered_row_count_ == 0 ? Slab{cells, mask} : Slab();
  }

  [[nodiscard]] AnyGridView select_channel(const AnyGridView& rows, int channel) const {
    const int channel_count = formats::channel_count(metadata_.notation);
    if (channel_count == 1) return rows;
    const DType sample = get_sample_type(metadata_);
    return {static_cast<const char*>(rows.data) + (channel_count - 1 - channel) * size_of(sample),
            sample,
            rows.shape,
            {4 * rows.strides[0], 4 * rows.strides[1]}};
  }

  /// Each thread compresses a few blocks at a time, which bounds the memory for results.
  void write_band(const AnyGridView& band, Encode encode, BlockFile& image, int channel) {
    constexpr std::int64_t batch_size = 4;
    const std::int64_t blocks_across = (width_ - 1) / layout_.width + 1;
    const std::int64_t block_count = blocks_across * ((band.shape[0] - 1) / layout_.height + 1);
    const auto locate_block = [&](std::int64_t index) {
      return std::pair(index / blocks_across * layout_.height,
                       index % blocks_across * layout_.width);
    };
    const auto encode_batch = [&](BlockEncoder* encoder, std::int64_t first) {
      std::vector<std::string> blocks;
      for (std::int64_t index = first; index < std::min(first + batch_size, block_count); ++index) {
        const auto [row, column] = locate_block(index);
        blocks.push_back(
            (encoder->*encode)(band.slice(0, row, std::min(layout_.height, band.shape[0] - row))
                                   .slice(1, column, std::min(layout_.width, width_ - column))));
      }
      return blocks;
    };
    for (std::int64_t started = 0, written = 0; started < block_count;) {
      std::vector<std::future<std::vector<std::string>>> batches;
      for (std::size_t i = 0; i < encoders_.size() && started < block_count;
           ++i, started += batch_size) {
        const std::launch policy =
            i > 0 ? std::launch::async | std::launch::deferred : std::launch::deferred;
        batches.push_back(std::async(policy, encode_batch, &encoders_[i], started));
      }
      for (std::future<std::vector<std::string>>& batch : batches) {
        for (std::string& block : batch.get()) {
          const auto [row, column] = locate_block(written++);
          image.write_block(band_row_ + row, column, channel, std::move(block));
        }
      }
    }
  }

  support::OutputFile& file_;
  formats::GridMetadata metadata_;
  std::int64_t height_ = 0;
  std::int64_t width_ = 0;
  BlockLayout layout_{};
  /// The first row of this page that is not in the file yet.
  std::int64_t band_row_ = 0;
  std::int64_t buffered_row_count_ = 0;
  formats::SlabBuffer buffer_;
  std::vector<BlockEncoder> encoders_;
  std::optional<BlockFile> page_;
  std::optional<BlockFile> mask_;
};

}  // namespace

std::unique_ptr<formats::GridWriter> GdalGeo::create_tiff(support::OutputFile& file,
                                                          const formats::GridMetadata& metadata,
                                                          int threads) {
  return std::make_unique<TiffWriter>(file, metadata, threads);
}

}  // namespace gridreach::cli::geo
