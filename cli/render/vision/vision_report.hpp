#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gridreach/vision.hpp"
#include "support/output_file.hpp"

namespace gridreach::cli::render {

/// One self-contained HTML page for any number of images.
class HtmlReport {
 public:
  void add(std::string_view name, const ImageView& image, const VisionReport& report,
           const Repair& repair, const std::optional<ImageView>& repaired);
  void add_error(std::string_view name, std::string_view message);

  void write(support::OutputFile& file) const;

 private:
  std::string rows_;
  std::vector<std::string> sections_;
};

}  // namespace gridreach::cli::render
