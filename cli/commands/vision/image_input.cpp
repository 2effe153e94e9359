#include "commands/vision/image_input.hpp"

#include <algorithm>

#include "support/memory.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {

std::vector<std::string> list_viewer_names() {
  std::vector<std::string> names;
  names.reserve(all_viewers.size());
  for (const Viewer viewer : all_viewers) names.emplace_back(name_of(viewer));
  return names;
}

app::Flag make_judged_viewers_flag(std::vector<std::string>& names) {
  return {.name = "--viewer",
          .value = "VIEWER",
          .help = "Whom the verdict covers; by default protan and deutan",
          .into = &names,
          .choices = list_viewer_names()};
}

VisionOptions make_vision_options(const std::vector<std::string>& names, int threads) {
  VisionOptions options{.threads = threads};
  if (!names.empty()) options.viewers.clear();
  for (const std::string& name : names) options.viewers.push_back(viewer_named(name));
  return options;
}

void apply_cpu_quota(app::Context& context) {
  if (context.threads == 0) context.threads = support::get_cpu_quota().value_or(0);
}

int get_encoding_bytes_per_pixel(std::string_view extension) {
  // Incompressible pixels are held in libvips's growing buffer and in its copy. Lossless WebP also
  // keeps a hash chain and several lists of backward references.
  return extension == ".webp" ? 56 : 12;
}

void require_page_memory(const app::Context& context, const std::string& name,
                         const api::PageSize& size, int bytes_per_pixel, double extra_bytes) {
  const std::int64_t pixels = size.rows * size.columns;
  if (pixels > most_picture_pixels) {
    support::fail("{}: has {} pixels, and the limit is {}", name, pixels, most_picture_pixels);
  }
  // Thread stacks, lookup tables, samples and library code that is paged in later.
  constexpr double fixed_bytes = 16 << 20;
  const double job_bytes =
      std::max(size.decoding_bytes, static_cast<double>(pixels) * bytes_per_pixel + extra_bytes);
  context.require_memory(
      job_bytes + (context.max_memory
                       ? fixed_bytes + static_cast<double>(support::get_resident_memory())
                       : 0),
      name);
}

}  // namespace gridreach::cli::commands
