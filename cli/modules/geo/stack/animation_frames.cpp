#include <isa-l/crc.h>

#include <algorithm>
#include <utility>

#include "modules/geo/byte_cursor.hpp"
#include "modules/geo/stack/animation.hpp"
#include "support/text.hpp"

/// The containers, as in the GIF89a, PNG (third edition) and WebP (RFC 9649) specifications.
namespace gridreach::cli::geo {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

std::string encode_little_endian(std::int64_t number, int size) {
  std::string bytes;
  for (int i = 0; i < size; ++i) bytes += static_cast<char>(number >> 8 * i);
  return bytes;
}

std::string encode_big_endian(std::int64_t number) {
  const std::string bytes = encode_little_endian(number, 4);
  return {bytes.rbegin(), bytes.rend()};
}

std::string wrap_gif_frame(const Animation& animation, const AnimationFrame& frame) {
  const std::string size =
      encode_little_endian(frame.width, 2) + encode_little_endian(frame.height, 2);
  return "GIF89a" + size + std::string(animation.shared_parts[0]) + std::string(frame.parts[0]) +
         std::string(",\0\0\0\0"sv) + size + std::string(frame.parts[1]) + ";";
}

Animation parse_gif(ByteCursor cursor) {
  const auto take_palette = [&](std::int64_t flags) {
    return cursor.take((flags & 0x80) != 0 ? 6 << (flags & 7) : 0);
  };
  const auto skip_sub_blocks = [&] {
    while (const std::int64_t size = cursor.take_big_endian(1)) cursor.take(size);
  };
  cursor.take(6);
  Animation animation{.width = cursor.take_little_endian(2),
                      .height = cursor.take_little_endian(2),
                      .wrap_frame = wrap_gif_frame};
  const char* start = cursor.rest.data();
  const std::string_view global_palette = take_palette(cursor.take(3)[0]);
  animation.shared_parts = {{start, cursor.rest.data()}};
  std::vector<std::string_view> palettes;
  std::string_view control;
  for (char introducer = 0; (introducer = cursor.take(1)[0]) != ';';) {
    start = cursor.rest.data() - 1;
    if (introducer == '!') {
      const bool is_control = cursor.take(1) == "\xF9";
      skip_sub_blocks();
      if (is_control) control = {start, cursor.rest.data()};
    } else if (introducer == ',') {
      AnimationFrame frame{cursor.take_little_endian(2), cursor.take_little_endian(2),
                           cursor.take_little_endian(2), cursor.take_little_endian(2)};
      start = cursor.rest.data();
      const std::string_view palette = take_palette(cursor.take_big_endian(1));
      palettes.push_back(palette.empty() ? global_palette : palette);
      cursor.take(1);
      skip_sub_blocks();
      const int method = control.size() > 3 ? control[3] >> 2 & 7 : 0;
      frame.disposal = method == 2   ? Disposal::clear
                       : method == 3 ? Disposal::restore
                                     : Disposal::keep;
      frame.parts = {std::exchange(control, {}), {start, cursor.rest.data()}};
      animation.frames.push_back(std::move(frame));
    }
  }
  const auto is_gray = [](std::string_view palette) {
    for (std::size_t i = 0; i < palette.size(); i += 3)
      if (palette[i] != palette[i + 1] || palette[i] != palette[i + 2]) return false;
    return true;
  };
  // Indices are comparable between frames only under one palette.
  if (std::ranges::adjacent_find(palettes, std::ranges::not_equal_to()) == palettes.end()) {
    animation.kind = PixelKind::palette_index;
  } else if (std::ranges::all_of(palettes, is_gray)) {
    animation.kind = PixelKind::gray;
  }
  return animation;
}

std::int64_t compute_crc(std::string_view bytes) {
  return crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
}

std::string wrap_png_frame(const Animation& animation, const AnimationFrame& frame) {
  std::string image(png_signature);
  const auto add_chunk = [&](const std::string& content) {
    image += encode_big_endian(std::ssize(content) - 4) + content +
             encode_big_endian(compute_crc(content));
  };
  add_chunk("IHDR" + encode_big_endian(frame.width) + encode_big_endian(frame.height) +
            std::string(animation.shared_parts[0]));
  for (std::size_t i = 1; i < animation.shared_parts.size(); ++i)
    add_chunk(std::string(animation.shared_parts[i]));
  for (const std::string_view part : frame.parts) add_chunk("IDAT" + std::string(part));
  add_chunk("IEND");
  return image;
}

Animation parse_png(ByteCursor cursor) {
  Animation animation{.wrap_frame = wrap_png_frame};
  cursor.take(std::ssize(png_signature));
  for (bool is_animated = false;;) {
    const std::int64_t size = cursor.take_big_endian(4);
    if (!is_animated && cursor.rest.starts_with("IDAT")) return {};
    const std::string_view chunk = cursor.take(4 + size);
    const std::int64_t crc = cursor.take_big_endian(4);
    ByteCursor content{chunk, cursor.name};
    const std::string_view type = content.take(4);
    if (type == "IEND") return animation;
    is_animated = is_animated || type == "acTL";
    if (is_animated && crc != compute_crc(chunk))
      support::fail("{}: is damaged: a chunk fails its checksum", cursor.name);
    if (type == "IHDR") {
      animation.width = content.take_big_endian(4);
      animation.height = content.take_big_endian(4);
      animation.shared_parts = {content.take(5)};
      const auto color_type = static_cast<unsigned char>(animation.shared_parts[0][1]);
      animation.kind = color_type == 3         ? PixelKind::palette_index
                       : (color_type & 2) == 0 ? PixelKind::gray
                                               : PixelKind::color;
    } else if (animation.shared_parts.empty()) {
      return {};
    } else if (type == "PLTE" || type == "tRNS") {
      animation.shared_parts.push_back(chunk);
    } else if (type == "fcTL") {
      AnimationFrame& frame = animation.frames.emplace_back();
      content.take(4);
      for (std::int64_t* field : {&frame.width, &frame.height, &frame.left, &frame.top})
        *field = content.take_big_endian(4);
      content.take(4);
      frame.disposal = static_cast<Disposal>(std::min<std::int64_t>(content.take_big_endian(1), 2));
      frame.blends = content.take_big_endian(1) != 0;
    } else if ((type == "IDAT" || type == "fdAT") && !animation.frames.empty()) {
      if (type == "fdAT") content.take(4);
      animation.frames.back().parts.push_back(content.rest);
    }
  }
}

std::string wrap_webp_frame(const Animation& /*animation*/, const AnimationFrame& frame) {
  // The extended header, with its alpha flag, allows an ALPH chunk.
  const std::string content =
      std::string("WEBPVP8X\x0A\0\0\0\x10\0\0\0"sv) + encode_little_endian(frame.width - 1, 3) +
      encode_little_endian(frame.height - 1, 3) + std::string(frame.parts[0]);
  return "RIFF" + encode_little_endian(std::ssize(content), 4) + content;
}

Animation parse_webp(ByteCursor cursor) {
  Animation animation{.wrap_frame = wrap_webp_frame};
  cursor.take(4);
  cursor.rest = cursor.take(cursor.take_little_endian(4));
  cursor.take(4);
  while (cursor.rest.size() > 1) {
    const std::string_view type = cursor.take(4);
    ByteCursor content{cursor.take(cursor.take_little_endian(4)), cursor.name};
    if (content.rest.size() % 2 != 0 && !cursor.rest.empty()) cursor.take(1);
    if (type == "VP8X") {
      content.take(4);
      animation.width = content.take_little_endian(3) + 1;
      animation.height = content.take_little_endian(3) + 1;
    } else if (type == "ANMF") {
      AnimationFrame frame{2 * content.take_little_endian(3), 2 * content.take_little_endian(3),
                           content.take_little_endian(3) + 1, content.take_little_endian(3) + 1};
      const char flags = content.take(4)[3];
      frame.blends = (flags & 2) == 0;
      frame.disposal = (flags & 1) != 0 ? Disposal::clear : Disposal::keep;
      frame.parts = {content.rest};
      animation.frames.push_back(std::move(frame));
    }
  }
  return animation;
}

}  // namespace

Animation parse_animation(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return parse_gif({bytes, name});
  if (bytes.starts_with(png_signature)) return parse_png({bytes, name});
  if (bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP")
    return parse_webp({bytes, name});
  return {};
}

}  // namespace gridreach::cli::geo
