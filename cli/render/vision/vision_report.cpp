#include "render/vision/vision_report.hpp"

#include <algorithm>
#include <cstdint>

#include "modules/api/image_module.hpp"
#include "render/vision/vision_report_assets.hpp"
#include "render/vision/vision_views.hpp"
#include "support/text.hpp"

namespace gridreach::cli::render {
namespace {

constexpr std::size_t max_places = 20;
constexpr std::size_t max_pairs = 60;

std::string escape_html(std::string_view text) {
  std::string html;
  for (const char letter : support::escape_control_codes(text)) {
    html += std::string_view("&<>\"'").contains(letter)
                ? support::format_text("&#{};", static_cast<int>(letter))
                : std::string(1, letter);
  }
  return html;
}

std::string format_image(const Grid& image, std::string_view description) {
  return support::format_text(R"(<img alt="{}" src="{}">)", description,
                              api::get_image_module().data_url(image_of(image)));
}

std::string format_swatch(Rgb color) {
  return support::format_text(R"(<span class="swatch" style="background:{}"></span>{})",
                              to_hex(color), format_color(color));
}

double to_percent(std::int64_t part, std::int64_t whole) {
  return 100 * static_cast<double>(part) / static_cast<double>(whole);
}

/// The vanished borders and their numbers, to lie over a view.
std::string format_marks(const Shape& shown, const Shape& shape, const VisionReport& report,
                         Viewer viewer, const std::vector<NumberedPlace>& places) {
  if (places.empty()) return "";
  Grid lines(DType::uint8, {shown[0], shown[1], 4});
  std::fill_n(lines.as<std::uint8_t>().data, cell_count(lines.shape()), 0);
  mark_borders(lines.as<std::uint8_t>(), report, viewer);
  std::string html = R"(<div class="marks" aria-hidden="true">)" + format_image(lines, "");
  for (std::size_t i = 0; i < places.size(); ++i) {
    html +=
        support::format_text(R"(<span class="badge" style="left:{:.2f}%;top:{:.2f}%">{}</span>)",
                             to_percent(places[i].place->column, shape[1]),
                             to_percent(places[i].place->row, shape[0]), i + 1);
  }
  return html + R"(</div><div class="focus" hidden></div>)";
}

std::string format_place_button(const Place& place, std::size_t number, const Shape& shape) {
  return support::format_text(
      R"(<button aria-pressed="false" data-box="left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;)"
      R"(height:{:.2f}%" data-where="Place {} is framed: {}at x {}, y {}.">)"
      "Place {}</button>",
      to_percent(place.left, shape[1]), to_percent(place.top, shape[0]),
      to_percent(place.right - place.left, shape[1]),
      to_percent(place.bottom - place.top, shape[0]), number,
      place.length > 0 ? support::format_count(static_cast<std::uint64_t>(place.length), "pixel") +
                             " of border, "
                       : "",
      place.column, place.row, number);
}

std::string format_findings(const ViewerReport& view, const std::vector<NumberedPlace>& places,
                            const Shape& shape) {
  std::string html = support::format_text(
      "<h3>{}</h3>", view.pairs.empty()
                         ? "No confusable pair found"
                         : support::format_count(view.pairs.size(), "confusable pair"));
  if (!view.judged) html += "<p>The verdict does not cover this viewer.</p>";
  html += "<ul>";
  for (const ConfusablePair& pair :
       std::span(view.pairs).first(std::min(view.pairs.size(), max_pairs))) {
    html += support::format_text(
        "<li>{} and {}<br>Their difference falls from {:.0f} to {:.0f}. {}<br>",
        format_swatch(pair.colors[0]), format_swatch(pair.colors[1]), pair.normal_difference,
        pair.seen_difference,
        pair.touching() ? "<strong>Their regions merge.</strong>"
        : pair.lost_contrast > 0
            ? support::format_text("{:.0f}% of the local color contrast is lost.",
                                   100 * pair.lost_contrast)
            : "Readers cannot match them to a legend.");
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (places[i].pair == &pair) html += format_place_button(*places[i].place, i + 1, shape);
    }
    html += "</li>";
  }
  if (view.pairs.size() > max_pairs)
    html += support::format_text("<li>and {} more</li>", view.pairs.size() - max_pairs);
  return html + R"(</ul><p role="status"></p>)";
}

