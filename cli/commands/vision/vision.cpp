#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "app/command.hpp"
#include "app/terminal.hpp"
#include "commands/vision/annotations.hpp"
#include "commands/vision/baseline.hpp"
#include "commands/vision/image_input.hpp"
#include "commands/vision/vision_input.hpp"
#include "commands/vision/vision_json.hpp"
#include "render/vision/vision_image.hpp"
#include "render/vision/vision_report.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

namespace fs = std::filesystem;

/// The decoded image and the check's workspace; a repair adds its result and the first report.
constexpr int check_bytes_per_pixel = 4 + 16;
constexpr int repair_bytes_per_pixel = 4 + 1;
/// The canvases, fonts and encoded views of --picture and --report.
constexpr double rendering_bytes = 80 << 20;

/// In ascending order of precedence for the exit code.
enum class Outcome : std::uint8_t { passed, accepted, inconclusive, failed, error };
constexpr std::array outcome_names{"passed", "accepted", "inconclusive", "failed", "with errors"};
constexpr std::array outcome_exits{app::Exit::success, app::Exit::success, app::Exit::inconclusive,
                                   app::Exit::finding, app::Exit::error};

bool is_directory_path(const std::optional<std::string>& path) {
  std::error_code unreadable;
  return path && (path->ends_with('/') || fs::is_directory(*path, unreadable));
}

/// A file, or one page of it.
struct Item {
  std::string path;
  /// From 1, in a file that has several.
  std::optional<int> page{};

  [[nodiscard]] std::string name() const {
    return page ? support::format_text("{}, page {}", path, *page) : path;
  }

  [[nodiscard]] app::Json to_json() const {
    app::Json object{{"file", path}};
    if (page) object["page"] = *page;
    return object;
  }
};

class Vision final : public app::Command {
 public:
  app::Usage usage() override {
    return {
        .description =
            "Finds the colors of a map, chart or micrograph that color-blind readers confuse, and "
            "the places "
            "where its regions merge for them. Findings come with replacement colors.\n"
            "A PICTURE is a PNG, JPEG, WebP, GIF, TIFF, SVG or PDF file, a raster with a color "
            "table, or a directory of images. The exit code is the most severe for any of them: 2 "
            "if it "
            "cannot be read, then 1 for a finding, then 3 if it cannot be judged.",
        .flags =
            {{.name = "PICTURE",
              .help = "Files or directories, or - for standard input",
              .into = &inputs_,
              .path = app::Path::input,
              .required = true},
             make_judged_viewers_flag(viewers_),
             {.name = "--picture",
              .value = "OUT",
              .help = "Draw each affected viewer's view, with the lost borders marked; a directory "
                      "for several images",
              .into = &picture_,
              .path = app::Path::output},
             {.name = "--report",
              .value = "OUT.html",
              .help = "Write one page on all the images",
              .into = &report_,
              .path = app::Path::output},
             {.name = "--fix",
              .value = "OUT",
              .help = "Write the image with the replacement colors; a directory for several images",
              .into = &fix_,
              .path = app::Path::output},
             {.name = "--page",
              .value = "N",
              .help = "Check only this page, from 1",
              .into = &page_},
             {.name = "--baseline",
              .value = "FILE",
              .help = "Fail only on findings that this file does not list",
              .into = &baseline_path_,
              .path = app::Path::input},
             {.name = "--write-baseline",
              .value = "OUT.json",
              .help = "Accept all findings, and list them in this file",
              .into = &new_baseline_path_,
              .path = app::Path::output},
             {.name = "--annotations",
              .value = "FORMAT",
              .help = "Also print each failure as an annotation for CI",
              .into = &annotations_,
              .choices = {"github"}}},
        .examples = {
            {"gridreach vision map.png --picture seen.png --fix fixed.png",
             "Check a map, see what is lost, and repair it"},
            {"gridreach vision figures/ --report report.html", "Check a directory, as in CI"},
            {"gridreach vision figures/ --baseline accepted.json --annotations github",
             "Fail only on new findings"},
            {"gridreach vision paper.pdf --viewer achromat",
             "Would each page work in grayscale?"}}};
  }

