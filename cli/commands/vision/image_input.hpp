#pragma once

#include <string>
#include <vector>

#include "app/command.hpp"
#include "modules/api/image_module.hpp"

namespace gridreach::cli::commands {

/// The choices for --viewer.
std::vector<std::string> list_viewer_names();

/// --viewer, for a command that gives a verdict.
app::Flag make_judged_viewers_flag(std::vector<std::string>& names);

/// Judges the viewers in `names`, or the default ones if it is empty.
VisionOptions make_vision_options(const std::vector<std::string>& names, int threads);

/// Limits `context.threads` to the container's CPU quota, unless --threads was given.
void apply_cpu_quota(app::Context& context);

/// Peak memory of encoding an image in the format of this extension.
int get_encoding_bytes_per_pixel(std::string_view extension);

/// Rejects a page above the pixel limit, or one whose job does not fit in memory. After decoding,
/// the job takes `bytes_per_pixel`, with the decoded page, and `extra_bytes`.
void require_page_memory(const app::Context& context, const std::string& name,
                         const api::PageSize& size, int bytes_per_pixel, double extra_bytes = 0);

}  // namespace gridreach::cli::commands
