#include "modules/image/codec.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <optional>
#include <utility>
#include <vips/vips8>

#include "modules/image/svg.hpp"
#include "modules/image/tiff_pages.hpp"
#include "support/text.hpp"

namespace gridreach::cli::image {
namespace {

using vips::VImage;

/// Decoders report some damage only in GLib's log, from any thread, and then carry on.
class DamageLog {
 public:
  static void listen(const char* domain, GLogLevelFlags /*level*/, const char* message,
                     void* /*data*/) {
    const std::string_view text = message;
    const bool is_damage =
        g_strcmp0(domain, "Poppler") == 0
            ? text.starts_with("Syntax error")
            : std::ranges::any_of(std::array{"Corrupt", "Premature", "Not enough data"},
                                  [&](const char* sign) { return text.contains(sign); });
    const std::scoped_lock lock(mutex);
    if (is_damage && first.empty()) first = text;
  }

  static std::string take() {
    const std::scoped_lock lock(mutex);
    return std::exchange(first, {});
  }

 private:
  static inline std::mutex mutex;
  static inline std::string first;
};

/// The first line of libvips's message, which is the nearest to the cause.
std::string take_error() {
  std::string cause(
      support::trim_whitespace(support::split_text(vips_error_buffer(), '\n').front()));
  vips_error_clear();
  return cause;
}

VImage wrap(const ImageView& dense) {
  // libvips has one call for memory that it reads and memory that it writes.
  return VImage::new_from_memory(const_cast<std::uint8_t*>(dense.data),
                                 static_cast<std::size_t>(cell_count(dense.shape)),
                                 static_cast<int>(dense.shape[1]), static_cast<int>(dense.shape[0]),
                                 static_cast<int>(dense.shape[2]), VIPS_FORMAT_UCHAR);
}

/// `dense_copy` holds a copy if the image is not dense.
VImage to_vips(ImageView image, Grid& dense_copy) {
  if (image.strides != row_major(image.shape)) {
    dense_copy = Grid(DType::uint8, image.shape);
    copy(image, dense_copy.span());
    image = image_of(dense_copy);
  }
  return wrap(image).copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
}

Grid to_grid(const VImage& image) {
  Grid grid(DType::uint8, {image.height(), image.width(), image.bands()});
  image.write(wrap(image_of(grid)));
  return grid;
}

VImage to_srgb(VImage image) {
  const bool cmyk = image.interpretation() == VIPS_INTERPRETATION_CMYK;
  if (cmyk || image.get_typeof(VIPS_META_ICC_NAME) != 0) {
    // The transform would treat alpha as one more band of its own depth.
    const bool deep_alpha = image.has_alpha() && image.format() == VIPS_FORMAT_USHORT;
    const char* fallback = cmyk ? "cmyk" : image.bands() < 3 ? "sgrey" : "srgb";
    image = image.icc_transform("srgb", VImage::option()
                                            ->set("embedded", true)
                                            ->set("input_profile", fallback)
                                            ->set("depth", deep_alpha ? 16 : 8));
  }
  return image.colourspace(VIPS_INTERPRETATION_sRGB);
}

enum class Codec : std::uint8_t { png, jpeg, webp, gif, tiff, pdf, svg };

struct Format {
  Codec codec;
  const char* loader;
  const char* name;
};

// Named one by one, since libvips would hand any other file to ImageMagick.
constexpr std::array<Format, 7> formats{{{Codec::png, "pngload_buffer", "PNG"},
                                         {Codec::jpeg, "jpegload_buffer", "JPEG"},
                                         {Codec::webp, "webpload_buffer", "WebP"},
                                         {Codec::gif, "gifload_buffer", "GIF"},
                                         {Codec::tiff, "tiffload_buffer", "TIFF"},
                                         {Codec::pdf, "pdfload_buffer", "PDF"},
                                         {Codec::svg, "svgload_buffer", "SVG"}}};

const Format* detect_format(std::string_view bytes) {
  const auto* format = std::ranges::find_if(formats, [&](const Format& candidate) {
    return !bytes.empty() &&
           vips_foreign_is_a_buffer(candidate.loader, bytes.data(), bytes.size()) != 0;
  });
  return format == formats.end() ? nullptr : format;
}

/// Whether a PNG file has animation frames besides its default image, which libvips would skip.
bool has_extra_png_frames(std::string_view bytes) {
  constexpr std::size_t signature_size = 8;
  constexpr std::size_t chunk_overhead = 12;
  for (std::size_t offset = signature_size; offset + chunk_overhead <= bytes.size();) {
    if (bytes.substr(offset + 4, 4) == "fdAT") return true;
    std::size_t length = 0;
    for (const char byte : bytes.substr(offset, 4))
      length = length << 8U | static_cast<unsigned char>(byte);
    offset += length + chunk_overhead;
  }
  return false;
}

std::string save_to_bytes(const VImage& image, std::string_view extension, bool keep_metadata) {
  std::string format(extension);
  if (format == ".jpg" || format == ".jpeg") format += "[Q=95,subsample_mode=off,background=255]";
  if (format == ".webp") format += "[lossless]";
  if (format == ".tif" || format == ".tiff") format += "[compression=deflate]";
  try {
    vips_error_clear();
    void* bytes = nullptr;
    std::size_t size = 0;
    image.write_to_buffer(format.c_str(), &bytes, &size,
                          VImage::option()->set("strip", !keep_metadata));
    const std::unique_ptr<void, decltype(&g_free)> owner(bytes, g_free);
    return {static_cast<const char*>(bytes), size};
  } catch (const vips::VError&) {
    support::fail("cannot write {} x {} pixels as {}: {}", image.width(), image.height(), extension,
                  take_error());
  }
}

/// Applies the EXIF orientation. That needs random access, which the decoders do not give.
VImage make_upright(const VImage& image) {
  return vips_image_get_orientation(image.get_image()) == 1 ? image : image.copy_memory().autorot();
}

class VipsReader final : public api::ImageReader {
 public:
  /// `owner` keeps `bytes` alive.
  VipsReader(std::string name, std::string_view bytes, std::shared_ptr<const void> owner)
      : name_(std::move(name)),
        bytes_(bytes),
        owner_(std::move(owner)),
        format_(detect_format(bytes)) {
    if (bytes.empty()) support::fail("{}: the file is empty", name_);
    if (format_ == nullptr)
      support::fail("{}: not a PNG, JPEG, WebP, GIF, TIFF, SVG or PDF file", name_);
    // Poppler silently rebuilds what it can of a truncated PDF.
    if (is(Codec::pdf) &&
        !bytes.substr(bytes.size() - std::min(bytes.size(), 1024UZ)).contains("%%EOF")) {
      fail_damaged("it has no end-of-file marker");
    }
    if (is(Codec::png) && has_extra_png_frames(bytes)) {
      support::fail(
          "{}: is an animated PNG, whose later frames cannot be read; save it as GIF or WebP",
          name_);
    }
    try {
      if (is(Codec::tiff)) page_count_ = static_cast<int>(tiff_.emplace(bytes).get_pages().size());
      if (is(Codec::svg)) audit();
    } catch (const std::out_of_range& error) {
      fail_damaged(error.what());
    } catch (const std::invalid_argument& error) {
      support::fail("{}: this SVG file {}", name_, error.what());
    }
    if (is(Codec::pdf) || is_animation()) {
      const VImage first = run_guarded([&] { return load(bytes_, VImage::option()); });
      page_count_ = vips_image_get_n_pages(first.get_image());
      frame_height_ = first.height();
    }
  }

