#include "modules/image/svg.hpp"

#include <gio/gio.h>
#include <libxml/parser.h>

#include <algorithm>
#include <array>
#include <format>
#include <memory>
#include <set>
#include <stdexcept>

#include "support/text.hpp"

namespace gridreach::cli::image {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t max_text_bytes = 1 << 28;

template <class T, auto Free>
using Owner = std::unique_ptr<T, decltype([](T* pointer) { Free(pointer); })>;

class Pattern {
 public:
  explicit Pattern(const char* pattern)
      : regex_(g_regex_new(pattern,
                           GRegexCompileFlags(G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOTALL), {},
                           nullptr)) {}

  /// Calls `visit` with the first group of each match, as a view of `text`.
  void for_each_match(std::string_view text,
                      const std::function<void(std::string_view)>& visit) const {
    GMatchInfo* info = nullptr;
    g_regex_match_full(regex_.get(), text.data(), std::ssize(text), 0, {}, &info, nullptr);
    for (const Owner<GMatchInfo, g_match_info_free> owner(info); g_match_info_matches(info) != 0;
         g_match_info_next(info, nullptr)) {
      int start = -1;
      int end = -1;
      g_match_info_fetch_pos(info, 1, &start, &end);
      if (start >= 0) visit(text.substr(start, end - start));
    }
  }

 private:
  Owner<GRegex, g_regex_unref> regex_;
};

/// Calls `visit` with the value of each color attribute or declaration in markup or CSS.
void for_each_paint(std::string_view text, const std::function<void(std::string_view)>& visit) {
  static const Pattern pattern(
      R"((?<![\w:.#-])(?:fill|stroke|(?:stop-|flood-|lighting-)?color)\s*+(?::|=\s*+["'])([^;"'{}<>!]*+)(?!\{))");
  pattern.for_each_match(text,
                         [&](std::string_view value) { visit(support::trim_whitespace(value)); });
}

[[noreturn]] void reject(std::string_view content,
                         std::string_view remedy = "export it as PNG or PDF") {
  throw std::invalid_argument(std::format("has {}, which cannot be drawn; {}", content, remedy));
}

