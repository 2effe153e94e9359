#include "modules/image/cairo_canvas.hpp"

#include <pango/pangocairo.h>

#include <bit>
#include <numbers>
#include <string>

#include "modules/image/codec.hpp"
#include "support/text.hpp"

namespace gridreach::cli::image {
namespace {

template <auto Release>
struct Releaser {
  void operator()(auto* object) const { Release(object); }
};

using Surface = std::unique_ptr<cairo_surface_t, Releaser<cairo_surface_destroy>>;
using Layout = std::unique_ptr<PangoLayout, Releaser<g_object_unref>>;

Surface make_surface(cairo_format_t format, std::int64_t width, std::int64_t height) {
  Surface surface(
      cairo_image_surface_create(format, static_cast<int>(width), static_cast<int>(height)));
  if (const cairo_status_t status = cairo_surface_status(surface.get())) {
    support::fail("cannot draw a picture of {} x {} pixels: {}", width, height,
                  cairo_status_to_string(status));
  }
  return surface;
}

/// Cairo keeps a pixel as one word, 0xAARRGGBB, with its colors multiplied by alpha.
Surface surface_of(const ImageView& image) {
  Surface surface = make_surface(CAIRO_FORMAT_ARGB32, image.shape[1], image.shape[0]);
  auto* word = reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(surface.get()));
  for (std::int64_t row = 0; row < image.shape[0]; ++row) {
    for (std::int64_t column = 0; column < image.shape[1]; ++column) {
      const unsigned alpha = image.shape[2] == 4 ? image(row, column, 3) : 255;
      const auto level = [&](int channel) {
        return (image(row, column, channel) * alpha + 127) / 255;
      };
      *word++ = alpha << 24U | level(0) << 16U | level(1) << 8U | level(2);
    }
  }
  cairo_surface_mark_dirty(surface.get());
  return surface;
}

class CairoCanvas final : public api::Canvas {
 public:
  CairoCanvas(int width, int height)
      : surface_(make_surface(CAIRO_FORMAT_RGB24, width, height)),
        context_(cairo_create(surface_.get())),
        cairo_(context_.get()) {
    cairo_set_line_cap(cairo_, CAIRO_LINE_CAP_ROUND);
    cairo_set_line_join(cairo_, CAIRO_LINE_JOIN_ROUND);
    // Subpixel text would put colored fringes in the file.
    cairo_font_options_t* options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(cairo_, options);
    cairo_font_options_destroy(options);
  }

  void image(const ImageView& pixels, const api::Box& box) override {
    const Grid smaller = downscale(pixels, box.width, box.height);
    const ImageView source = smaller.view() ? image_of(smaller) : pixels;
    const Surface surface = surface_of(source);
    cairo_save(cairo_);
    cairo_rectangle(cairo_, box.x, box.y, box.width, box.height);
    cairo_translate(cairo_, box.x, box.y);
    cairo_scale(cairo_, box.width / static_cast<double>(source.shape[1]),
                box.height / static_cast<double>(source.shape[0]));
    cairo_set_source_surface(cairo_, surface.get(), 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo_), CAIRO_FILTER_NEAREST);
    cairo_pattern_set_extend(cairo_get_source(cairo_), CAIRO_EXTEND_PAD);
    cairo_fill(cairo_);
    cairo_restore(cairo_);
  }

  void line(std::span<const api::CanvasPoint> points, const api::Pen& pen) override {
    trace(points);
    stroke(pen);
  }

  void polygon(std::span<const api::CanvasPoint> corners, const api::Paint& paint) override {
    trace(corners);
    fill(paint);
  }

  void rectangle(const api::Box& box, const api::Paint& paint) override {
    cairo_rectangle(cairo_, box.x, box.y, box.width, box.height);
    fill(paint);
  }

  void frame(const api::Box& box, const api::Pen& pen) override {
    cairo_rectangle(cairo_, box.x, box.y, box.width, box.height);
    stroke(pen);
  }

  void disc(api::CanvasPoint center, double radius, const api::Paint& paint) override {
    cairo_arc(cairo_, center.x, center.y, radius, 0, 2 * std::numbers::pi);
    fill(paint);
  }

