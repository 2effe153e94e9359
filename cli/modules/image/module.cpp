#include <glib.h>

#include "modules/image/cairo_canvas.hpp"
#include "modules/image/codec.hpp"

namespace gridreach::cli::image {
namespace {

class VipsImageModule final : public api::ImageModule {
 public:
  VipsImageModule() { start_vips(); }

  bool recognizes(const support::InputFile& file) override { return is_supported_image(file); }
  std::unique_ptr<api::ImageReader> open(const support::InputFile& file, int threads) override {
    return open_image(file, threads);
  }
  std::string encode(const ImageView& image, std::string_view extension) override {
    return encode_image(image, extension);
  }
  std::string data_url(const ImageView& image) override {
    const std::string png = encode_image(image, ".png");
    const std::unique_ptr<char, decltype(&g_free)> text(
        g_base64_encode(reinterpret_cast<const guchar*>(png.data()), png.size()), g_free);
    return std::string("data:image/png;base64,") + text.get();
  }
  std::unique_ptr<api::Canvas> canvas(int width, int height, Rgb background) override {
    return make_canvas(width, height, background);
  }
};

}  // namespace

GRIDREACH_MODULE_ENTRY api::ImageModule* gridreach_image() {
  static VipsImageModule module;
  return &module;
}

}  // namespace gridreach::cli::image
