#include "commands/vision/baseline.hpp"

#include <algorithm>
#include <filesystem>

#include "app/json.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

constexpr int format_version = 1;
/// In CIEDE2000: how far exporting a figure again can move a finding's colors. Those of a finding
/// in continuous tone are only an example of its hues.
constexpr double color_tolerance = 3;
constexpr double continuous_tolerance = 20;

Rgb parse_color(const app::Json& value) {
  const auto parsed = parse_css_color(value.get<std::string>());
  if (!parsed) support::fail("{} is not a color", app::format_json(value));
  return parsed->color;
}

}  // namespace

Baseline Baseline::read(const std::string& path) {
  const support::InputFile file(path);
  Baseline baseline(path);
  try {
    const app::Json json = app::Json::parse(file.bytes());
    if (json.at("version") != format_version) {
      support::fail("its version is {}; expected {}", app::format_json(json["version"]),
                    format_version);
    }
    for (const app::Json& entry : json.at("findings").get_ref<const app::Json::array_t&>()) {
      const Key key{entry.at("file").get<std::string>(), entry.value("page", 1),
                    viewer_named(entry.at("viewer").get<std::string>())};
      const app::Json& colors = entry.at("colors");
      baseline.findings_[key].push_back({{parse_color(colors.at(0)), parse_color(colors.at(1))},
                                         entry.value("continuous", false)});
    }
  } catch (const std::exception& error) {
    support::fail("{}: not a valid baseline: {}", file.name(), error.what());
  }
  return baseline;
}

Baseline::Key Baseline::make_key(const std::string& file, int page, Viewer viewer) const {
  namespace fs = std::filesystem;
  const std::string relative =
      file == "-" ? file
                  : fs::proximate(fs::absolute(file), fs::absolute(path_).parent_path()).string();
  // The round trip replaces invalid UTF-8, as storing the name does.
  return {app::Json::parse(app::format_json(relative)).get<std::string>(), page, viewer};
}

void Baseline::add(const std::string& file, int page, Viewer viewer, const ConfusablePair& pair) {
  findings_[make_key(file, page, viewer)].push_back({pair.colors, pair.lost_contrast > 0});
}

bool Baseline::contains(const std::string& file, int page, Viewer viewer,
                        const ConfusablePair& pair) const {
  const auto entry = findings_.find(make_key(file, page, viewer));
  return entry != findings_.end() &&
         std::ranges::any_of(entry->second, [&](const Finding& finding) {
           const auto matches = [&](std::size_t i, std::size_t j) {
             return ciede2000(to_lab(finding.colors[i]), to_lab(pair.colors[j])) <
                    (finding.is_continuous ? continuous_tolerance : color_tolerance);
           };
           return finding.is_continuous == (pair.lost_contrast > 0) &&
                  ((matches(0, 0) && matches(1, 1)) || (matches(0, 1) && matches(1, 0)));
         });
}

std::string Baseline::format() const {
  std::vector<std::string> lines;
  for (const auto& [key, findings] : findings_) {
    const auto& [file, page, viewer] = key;
    for (const auto& [colors, is_continuous] : findings) {
      app::Json entry{{"file", file},
                      {"page", page},
                      {"viewer", name_of(viewer)},
                      {"colors", app::Json::array({to_hex(colors[0]), to_hex(colors[1])})}};
      if (is_continuous) entry["continuous"] = true;
      lines.push_back("\n  " + app::format_json(entry));
    }
  }
  std::ranges::sort(lines);
  return support::format_text("{{\"version\": {}, \"findings\": [{}\n]}}\n", format_version,
                              support::join_strings(lines, ","));
}

}  // namespace gridreach::cli::commands