  app::Exit run(app::Context& context) override {
    context_ = &context;
    apply_cpu_quota(context);
    options_ = make_vision_options(viewers_, context.threads);
    if (baseline_path_) baseline_ = Baseline::read(*baseline_path_);
    files_ = expand_directories(inputs_);
    for (const std::string& path : files_) context.outputs.protect(path);
    if (files_.size() > 1) require_directories(support::format_count(files_.size(), "image"));
    if (picture_ && picture_ == fix_ && !is_directory_path(fix_))
      support::fail("--picture and --fix name the same file");
    support::Outputs baseline_outputs = context.outputs.with_same_rules();
    support::OutputFile* baseline_file =
        new_baseline_path_ ? &baseline_outputs.add(*new_baseline_path_, {".json"}) : nullptr;
    if (new_baseline_path_) new_baseline_.emplace(*new_baseline_path_);
    if (report_) report_file_ = &context.outputs.add(*report_, {".html", ".htm"});

    for (const std::string& path : files_) run_guarded({path}, [&] { check_file(path); });
    if (report_file_ != nullptr) {
      html_.write(*report_file_);
      context.outputs.commit();
    }
    const Outcome worst = outcomes_.rbegin()->first;
    if (new_baseline_ && worst == Outcome::error) {
      context.print_note(*new_baseline_path_ + ": not written, because of errors");
    } else if (new_baseline_) {
      baseline_file->write(new_baseline_->format());
      baseline_outputs.commit();
    }
    print_totals();
    return outcome_exits.at(std::to_underlying(worst));
  }

 private:
  void require_directories(const std::string& inputs) const {
    for (const auto& [flag, path] : {std::pair{"--picture", picture_}, std::pair{"--fix", fix_}}) {
      if (path && !is_directory_path(path))
        support::fail("{}: for {}, name a directory, such as out/", flag, inputs);
    }
  }

  void print_totals() const {
    std::uint64_t total = 0;
    std::vector<std::string> parts;
    for (const auto& [outcome, count] : outcomes_) {
      total += count;
      parts.push_back(
          support::format_text("{} {}", count, outcome_names.at(std::to_underlying(outcome))));
    }
    if (total == 1 || context_->json) return;
    app::print_raw(
        support::format_text("{} images: {}\n", total, support::join_strings(parts, ", ")));
  }

  /// With --json it goes to standard error, which GitHub also reads.
  void annotate(const Item& item, std::string_view message) const {
    if (!annotations_) return;
    const std::string line =
        format_github_annotation(item.path, "Color vision check of " + item.name(), message);
    context_->json ? static_cast<void>(std::fputs(line.c_str(), stderr)) : app::print_raw(line);
  }

  /// Reports a failure of `work` as an error of the item, so that the run continues.
  template <class Work>
  void run_guarded(const Item& item, const Work& work) {
    std::string message;
    try {
      work();
      return;
    } catch (const std::runtime_error& error) {
      message = error.what();
    } catch (const std::bad_alloc&) {
      message = item.name() + ": out of memory";
    }
    app::flush_output();
    app::print_message(message);
    annotate(item, message);
    ++outcomes_[Outcome::error];
    html_.add_error(item.name(), message);
    if (context_->json) {
      app::Json object = item.to_json();
      object["error"] = message;
      app::print_json(object);
    }
  }

  void check_file(const std::string& path) {
    const auto file = open_vision_file(path, *context_);
    const int count = file->get_page_count();
    const std::string pages = support::format_count(static_cast<std::uint64_t>(count), "page");
    if (page_ && (*page_ < 1 || *page_ > count))
      support::fail("{}: has {}, so no page {}", path, pages, *page_);
    if (!page_ && count > 1) require_directories(support::format_text("the {} of {}", pages, path));
    const int bytes_per_pixel =
        std::max(check_bytes_per_pixel + (fix_ || report_ ? repair_bytes_per_pixel : 0),
                 fix_ ? 16 + get_encoding_bytes_per_pixel(support::get_extension(*fix_)) : 0);
    for (int page = page_.value_or(1); page <= page_.value_or(count); ++page) {
      const Item item{path, count > 1 ? std::optional(page) : std::nullopt};
      run_guarded(item, [&] {
        require_page_memory(*context_, item.name(), file->get_page_size(page - 1), bytes_per_pixel,
                            picture_ || report_ ? rendering_bytes : 0);
        check_input(item, *file->load(page - 1), files_.size() == 1 && (page_ || count == 1));
      });
    }
  }

  /// `target` itself, or if that is a directory, a name in it that this run has not used.
  std::string make_output_path(const std::string& target, const Item& item, const char* suffix,
                               const std::string& extension) {
    if (!is_directory_path(target)) return target;
    fs::create_directories(target);
    std::string stem = item.path == "-" ? "input" : fs::path(item.path).stem().string();
    if (item.page) stem += support::format_text("-page{}", *item.page);
    stem += suffix;
    std::string name = stem + extension;
    for (int copy = 2; !used_names_.insert(name).second; ++copy)
      name = support::format_text("{}-{}{}", stem, copy, extension);
    return fs::path(target) / name;
  }

