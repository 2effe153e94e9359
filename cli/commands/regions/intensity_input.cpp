#include "commands/regions/intensity_input.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "commands/cell_sizes.hpp"
#include "formats/grid/measurements.hpp"
#include "modules/api/grid_formats.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

using Readers = std::vector<std::unique_ptr<formats::GridReader>>;

/// Presents grids of one shape as the channels of one grid. Each channel stays contiguous.
class ChannelStackReader : public formats::GridReader {
 public:
  explicit ChannelStackReader(Readers channels) : channels_(std::move(channels)) {
    metadata_ = channels_[0]->metadata();
    metadata_.reader_bytes =
        metadata_.cell_bytes() * cell_count(formats::make_slab_shape(metadata_.shape, 1));
    for (const auto& channel : channels_) {
      metadata_.reader_bytes += channel->metadata().reader_bytes;
      if (channel->metadata().dtype != metadata_.dtype) {
        support::fail("{}: its channels differ in type; choose one with --intensity-channels",
                      metadata_.name);
      }
    }
    metadata_.shape.push_back(std::ssize(channels_));
    metadata_.decodes = true;
  }

  Slab read(std::int64_t first, std::int64_t slice_count, formats::SlabBuffer& buffer) override {
    const int channel_axis = metadata_.shape.size() - 1;
    AnyGridSpan cells = formats::reserve_grid(
        buffer.cells, metadata_.dtype, formats::make_slab_shape(metadata_.shape, slice_count));
    const Shape channel_shape =
        formats::make_slab_shape(channels_[0]->metadata().shape, slice_count);
    cells.strides = row_major(channel_shape);
    cells.strides.push_back(cell_count(channel_shape));
    for (std::int64_t index = 0; index < std::ssize(channels_); ++index) {
      const AnyGridSpan channel(cells.slice(channel_axis, index, 1).data, cells.dtype,
                                channel_shape);
      for (std::int64_t slice = 0; slice < slice_count; ++slice) {
        copy(channels_[index]->read(first + slice, 1, slice_buffer_).cells,
             channel.slice(0, slice, 1));
      }
      channels_[index]->release();
    }
    return {.cells = cells};
  }

 private:
  Readers channels_;
  formats::SlabBuffer slice_buffer_;
};

}  // namespace

formats::ReadOptions derive_read_options(const RegionInput& input, const std::string& path) {
  const formats::ReadOptions& grid_options = input.get_read_options();
  formats::ReadOptions options{.batch_axis = grid_options.batch_axis,
                               .assigned_crs = grid_options.assigned_crs,
                               .connectivity = grid_options.connectivity};
  std::error_code error;
  if (std::filesystem::equivalent(path, input.metadata().name, error)) {
    options = grid_options;
    std::erase_if(options.selections,
                  [](const formats::AxisSelection& selection) { return selection.axis == "c"; });
  }
  return options;
}

std::vector<app::Flag> IntensityInput::get_flags() {
  const app::Target parse_channels([this](const std::string& text) {
    for (const std::string_view part : support::split_text(text, ',')) {
      const std::optional<Value> number = support::parse_number(support::trim_whitespace(part));
      const std::optional<std::int64_t> index = number ? number->as<std::int64_t>() : std::nullopt;
      if (!index || *index < 0 || std::ranges::contains(channels_, *index)) {
        support::fail("expected distinct indices from 0, such as 0,2; got {}",
                      support::quote_excerpt(text));
      }
      channels_.push_back(*index);
    }
  });
  return {
      {.name = "--intensity",
       .value = "GRID",
       .help = "The grid, of the same shape, for intensity properties such as min, mean and max. "
               "Several channels give a column each.",
       .into = &path_,
       .path = app::Path::input},
      {.name = "--intensity-channels",
       .value = "C,C",
       .help = "The channels of --intensity to use, from 0. The default is all.",
       .into = parse_channels}};
}

std::unique_ptr<formats::GridReader> IntensityInput::open_reader(const RegionInput& input,
                                                                 app::Context& context) const {
  if (!path_ && !channels_.empty()) support::fail("--intensity-channels needs --intensity");
  if (!path_) return nullptr;
  Readers channels = api::open_channels(*path_, derive_read_options(input, *path_));
  if (!channels_.empty()) {
    Readers chosen;
    for (const std::int64_t index : channels_) {
      if (index >= std::ssize(channels)) {
        support::fail("--intensity-channels: {} has channels 0 to {}; got {}", *path_,
                      channels.size() - 1, index);
      }
      chosen.push_back(std::move(channels[index]));
    }
    channels = std::move(chosen);
  }
  for (std::unique_ptr<formats::GridReader>& channel : channels) {
    for (const std::string& file : channel->metadata().files) context.outputs.protect(file);
    check_same_grid(input.metadata(), channel->metadata());
    channel = formats::as_measurements(std::move(channel));
  }
  if (channels.size() == 1) return std::move(channels[0]);
  return std::make_unique<ChannelStackReader>(std::move(channels));
}

}  // namespace gridreach::cli::commands
