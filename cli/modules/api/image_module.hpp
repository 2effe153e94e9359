#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gridreach/vision.hpp"
#include "modules/api/canvas.hpp"
#include "support/input_file.hpp"
#include "support/module.hpp"
#include "support/output_file.hpp"

namespace gridreach::cli::api {

struct PageSize {
  std::int64_t rows = 0, columns = 0;
  /// Peak memory of `ImageReader::read`, with its result.
  double decoding_bytes = 0;
};

/// An image file, with its colors and orientation as a viewer shows them.
class ImageReader {
 public:
  virtual ~ImageReader() = default;

  /// Pages of a PDF or TIFF file, or frames of an animation.
  [[nodiscard]] virtual int get_page_count() const = 0;
  /// Pages count from 0. Reading them in ascending order takes linear time.
  virtual PageSize get_page_size(int page) = 0;
  /// (rows, columns, 3 or 4) of 8-bit sRGB. Damage, and content that cannot be drawn, are errors.
  virtual Grid read(int page) = 0;

  /// Encodes an edit of `read(page)` as `ImageModule::encode` does, but with the page's resolution
  /// and RGB profile.
  virtual std::string encode_edit(int page, const ImageView& original, const ImageView& edited,
                                  std::string_view extension) = 0;

  /// Whether it is a TIFF file with one page of one sample, which may be a raster of classes.
  [[nodiscard]] virtual bool is_single_band_tiff() const = 0;

  /// The uncompressed text of an SVG file; empty for other formats.
  [[nodiscard]] virtual std::string_view get_svg_text() const = 0;
  /// The colors that an SVG file declares.
  [[nodiscard]] virtual std::vector<Rgb> list_svg_colors() const = 0;
  /// A reader of the same SVG text with these colors replaced.
  [[nodiscard]] virtual std::unique_ptr<ImageReader> recolor_svg(
      std::span<const Replacement> replacements) const = 0;
};

/// What libvips, and the Cairo and Pango that it brings, do for us.
class ImageModule {
 public:
  virtual ~ImageModule() = default;

  /// Whether it is PNG, JPEG, WebP, GIF, TIFF, SVG or PDF, going by the content.
  virtual bool recognizes(const support::InputFile& file) = 0;
  /// 0 threads uses every core.
  virtual std::unique_ptr<ImageReader> open(const support::InputFile& file, int threads) = 0;

  /// An image of 3 or 4 channels, as a file's bytes in the format of one of `get_image_extensions`.
  /// All but JPEG are lossless and keep alpha.
  virtual std::string encode(const ImageView& image, std::string_view extension) = 0;

  /// The image as PNG in a `data:` URL.
  virtual std::string data_url(const ImageView& image) = 0;

  /// Of at most 32,767 pixels each way.
  virtual std::unique_ptr<Canvas> canvas(int width, int height, Rgb background) = 0;
};

/// Loads the module on first use, which takes tens of milliseconds.
inline ImageModule& get_image_module() {
  static auto& module = support::load_module<ImageModule>("image", "gridreach_image");
  return module;
}

/// For `Outputs::add`.
inline std::vector<std::string> get_image_extensions() {
  return {".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff"};
}

inline void write_image(support::OutputFile& file, const ImageView& image) {
  file.write(get_image_module().encode(image, file.extension()));
}

}  // namespace gridreach::cli::api