  void ring(api::CanvasPoint center, double radius, const api::Pen& pen) override {
    cairo_arc(cairo_, center.x, center.y, radius, 0, 2 * std::numbers::pi);
    stroke(pen);
  }

  void text(api::CanvasPoint at, std::string_view words, const api::TextStyle& style) override {
    const Layout layout = lay_out(words, style);
    int width = 0;
    int height = 0;
    pango_layout_get_pixel_size(layout.get(), &width, &height);
    const api::CanvasPoint corner{at.x - width * static_cast<int>(style.align) / 2.0,
                                  at.y - height / 2.0};
    if (style.halo > 0) {
      cairo_move_to(cairo_, corner.x, corner.y);
      pango_cairo_layout_path(cairo_, layout.get());
      stroke({.paint = api::white_paint, .width = 2 * style.halo});
    }
    cairo_move_to(cairo_, corner.x, corner.y);
    use(style.paint);
    pango_cairo_show_layout(cairo_, layout.get());
    cairo_new_path(cairo_);
  }

  double text_width(std::string_view words, const api::TextStyle& style) override {
    int width = 0;
    pango_layout_get_pixel_size(lay_out(words, style).get(), &width, nullptr);
    return width;
  }

  ImageView pixels() override {
    if (const cairo_status_t status = cairo_status(cairo_)) {
      support::fail("cannot draw the picture: {}", cairo_status_to_string(status));
    }
    cairo_surface_t* surface = surface_.get();
    cairo_surface_flush(surface);
    constexpr bool red_last = std::endian::native == std::endian::little;
    return {cairo_image_surface_get_data(surface) + (red_last ? 2 : 1),
            {cairo_image_surface_get_height(surface), cairo_image_surface_get_width(surface), 3},
            {cairo_image_surface_get_stride(surface), 4, red_last ? -1 : 1}};
  }

 private:
  void trace(std::span<const api::CanvasPoint> points) {
    for (const api::CanvasPoint& point : points) cairo_line_to(cairo_, point.x, point.y);
  }

  void use(const api::Paint& paint) {
    cairo_set_source_rgba(cairo_, paint.color.r / 255.0, paint.color.g / 255.0,
                          paint.color.b / 255.0, paint.opacity);
  }

  void fill(const api::Paint& paint) {
    use(paint);
    cairo_fill(cairo_);
  }

  void stroke(const api::Pen& pen) {
    use(pen.paint);
    cairo_set_line_width(cairo_, pen.width);
    cairo_set_dash(cairo_, &pen.dash, pen.dash > 0 ? 1 : 0, 0);
    cairo_stroke(cairo_);
  }

  Layout lay_out(std::string_view words, const api::TextStyle& style) {
    Layout layout(pango_cairo_create_layout(cairo_));
    PangoFontDescription* font =
        pango_font_description_from_string(style.bold ? "sans-serif bold" : "sans-serif");
    pango_font_description_set_absolute_size(font, style.size * PANGO_SCALE);
    pango_layout_set_font_description(layout.get(), font);
    pango_font_description_free(font);
    if (style.max_width > 0) {
      pango_layout_set_width(layout.get(), pango_units_from_double(style.max_width));
      pango_layout_set_ellipsize(layout.get(), PANGO_ELLIPSIZE_MIDDLE);
      // Otherwise right-to-left text would move to the far end of that width.
      pango_layout_set_auto_dir(layout.get(), FALSE);
    }
    pango_layout_set_text(layout.get(), support::escape_control_codes(words).c_str(), -1);
    return layout;
  }

  Surface surface_;
  std::unique_ptr<cairo_t, Releaser<cairo_destroy>> context_;
  cairo_t* cairo_;
};

}  // namespace

std::unique_ptr<api::Canvas> make_canvas(int width, int height, Rgb background) {
  auto canvas = std::make_unique<CairoCanvas>(width, height);
  canvas->rectangle({0, 0, static_cast<double>(width), static_cast<double>(height)}, {background});
  return canvas;
}

}  // namespace gridreach::cli::image