  static std::unique_ptr<VipsReader> open_bytes(std::string name, std::string bytes) {
    const auto owner = std::make_shared<const std::string>(std::move(bytes));
    return std::make_unique<VipsReader>(std::move(name), *owner, owner);
  }

  [[nodiscard]] int get_page_count() const override { return page_count_; }

  api::PageSize get_page_size(int page) override {
    const VImage image = run_guarded([&] { return open_page(page); });
    const double pixel_bytes = static_cast<double>(VIPS_IMAGE_SIZEOF_PEL(image.get_image()));
    // Baseline JPEG and plain PNG stream. Other decoders hold the page, some more than once: as
    // coefficients, as one strip or as a canvas.
    const auto has_flag = [&](const char* flag) {
      return image.get_typeof(flag) != 0 && image.get_int(flag) != 0;
    };
    const bool streams = (is(Codec::png) || is(Codec::jpeg)) && !has_flag("interlaced") &&
                         !has_flag("jpeg-multiscan");
    const double copies =
        (streams ? 0 : 3) + (vips_image_get_orientation(image.get_image()) == 1 ? 0 : 1);
    const double line_cache_bytes = 512.0 * vips_concurrency_get() * pixel_bytes * image.width();
    const double page_bytes =
        static_cast<double>(image.width()) * image.height() * (4 + copies * pixel_bytes);
    const double parser_bytes = static_cast<double>(bytes_.size()) * (is(Codec::svg) ? 40 : 2);
    return {image.height(), image.width(),
            page_bytes + std::min(line_cache_bytes, page_bytes) + parser_bytes + embedded_bytes_};
  }