std::string_view to_view(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

class Auditor {
 public:
  explicit Auditor(const std::function<void(std::string)>& check_embedded)
      : check_embedded_(check_embedded) {}

  void audit_nodes(const xmlNode* node) {
    for (; node != nullptr; node = node->next) {
      const std::string_view name = to_view(node->name);
      if (node->type == XML_PI_NODE && name == "xml-stylesheet")
        reject("a linked style sheet", "embed it");
      if (node->type == XML_ENTITY_REF_NODE && node->children != nullptr)
        audit_nodes(node->children->children);
      if (node->type != XML_ELEMENT_NODE || name == "metadata") continue;
      static constexpr std::array unsupported{
          "foreignObject"sv, "script"sv,  "animate"sv,      "animateColor"sv, "set"sv,
          "link"sv,          "include"sv, "meshgradient"sv, "hatch"sv,        "solidColor"sv,
          "video"sv,         "iframe"sv,  "canvas"sv};
      if (std::ranges::contains(unsupported, name)) reject(std::format("a <{}> element", name));
      if (name == "style") audit_css(to_view(Text(xmlNodeGetContent(node)).get()));
      for (const xmlAttr* attribute = node->properties; attribute != nullptr;
           attribute = attribute->next) {
        const Text value(xmlNodeListGetString(node->doc, attribute->children, 1));
        const std::string_view key = to_view(attribute->name);
        if (key == "href") {
          if (name != "a") audit_link(support::trim_whitespace(to_view(value.get())));
        } else if (key == "style") {
          audit_css(to_view(value.get()));
        } else if (attribute->ns == nullptr && key != "d") {
          audit_css(std::format("{}:{}", key, to_view(value.get())));
        }
      }
      audit_nodes(node->children);
    }
  }

  [[nodiscard]] std::vector<Rgb> list_colors() const { return {colors_.begin(), colors_.end()}; }

 private:
  using Text = std::unique_ptr<xmlChar, decltype([](xmlChar* text) { xmlFree(text); })>;

  void audit_css(std::string_view css) {
    static const Pattern rules(
        R"(/\*.*?\*/|@font-face\s*\{[^}]*\}|(@(?:import|media|supports|layer|keyframes)))");
    rules.for_each_match(css,
                         [](std::string_view rule) { reject(std::format("a CSS {} rule", rule)); });
    static const Pattern links(R"(@font-face\s*\{[^}]*\}|url\(\s*+["']?+([^#][^)]{0,80}))");
    links.for_each_match(css, [](std::string_view link) {
      reject("a link to " + support::quote_excerpt(link), "embed it");
    });
    for_each_paint(css, [&](std::string_view value) {
      static constexpr std::array keywords{""sv,
                                           "none"sv,
                                           "inherit"sv,
                                           "currentcolor"sv,
                                           "transparent"sv,
                                           "context-fill"sv,
                                           "context-stroke"sv};
      if (const auto parsed = parse_css_color(value)) {
        colors_.insert(parsed->color);
      } else if (!value.starts_with("url(") &&
                 !std::ranges::contains(keywords, support::to_lower_case(value))) {
        reject("the color " + support::quote_excerpt(value), "use a hex color");
      }
    });
  }

  void audit_link(std::string_view link) {
    if (link.empty() || link.starts_with('#')) return;
    const std::size_t comma = link.find(',');
    if (!link.starts_with("data:") || comma == std::string_view::npos) {
      reject("a link to " + support::quote_excerpt(link), "embed it");
    }
    const std::string_view type = link.substr(0, comma);
    if (!type.starts_with("data:image/png") && !type.starts_with("data:image/jpeg") &&
        !type.starts_with("data:image/svg+xml")) {
      reject("an embedded " + support::quote_excerpt(type), "embed PNG or JPEG");
    }
    std::string data(link.substr(comma + 1));
    if (type.ends_with(";base64")) {
      gsize size = 0;
      if (data.size() > 1) g_base64_decode_inplace(data.data(), &size);
      data.resize(size);
    } else {
      const Owner<char, g_free> text(g_uri_unescape_string(data.c_str(), nullptr));
      if (text) data = text.get();
    }
    check_embedded_(std::move(data));
  }

  const std::function<void(std::string)>& check_embedded_;
  std::set<Rgb> colors_;
};

}  // namespace

std::string decompress_gzip(std::string_view bytes) {
  const Owner<GZlibDecompressor, g_object_unref> decompressor(
      g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
  std::string text;
  for (std::array<char, 1 << 16> buffer{}; text.size() < max_text_bytes;) {
    gsize consumed = 0;
    gsize produced = 0;
    const GConverterResult result = g_converter_convert(
        G_CONVERTER(decompressor.get()), bytes.data(), bytes.size(), buffer.data(), buffer.size(),
        G_CONVERTER_INPUT_AT_END, &consumed, &produced, nullptr);
    if (result == G_CONVERTER_ERROR) throw std::invalid_argument("is cut short or damaged");
    text.append(buffer.data(), produced);
    if (result == G_CONVERTER_FINISHED) return text;
    bytes.remove_prefix(consumed);
  }
  throw std::invalid_argument(std::format("expands to more than {} bytes", max_text_bytes));
}

std::vector<Rgb> audit_svg(std::string_view text,
                           const std::function<void(std::string)>& check_embedded) {
  const Owner<xmlDoc, xmlFreeDoc> document(
      text.size() > max_text_bytes
          ? nullptr
          : xmlReadMemory(text.data(), static_cast<int>(text.size()), nullptr, nullptr,
                          XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING));
  if (!document) throw std::invalid_argument("is cut short, damaged or too large to parse as XML");
  Auditor auditor(check_embedded);
  auditor.audit_nodes(document->children);
  return auditor.list_colors();
}

std::string replace_svg_colors(std::string_view text, std::span<const Replacement> replacements) {
  // Style sheets, entity declarations and start tags; comments and text content are skipped.
  static const Pattern markup(
      R"(<!--.*?-->|(<(?:\w+:)?style\b[^>]*(?<!/)>.*?</|<(?:\w|!ENTITY)[^>]*+>))");
  std::string result;
  const char* copied = text.data();
  markup.for_each_match(text, [&](std::string_view part) {
    for_each_paint(part, [&](std::string_view value) {
      const auto parsed = parse_css_color(value);
      if (!parsed) return;
      const auto change = std::ranges::find(replacements, parsed->color, &Replacement::from);
      if (change == replacements.end()) return;
      const auto [r, g, b] = change->to;
      result.append(copied, value.data());
      result += parsed->opacity == 1
                    ? to_hex(change->to)
                    : std::format("rgba({},{},{},{:.4g})", r, g, b, parsed->opacity);
      copied = value.data() + value.size();
    });
  });
  return result.append(copied, text.data() + text.size());
}

}  // namespace gridreach::cli::image
