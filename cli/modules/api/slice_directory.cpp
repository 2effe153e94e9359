#include "modules/api/slice_directory.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "formats/grid/hyperslab_reader.hpp"
#include "formats/grid/unsupported_formats.hpp"
#include "modules/api/grid_formats.hpp"
#include "support/text.hpp"

namespace gridreach::cli::api {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> list_images(const std::string& directory) {
  constexpr std::array extensions{".tif", ".tiff", ".png", ".bmp",  ".jpg", ".jpeg",
                                  ".jp2", ".gif",  ".pgm", ".webp", ".npy"};
  std::vector<fs::path> images, others;
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, error)) {
    if (entry.path().filename().string().starts_with('.') || entry.is_directory(error)) continue;
    const bool is_image =
        std::ranges::contains(extensions, support::get_extension(entry.path().string()));
    (is_image ? images : others).push_back(entry.path());
  }
  if (error) support::fail("{}: {}", directory, error.message());
  std::ranges::sort(images);
  if (!images.empty()) return images;
  for (const fs::path& path : others | std::views::take(3)) {
    if (fs::is_regular_file(path, error))
      formats::reject_unsupported_format(support::InputFile(path));
  }
  support::fail("{}: is a directory, but is not a raster and has no images to read as slices",
                directory);
}

/// Alternating runs of digits and of other characters.
std::vector<std::string> split_file_name(const fs::path& path) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  return path.filename().string() |
         std::views::chunk_by([&](char a, char b) { return is_digit(a) == is_digit(b); }) |
         std::ranges::to<std::vector<std::string>>();
}

std::vector<std::string> order_slices(const std::vector<fs::path>& images,
                                      const std::string& directory) {
  if (images.size() == 1) return {images[0]};
  const std::vector<std::string> first = split_file_name(images[0]);
  const std::vector<std::string> second = split_file_name(images[1]);
  const auto position =
      static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
  std::map<std::int64_t, std::string> by_number;
  for (const fs::path& image : images) {
    std::vector<std::string> parts = split_file_name(image);
    std::int64_t number = -1;
    if (position < std::min(parts.size(), first.size())) {
      number = support::parse_number(std::exchange(parts[position], first[position]))
                   .value_or(-1)
                   .as<std::int64_t>()
                   .value_or(-1);
    }
    if (number < 0 || parts != first || !by_number.emplace(number, image).second) {
      support::fail("{}: the names of slices must differ in one number only, but it has {} and {}",
                    directory,
                    support::quote_excerpt(images[image == images[0] ? 1 : 0].filename().string()),
                    support::quote_excerpt(image.filename().string()));
    }
  }
  const std::int64_t step = std::next(by_number.begin())->first - by_number.begin()->first;
  for (const auto& [before, after] : by_number | std::views::keys | std::views::pairwise) {
    if (after - before != step)
      support::fail("{}: a slice is missing: the numbers are not evenly spaced from {} to {}",
                    directory, by_number.begin()->first, after);
  }
  return by_number | std::views::values | std::ranges::to<std::vector>();
}

class SliceDirectoryReader : public formats::PlaneReader {
 public:
  SliceDirectoryReader(const std::string& directory, const formats::ReadOptions& options)
      : paths_(order_slices(list_images(directory), directory)), slice_options_(options) {
    // A channel is selected within each file, and everything else among the files.
    formats::ReadOptions stack_options = options;
    const auto is_channel = [](const formats::AxisSelection& selection) {
      return formats::make_axis(selection.axis, 1).kind == formats::AxisKind::channel;
    };
    std::erase_if(stack_options.selections, is_channel);
    std::erase_if(slice_options_.selections, std::not_fn(is_channel));
    slice_options_.axes.reset();
    slice_options_.batch_axis.reset();
    slice_options_.connectivity = 1;

    first_ = open_grid(paths_[0], slice_options_)->metadata();
    if (first_.shape.size() != 2)
      support::fail(
          "{}: a slice must have 2 axes; to read this file, name it instead of its directory",
          first_.name);
    metadata_ = first_;
    metadata_.name = directory;
    metadata_.files = paths_;
    metadata_.decodes = true;
    metadata_.block_slices = 1;
    metadata_.reader_bytes += cell_count(first_.shape) * first_.cell_bytes();
    // Maps in a directory are years or themes rather than slices.
    const bool are_maps = first_.georeference || !first_.geo_tags.empty();
    const auto get_size = [&](int axis) {
      return first_.voxel_size.empty() ? 0 : first_.voxel_size[axis];
    };
    mapping_ = formats::map_axes({formats::make_axis(are_maps ? "series" : "z", std::ssize(paths_)),
                                  formats::make_axis("y", first_.shape[0], get_size(0)),
                                  formats::make_axis("x", first_.shape[1], get_size(1))},
                                 stack_options, directory);
    mapping_.channel_count = first_.file_channel_count;
    mapping_.describe_axes(metadata_);
  }

 private:
  void read_plane(std::int64_t plane, const formats::PlaneWindow& window, char* cells,
                  std::uint8_t* mask) override {
    const std::unique_ptr<formats::GridReader> reader = open_grid(paths_[plane], slice_options_);
    const formats::GridMetadata& slice = reader->metadata();
    const auto get_key = [](const formats::GridMetadata& metadata) {
      const bool has_nodata = metadata.nodata && !std::isnan(metadata.nodata->to_double());
      return std::tuple(metadata.shape, metadata.dtype, metadata.notation, metadata.masked,
                        has_nodata ? metadata.nodata : std::nullopt, metadata.scale,
                        metadata.offset);
    };
    // A palette may omit the unused entries at its end.
    const auto [own, expected] = std::ranges::mismatch(slice.color_table, first_.color_table);
    if (get_key(slice) != get_key(first_) ||
        (own != slice.color_table.end() && expected != first_.color_table.end()))
      support::fail("{}: differs from {} in shape, type, palette or missing cells", slice.name,
                    first_.name);
    const Slab slab = reader->read_window(window.first_row, window.row_count, window.first_column,
                                          window.column_count, buffer_);
    copy(slab.cells, {cells, slab.cells.dtype, slab.cells.shape});
    if (mask != nullptr) copy(slab.mask, {mask, slab.mask.dtype, slab.mask.shape});
  }

  std::vector<std::string> paths_;
  formats::ReadOptions slice_options_;
  formats::GridMetadata first_;
  formats::SlabBuffer buffer_;
};

}  // namespace

std::unique_ptr<formats::GridReader> read_slice_directory(const std::string& directory,
                                                          const formats::ReadOptions& options) {
  return std::make_unique<SliceDirectoryReader>(directory, options);
}

}  // namespace gridreach::cli::api