  Grid read(int page) override {
    for (const auto& embedded : std::exchange(embedded_, {})) embedded->read(0);
    if (tiff_ && tiff_->get_pages()[page].has_unknown_sample) {
      support::fail("{}: has {} channels, not all of them color or alpha; draw it first", name_,
                    tiff_->get_pages()[page].sample_count);
    }
    return run_guarded([&] {
      VImage image = open_page(page);
      opened_ = VImage();
      const bool is_float_rgb = image.interpretation() == VIPS_INTERPRETATION_scRGB;
      if (is_float_rgb) image = image.copy_memory();
      if (is_float_rgb
              ? image.max() > 1.001
              : image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT &&
                    image.interpretation() != VIPS_INTERPRETATION_LABS) {
        support::fail(
            "{}: holds measurements, not colors of 8 or 16 bits or from 0 to 1; draw it first",
            name_);
      }
      return to_grid(to_srgb(make_upright(image)));
    });
  }

  std::string encode_edit(int page, const ImageView& original, const ImageView& edited,
                          std::string_view extension) override {
    Grid edited_copy;
    Grid original_copy;
    return run_guarded([&] {
      const VImage source = is_animation() ? load(bytes_, VImage::option()) : open_page(page);
      VImage result = to_vips(edited, edited_copy);
      std::size_t size = 0;
      const bool has_profile = source.get_typeof(VIPS_META_ICC_NAME) != 0 &&
                               source.bands() == result.bands() &&
                               source.interpretation() != VIPS_INTERPRETATION_CMYK;
      const void* profile = has_profile ? source.get_blob(VIPS_META_ICC_NAME, &size) : nullptr;
      if (has_profile) {
        // icc_export takes its profile from the image.
        VImage connection =
            result
                .icc_import(
                    VImage::option()->set("input_profile", "srgb")->set("pcs", VIPS_PCS_XYZ))
                .copy();
        vips_image_set_blob_copy(connection.get_image(), VIPS_META_ICC_NAME, profile, size);
        const VImage converted = connection.icc_export(VImage::option()->set("pcs", VIPS_PCS_XYZ));
        // Unedited pixels keep their values, which may lie outside sRGB.
        result = source.format() != VIPS_FORMAT_UCHAR || page_count_ > 1
                     ? converted
                     : (result == to_vips(original, original_copy))
                           .bandand()
                           .ifthenelse(make_upright(source.copy_memory()), converted);
      }
      result =
          result.copy(VImage::option()->set("xres", source.xres())->set("yres", source.yres()));
      if (has_profile)
        vips_image_set_blob_copy(result.get_image(), VIPS_META_ICC_NAME, profile, size);
      if (source.get_typeof(VIPS_META_RESOLUTION_UNIT) != 0) {
        result.set(VIPS_META_RESOLUTION_UNIT, source.get_string(VIPS_META_RESOLUTION_UNIT));
      }
      return save_to_bytes(result, extension, true);
    });
  }

  [[nodiscard]] bool is_single_band_tiff() const override {
    return tiff_ && page_count_ == 1 && tiff_->get_pages()[0].sample_count == 1;
  }

  [[nodiscard]] std::string_view get_svg_text() const override {
    return is(Codec::svg) ? bytes_ : "";
  }
  [[nodiscard]] std::vector<Rgb> list_svg_colors() const override { return svg_colors_; }
  [[nodiscard]] std::unique_ptr<ImageReader> recolor_svg(
      std::span<const Replacement> replacements) const override {
    return open_bytes(name_, replace_svg_colors(bytes_, replacements));
  }

 private:
  [[nodiscard]] bool is(Codec codec) const { return format_->codec == codec; }
  [[nodiscard]] bool is_animation() const { return is(Codec::gif) || is(Codec::webp); }

  [[noreturn]] void fail_damaged(std::string_view cause) const {
    support::fail("{}: this {} file is cut short or damaged ({})", name_, format_->name, cause);
  }

  /// Turns libvips's errors and logged damage into an error that names the file.
  template <class Work>
  auto run_guarded(const Work& work) -> decltype(work()) {
    try {
      DamageLog::take();
      vips_error_clear();
      auto result = work();
      if (const std::string damage = DamageLog::take(); !damage.empty()) fail_damaged(damage);
      return result;
    } catch (const vips::VError&) {
      fail_damaged(take_error());
    }
  }