  void check_input(const Item& item, VisionInput& input, bool is_only_input) {
    // Each input's outputs appear together, without waiting for other inputs. The only input of a
    // run commits the HTML report with them; if it fails from here on, nothing is committed.
    support::Outputs own_outputs = context_->outputs.with_same_rules();
    support::Outputs& outputs = is_only_input ? context_->outputs : own_outputs;
    support::OutputFile* report_file =
        is_only_input ? std::exchange(report_file_, nullptr) : nullptr;
    support::OutputFile* picture =
        picture_ ? &outputs.add(make_output_path(*picture_, item, "-seen", ".png"),
                                api::get_image_extensions())
                 : nullptr;
    const std::vector<std::string> extensions = input.get_repair_extensions();
    const std::string extension =
        fix_ && !is_directory_path(fix_) ? support::get_extension(*fix_) : extensions[0];
    // An extension that does not suit the input is rejected with the list of those that do.
    if (fix_ && !std::ranges::contains(extensions, extension)) outputs.add(*fix_, extensions);

    VisionReport report = input.check(options_);
    const bool has_finding = report.verdict >= Verdict::confusable;
    const Repair repair = fix_ || (report_ && has_finding)
                              ? input.repair(report, options_, extension)
                              : suggest_repair(report);
    app::Json object = item.to_json();
    if (fix_ && repair.obstacle.empty()) {
      support::OutputFile& fixed =
          outputs.add(make_output_path(*fix_, item, "-fixed", extension), extensions);
      input.write_repaired(fixed);
      object["fixed"] = fixed.name();
    }
    if (picture != nullptr) {
      const Item title{fs::path(item.path).filename(), item.page};
      api::write_image(
          *picture,
          render::draw_comparison(title.name(), input.get_image(), report, repair)->pixels());
      object["picture"] = picture->name();
    }
    if (report_) {
      const bool is_repaired = has_finding && repair.obstacle.empty();
      html_.add(item.name(), input.get_image(), report, repair,
                is_repaired ? std::optional(input.get_repaired_image()) : std::nullopt);
    }
    if (report_file != nullptr) html_.write(*report_file);
    outputs.commit();

    add_vision_fields(object, report, repair);
    print_result(item, report, repair, std::move(object));
    if (fix_ && !repair.obstacle.empty())
      context_->print_note(item.name() + ": no repaired image was written");
  }

  /// Removes the findings that a baseline accepts from the report, and returns their number.
  std::uint64_t remove_accepted(const Item& item, VisionReport& report) {
    std::uint64_t count = 0;
    if (report.verdict < Verdict::confusable) return count;
    report.verdict = Verdict::pass;
    for (ViewerReport& view : report.viewers) {
      if (!view.judged) continue;
      count += std::erase_if(view.pairs, [&](const ConfusablePair& pair) {
        if (new_baseline_) new_baseline_->add(item.path, item.page.value_or(1), view.viewer, pair);
        return new_baseline_ || (baseline_ && baseline_->contains(item.path, item.page.value_or(1),
                                                                  view.viewer, pair));
      });
      if (view.pairs.empty()) continue;
      report.verdict =
          std::max(report.verdict, view.pairs[0].touching() ? Verdict::merge : Verdict::confusable);
    }
    return count;
  }

  void print_result(const Item& item, VisionReport& report, const Repair& repair,
                    app::Json object) {
    const std::uint64_t accepted_count = remove_accepted(item, report);
    const Outcome outcome = report.verdict == Verdict::inconclusive ? Outcome::inconclusive
                            : report.verdict != Verdict::pass       ? Outcome::failed
                            : accepted_count > 0                    ? Outcome::accepted
                                                                    : Outcome::passed;
    ++outcomes_[outcome];
    const std::string accepted =
        support::format_count(accepted_count, "finding") + " in the baseline\n";
    const std::string text =
        outcome == Outcome::passed ? summarize(report) + "\n"
        : outcome == Outcome::accepted
            ? "accepted: " + accepted
            : describe(report, repair) + (accepted_count > 0 ? "  not listed: " + accepted : "");
    if (context_->json) {
      if (baseline_ || new_baseline_) object["accepted"] = outcome == Outcome::accepted;
      app::print_json(object);
    } else {
      // GitHub would run a line that starts with "::" as a workflow command.
      const char* prefix = support::trim_whitespace(item.path).starts_with("::") ? "./" : "";
      app::print_raw(prefix + support::escape_control_codes(item.name()) + ": " + text);
    }
    if (outcome > Outcome::accepted) annotate(item, text);
    app::flush_output();
  }

  std::vector<std::string> inputs_, viewers_, files_;
  std::optional<std::string> picture_, report_, fix_, baseline_path_, new_baseline_path_,
      annotations_;
  std::optional<int> page_;

  app::Context* context_ = nullptr;
  VisionOptions options_;
  std::optional<Baseline> baseline_, new_baseline_;
  render::HtmlReport html_;
  /// Null once the only input has taken it over.
  support::OutputFile* report_file_ = nullptr;
  std::set<std::string> used_names_;
  std::map<Outcome, std::uint64_t> outcomes_;
};

}  // namespace

std::unique_ptr<app::Command> make_vision() { return std::make_unique<Vision>(); }

}  // namespace gridreach::cli::commands
