#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "modules/api/image_module.hpp"

namespace gridreach::cli::commands {

/// One thing for `vision` to judge: a page of an image file, or a classified raster.
class VisionInput {
 public:
  virtual ~VisionInput() = default;

  virtual VisionReport check(const VisionOptions& options) = 0;
  /// As it is displayed.
  virtual ImageView get_image() = 0;

  /// The extensions that a repair can have. The first keeps the most of the input.
  [[nodiscard]] virtual std::vector<std::string> get_repair_extensions() const = 0;
  /// Finds a repair for a file with this extension, and applies it. Unless it has an obstacle, the
  /// next two functions may follow.
  virtual Repair repair(const VisionReport& report, const VisionOptions& options,
                        std::string_view extension) = 0;
  virtual ImageView get_repaired_image() = 0;
  virtual void write_repaired(support::OutputFile& file) = 0;
};

/// The inputs in one file. Pages count from 0.
class VisionFile {
 public:
  virtual ~VisionFile() = default;

  [[nodiscard]] virtual int get_page_count() const = 0;
  virtual api::PageSize get_page_size(int page) = 0;
  /// Each page can be loaded once, and the file must outlive it.
  virtual std::unique_ptr<VisionInput> load(int page) = 0;
};

std::unique_ptr<VisionFile> open_vision_file(const std::string& path, app::Context& context);

/// The paths, with each directory replaced by the images in it and below it, in order of name.
/// Images in unsupported formats and unreadable directories are included, so that they fail.
std::vector<std::string> expand_directories(const std::vector<std::string>& paths);

}  // namespace gridreach::cli::commands