  void audit() {
    if (bytes_.starts_with("\x1F\x8B")) {
      const auto text = std::make_shared<const std::string>(decompress_gzip(bytes_));
      bytes_ = *text;
      owner_ = text;
    }
    svg_colors_ = audit_svg(bytes_, [&](std::string bytes) {
      embedded_.push_back(open_bytes(name_ + ", embedded image", std::move(bytes)));
      embedded_bytes_ += 3 * embedded_.back()->get_page_size(0).decoding_bytes;
    });
  }

  [[nodiscard]] VImage load(std::string_view bytes, vips::VOption* options) const {
    VipsBlob* blob = vips_blob_new(nullptr, bytes.data(), bytes.size());
    VImage image;
    options->set("buffer", blob)
        ->set("out", &image)
        ->set("access", VIPS_ACCESS_SEQUENTIAL)
        ->set("fail_on", VIPS_FAIL_ON_WARNING);
    vips_area_unref(&blob->area);
    VImage::call(format_->loader, options);
    return image;
  }

  /// Drawings get 144 pixels to the inch, but from 1,000 to 6,000 on their longer side.
  [[nodiscard]] VImage load_drawing(int page) const {
    const auto make_options = [&] {
      return is(Codec::pdf) ? VImage::option()->set("page", page) : VImage::option();
    };
    const VImage image = load(bytes_, make_options());
    const double side = std::max(image.width(), image.height());
    return load(bytes_, make_options()->set("scale", std::clamp(2 * side, 1000.0, 6000.0) / side));
  }

  /// A frame depends on those before it, so one decoder stays open across consecutive frames.
  VImage load_frame(int page) {
    if (frames_.is_null() || page != last_frame_ + 1 ||
        (page - first_frame_) * frame_height_ >= frames_.height()) {
      const int count = std::min(page_count_ - page, (VIPS_MAX_COORD - 1) / frame_height_);
      frames_ = load(bytes_, VImage::option()->set("page", page)->set("n", count));
      first_frame_ = page;
    }
    last_frame_ = page;
    return frames_.crop(0, (page - first_frame_) * frame_height_, frames_.width(), frame_height_);
  }

  /// Reads only the header.
  VImage open_page(int page) {
    if (!opened_.is_null() && page == opened_page_) return opened_;
    opened_ = VImage();
    opened_page_ = page;
    return opened_ = is(Codec::pdf) || is(Codec::svg) ? load_drawing(page)
                     : is_animation() && page_count_ > 1
                         ? load_frame(page)
                         : load(tiff_ ? tiff_->isolate_page(page) : bytes_, VImage::option());
  }

  std::string name_;
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
  const Format* format_;
  int page_count_ = 1;
  std::optional<TiffPages> tiff_;

  std::vector<Rgb> svg_colors_;
  /// The images in an SVG file. librsvg ignores their damage, so `read` decodes them first.
  std::vector<std::unique_ptr<VipsReader>> embedded_;
  double embedded_bytes_ = 0;

  VImage opened_;
  int opened_page_ = 0;
  /// The frames from `first_frame_` on, stacked vertically.
  VImage frames_;
  int first_frame_ = 0, last_frame_ = 0, frame_height_ = 0;
};

}  // namespace

void start_vips() {
  g_log_set_default_handler(DamageLog::listen, nullptr);
  if (VIPS_INIT("gridreach") != 0) support::fail("cannot start libvips: {}", take_error());
  // A cached operation would outlive the bytes that it borrows.
  vips_cache_set_max(0);
}

bool is_supported_image(const support::InputFile& file) {
  return detect_format(file.bytes()) != nullptr;
}

std::unique_ptr<api::ImageReader> open_image(const support::InputFile& file, int threads) {
  if (threads > 0) vips_concurrency_set(threads);
  return std::make_unique<VipsReader>(file.name(), file.bytes(),
                                      std::make_shared<support::InputFile>(file));
}

std::string encode_image(const ImageView& image, std::string_view extension) {
  Grid dense_copy;
  return save_to_bytes(to_vips(image, dense_copy), extension, false);
}

Grid downscale(const ImageView& image, double width, double height) {
  const double across = std::min(1.0, std::ceil(width) / static_cast<double>(image.shape[1]));
  const double down = std::min(1.0, std::ceil(height) / static_cast<double>(image.shape[0]));
  if (across == 1 && down == 1) return {};
  Grid dense_copy;
  VImage source = to_vips(image, dense_copy);
  const bool has_alpha = source.has_alpha();
  if (has_alpha) source = source.premultiply();
  source = source.resize(across,
                         VImage::option()->set("vscale", down)->set("kernel", VIPS_KERNEL_LINEAR));
  return to_grid(has_alpha ? source.unpremultiply().rint().cast(VIPS_FORMAT_UCHAR) : source);
}

}  // namespace gridreach::cli::image
