#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "formats/grid/hyperslab_reader.hpp"
#include "formats/notation.hpp"
#include "modules/geo/raster/raster_checks.hpp"
#include "modules/geo/raster/raster_metadata.hpp"

#include "modules/geo/stack/animation.hpp"
#include "support/text.hpp"

namespace gridreach::cli::geo {
namespace {

/// Red, green, blue and alpha. A gray level or a palette index is in all three colors.
using Pixel = std::array<std::uint16_t, 4>;

class AnimationReader : public formats::PlaneReader {
 public:
  AnimationReader(const support::InputFile& file, Animation animation,
                  const formats::ReadOptions& options)
      : file_(file), animation_(std::move(animation)) {
    metadata_ = {.name = file.name(), .decodes = true};
    for (const AnimationFrame& frame : animation_.frames) {
      if (frame.left + frame.width > animation_.width ||
          frame.top + frame.height > animation_.height)
        support::fail("{}: is damaged: a frame lies outside the image", file.name());
    }
    std::vector<formats::FileAxis> axes{formats::make_axis("t", std::ssize(animation_.frames)),
                                        formats::make_axis("y", animation_.height),
                                        formats::make_axis("x", animation_.width)};
    const bool is_color = animation_.kind == PixelKind::color;
    if (is_color && formats::addresses_samples(options, axes)) channel_count_ = 3;
    if (channel_count_ > 1) axes.insert(axes.begin() + 1, formats::make_axis("c", channel_count_));
    mapping_ = formats::map_axes(std::move(axes), options, file.name());
    mapping_.describe_axes(metadata_);

    const bool has_transparency = describe_first_frame();
    const AnimationFrame& first = animation_.frames[0];
    metadata_.masked =
        has_transparency || first.width != animation_.width || first.height != animation_.height ||
        first.disposal == Disposal::restore ||
        std::ranges::contains(animation_.frames, Disposal::clear, &AnimationFrame::disposal);
    opaque_ = metadata_.dtype == DType::uint16 ? UINT16_MAX : UINT8_MAX;
    if (is_color && channel_count_ == 1) describe_packed_color(metadata_.masked ? 4 : 3, metadata_);
    // The canvas, its saved copy, a frame, and the decoder's copy of it.
    const double canvas_bytes =
        sizeof(Pixel) * static_cast<double>(animation_.width * animation_.height);
    metadata_.reader_bytes = static_cast<std::int64_t>(std::min(4 * canvas_bytes, 0x1p60));
  }

 private:
  /// A frame, open in GDAL as a still image.
  struct StillImage {
    StillImage(const Animation& animation, const AnimationFrame& frame, const std::string& name)
        : bytes(animation.wrap_frame(animation, frame)) {
      file.borrow(bytes);
      dataset = open_raster_dataset(file.path(), name);
    }
    std::string bytes;
    MemoryFile file{""};
    Dataset dataset;
  };

  /// Returns whether it can have transparent pixels.
  bool describe_first_frame() {
    const StillImage image(animation_, animation_.frames[0], metadata_.name);
    GDALRasterBandH band = GDALGetRasterBand(image.dataset.get(), 1);
    formats::GridMetadata first{.dtype = get_band_dtype(band, metadata_.name)};
    describe_band(band, first);
    metadata_.dtype = first.dtype;
    if (animation_.kind == PixelKind::palette_index) metadata_.color_table = first.color_table;
    return GDALGetMaskFlags(band) != GMF_ALL_VALID ||
           std::ranges::any_of(first.color_table, [](const auto& color) { return color[3] == 0; });
  }

  [[nodiscard]] std::vector<Pixel> decode_frame(const AnimationFrame& frame) const {
    const StillImage image(animation_, frame, metadata_.name);
    GDALDatasetH dataset = image.dataset.get();
    const ErrorTrap trap(metadata_.name + ": is damaged or truncated");
    const int band_count = GDALGetRasterCount(dataset);
    const auto width = static_cast<int>(frame.width), height = static_cast<int>(frame.height);
    trap.check(GDALGetRasterXSize(dataset) == width && GDALGetRasterYSize(dataset) == height);
    std::vector<Pixel> pixels(static_cast<std::size_t>(frame.width * frame.height));
    trap.check_intact(GDALDatasetRasterIOEx(dataset, GF_Read, 0, 0, width, height, pixels.data(),
                                            width, height, GDT_UInt16, std::min(band_count, 4),
                                            nullptr, sizeof(Pixel),
                                            frame.width * std::int64_t{sizeof(Pixel)},
                                            sizeof(std::uint16_t), nullptr) == CE_None);
    formats::GridMetadata first;
    describe_band(GDALGetRasterBand(dataset, 1), first);
    std::array<int, 3> transparent{-1, -1, -1};
    for (int i = 0; i < 3 && first.nodata; ++i) {
      const auto nodata =
          get_nodata(GDALGetRasterBand(dataset, band_count < 3 ? 1 : i + 1), DType::uint16);
      transparent.at(i) = nodata.value_or(-1).as<int>().value_or(-1);
    }
    for (Pixel& pixel : pixels) {
      const std::uint16_t value = pixel[0];
      if (band_count < 3) pixel = {value, value, value, pixel[1]};
      if (band_count % 2 != 0)
        pixel[3] = std::equal(transparent.begin(), transparent.end(), pixel.begin()) ? 0 : opaque_;
      if (value >= first.color_table.size()) continue;
      const auto [red, green, blue, alpha] = first.color_table[value];
      if (animation_.kind != PixelKind::palette_index) pixel = {red, green, blue, pixel[3]};
      if (alpha == 0) pixel[3] = 0;
    }
    return pixels;
  }