std::string format_repair(const Repair& repair) {
  if (repair.replacements.empty() && repair.obstacle.empty()) return "";
  std::string html = "<h3>Repair</h3><ul>";
  for (const Replacement& change : repair.replacements) {
    html += support::format_text("<li>Replace {} with {}</li>", format_swatch(change.from),
                                 format_swatch(change.to));
  }
  if (!repair.obstacle.empty()) html += support::format_text("<li>{}</li>", repair.obstacle);
  return html + "</ul>";
}

}  // namespace

void HtmlReport::add(std::string_view name, const ImageView& image, const VisionReport& report,
                     const Repair& repair, const std::optional<ImageView>& repaired) {
  const std::size_t id = sections_.size() + 1;
  const Grid original = scale_to_fit(image, 600, 1200);
  const auto* worst = std::ranges::find_if(report.viewers, [&](const ViewerReport& view) {
    return view.judged && !view.pairs.empty() &&
           view.pairs[0].touching() == (report.verdict == Verdict::merge);
  });
  std::string choices;
  std::string views;
  const auto add_view = [&](std::string_view key, const std::string& heading, bool shown,
                            const std::string& stage, const std::string& notes) {
    choices += support::format_text(
        R"(<label><input type="radio" name="viewer{}" value="{}"{}> {}</label>)", id, key,
        shown ? " checked" : "", heading);
    views += support::format_text(
        R"(<div class="view" data-viewer="{}"{}><div class="stage">{}</div><div>{}</div></div>)",
        key, shown ? "" : " hidden", stage, notes);
  };
  add_view("normal", format_original_heading(report), worst == report.viewers.end(),
           format_image(original, "The original image"), format_repair(repair));
  for (const ViewerReport& view : report.viewers) {
    const auto places = number_places(view, max_places);
    add_view(
        name_of(view.viewer), format_viewer_heading(view), &view == worst,
        format_image(simulate(image_of(original), view.viewer),
                     support::format_text("The image as {} viewers see it", name_of(view.viewer))) +
            format_marks(original.shape(), image.shape, report, view.viewer, places),
        format_findings(view, places, image.shape) + (view.judged ? format_repair(repair) : ""));
  }
  if (repaired && worst != report.viewers.end()) {
    const Grid result = scale_to_fit(*repaired, 600, 1200);
    const std::string_view viewer = name_of(worst->viewer);
    add_view("repaired", "Repaired", false, format_image(result, "The repaired image"),
             format_repair(repair));
    add_view("repaired-simulated", support::format_text("Repaired, for {}", viewer), false,
             format_image(simulate(image_of(result), worst->viewer),
                          support::format_text("The repaired image as {} viewers see it", viewer)),
             format_repair(repair));
  }
  rows_ += support::format_text("<tr><td><a href=\"#picture{}\">{}</a></td><td>{}</td></tr>\n", id,
                                escape_html(name), summarize(report));
  constexpr std::string_view section = R"(<section id="picture{0}" aria-labelledby="name{0}">
<h2 id="name{0}">{1}</h2>
<p><strong>{2}</strong></p>
<fieldset><legend>Viewer</legend>{3}</fieldset>
<p><label><input type="checkbox" checked> Mark the findings</label></p>
{4}</section>
)";
  sections_.push_back(
      support::format_text(section, id, escape_html(name), summarize(report), choices, views));
}

void HtmlReport::add_error(std::string_view name, std::string_view message) {
  rows_ += support::format_text("<tr><td>{}</td><td>error: {}</td></tr>\n", escape_html(name),
                                escape_html(message));
}

void HtmlReport::write(support::OutputFile& file) const {
  constexpr std::string_view frame = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Color-vision check</title>
<style>{}</style>
<main>
<h1>Color-vision check</h1>
<table><tr><th scope="col">Image</th><th scope="col">Verdict</th></tr>
{}</table>
<p>Differences are in CIEDE2000. A pass means that no two colors break the rule for confusable
pairs; it does not show conformance with WCAG.</p>
)";
  file.write(support::format_text(frame, report_style, rows_));
  for (const std::string& section : sections_) file.write(section);
  file.write(support::format_text("</main>\n<script>{}</script>\n</html>\n", report_script));
}

}  // namespace gridreach::cli::render