  /// Porter and Duff's "over", for colors that are not premultiplied.
  [[nodiscard]] Pixel blend_pixel(const Pixel& top, const Pixel& bottom) const {
    if (top[3] == 0) return bottom;
    if (top[3] == opaque_) return top;
    const double bottom_weight = bottom[3] * (1 - 1.0 * top[3] / opaque_);
    const double alpha = top[3] + bottom_weight;
    Pixel result{0, 0, 0, static_cast<std::uint16_t>(std::lround(alpha))};
    for (std::size_t i = 0; i < 3; ++i) {
      result[i] = static_cast<std::uint16_t>(
          std::lround((1.0 * top[i] * top[3] + bottom[i] * bottom_weight) / alpha));
    }
    return result;
  }

  void draw_next_frame() {
    const auto get_row = [&](const AnimationFrame& frame, std::int64_t row) {
      return canvas_.data() + (frame.top + row) * animation_.width + frame.left;
    };
    if (drawn_count_ == 0) {
      canvas_.assign(static_cast<std::size_t>(animation_.width * animation_.height), {});
    } else {
      const AnimationFrame& previous = animation_.frames[drawn_count_ - 1];
      if (previous.disposal == Disposal::restore) canvas_.swap(saved_canvas_);
      for (std::int64_t row = 0; previous.disposal == Disposal::clear && row < previous.height;
           ++row)
        std::fill_n(get_row(previous, row), previous.width, Pixel{});
    }
    const AnimationFrame& frame = animation_.frames[drawn_count_++];
    if (frame.disposal == Disposal::restore) saved_canvas_ = canvas_;
    const std::vector<Pixel> pixels = decode_frame(frame);
    const Pixel* source = pixels.data();
    for (std::int64_t row = 0; row < frame.height; ++row) {
      for (Pixel& target : std::span(get_row(frame, row), static_cast<std::size_t>(frame.width))) {
        target = frame.blends ? blend_pixel(*source, target) : *source;
        ++source;
      }
    }
  }

  void read_plane(std::int64_t plane, const formats::PlaneWindow& window, char* cells,
                  std::uint8_t* mask) override {
    const auto frame = static_cast<std::size_t>(plane / channel_count_);
    if (drawn_count_ > frame + 1) drawn_count_ = 0;
    while (drawn_count_ <= frame) draw_next_frame();
    const int packed_count = formats::channel_count(metadata_.notation);
    const int channel_bits = opaque_ == UINT8_MAX ? 8 : 16;
    const auto cell_bytes = static_cast<std::size_t>(size_of(metadata_.dtype));
    for (std::int64_t row = window.first_row; row < window.first_row + window.row_count; ++row) {
      for (const Pixel& pixel : std::span(canvas_).subspan(
               row * animation_.width + window.first_column, window.column_count)) {
        std::uint64_t cell = pixel.at(plane % channel_count_);
        for (int i = 1; i < packed_count; ++i) cell = cell << channel_bits | pixel.at(i);
        std::memcpy(cells, &cell, cell_bytes);
        cells += cell_bytes;
        if (mask != nullptr) *mask++ = pixel[3] == 0 ? 1 : 0;
      }
    }
  }

  void release() override { file_.release(file_.bytes()); }

  support::InputFile file_;
  Animation animation_;
  /// 3 if red, green and blue are an axis.
  std::int64_t channel_count_ = 1;
  std::uint16_t opaque_ = UINT8_MAX;
  std::vector<Pixel> canvas_, saved_canvas_;
  std::size_t drawn_count_ = 0;
};

}  // namespace

std::unique_ptr<formats::GridReader> read_animation(const support::InputFile& file,
                                                    const formats::ReadOptions& options) {
  Animation animation = parse_animation(file.bytes(), file.name());
  file.release(file.bytes());
  if (animation.frames.size() < 2) return nullptr;
  formats::ReadOptions frame_options = options;
  if (options.layer) {
    const std::size_t frame = formats::choose_layer(
        std::vector<std::string>(animation.frames.size()), options, file.name());
    frame_options.selections.push_back({"t", static_cast<std::int64_t>(frame)});
  }
  return std::make_unique<AnimationReader>(file, std::move(animation), frame_options);
}

}  // namespace gridreach::cli::geo
