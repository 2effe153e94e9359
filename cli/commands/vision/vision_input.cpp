#include "commands/vision/vision_input.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "formats/grid/grid_file.hpp"
#include "modules/api/grid_formats.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {
namespace {

namespace fs = std::filesystem;

/// Without georeferencing, a larger color table holds the anti-aliasing of a chart.
constexpr std::size_t max_plain_class_count = 32;

bool has_image_extension(const std::string& path) {
  static const std::set<std::string> extensions{
      ".ai",  ".apng", ".avif", ".bmp", ".emf",  ".eps", ".gif", ".heic", ".heif", ".j2k", ".jfif",
      ".jp2", ".jpe",  ".jpeg", ".jpg", ".jxl",  ".pam", ".pcx", ".pdf",  ".png",  ".pnm", ".ppm",
      ".ps",  ".psd",  ".qoi",  ".svg", ".svgz", ".tga", ".tif", ".tiff", ".webp", ".wmf"};
  return extensions.contains(support::get_extension(path));
}

class ImageInput final : public VisionInput {
 public:
  /// `reader` is null for a drawn raster.
  ImageInput(Grid pixels, api::ImageReader* reader, int page)
      : pixels_(std::move(pixels)), reader_(reader), page_(page) {}

  VisionReport check(const VisionOptions& options) override {
    VisionOptions with_sources = options;
    if (is_svg()) with_sources.source_colors = reader_->list_svg_colors();
    return check_vision(get_image(), with_sources);
  }
  ImageView get_image() override { return image_of(pixels_); }

  [[nodiscard]] std::vector<std::string> get_repair_extensions() const override {
    std::vector<std::string> extensions = api::get_image_extensions();
    if (is_svg()) extensions.insert(extensions.begin(), ".svg");
    return extensions;
  }

  Repair repair(const VisionReport& report, const VisionOptions& options,
                std::string_view extension) override {
    if (extension != ".svg") {
      repaired_ = repair_image(get_image(), report, options);
    } else {
      repaired_ = repair_source(report, options, [&](const Repair& repair) {
        repaired_svg_ = reader_->recolor_svg(repair.replacements);
        return repaired_svg_->read(0);
      });
    }
    return repaired_.repair;
  }
  ImageView get_repaired_image() override { return image_of(repaired_.image); }

  void write_repaired(support::OutputFile& file) override {
    if (repaired_svg_) {
      file.write(repaired_svg_->get_svg_text());
    } else if (reader_ != nullptr) {
      file.write(reader_->encode_edit(page_, get_image(), get_repaired_image(), file.extension()));
    } else {
      api::write_image(file, get_repaired_image());
    }
  }

 private:
  [[nodiscard]] bool is_svg() const {
    return reader_ != nullptr && !reader_->get_svg_text().empty();
  }

  Grid pixels_;
  api::ImageReader* reader_;
  int page_;
  RepairedImage repaired_;
  std::unique_ptr<api::ImageReader> repaired_svg_;
};

class ImageFile final : public VisionFile {
 public:
  explicit ImageFile(std::unique_ptr<api::ImageReader> reader) : reader_(std::move(reader)) {}

  [[nodiscard]] int get_page_count() const override { return reader_->get_page_count(); }
  api::PageSize get_page_size(int page) override { return reader_->get_page_size(page); }
  std::unique_ptr<VisionInput> load(int page) override {
    return std::make_unique<ImageInput>(reader_->read(page), reader_.get(), page);
  }

 private:
  std::unique_ptr<api::ImageReader> reader_;
};

/// A raster with a color table. Repairing it changes only the table.
class RasterInput final : public VisionInput {
 public:
  explicit RasterInput(formats::GridReader& reader)
      : metadata_(reader.metadata()),
        slab_(reader.read_all(buffer_)),
        raster_{.classes = slab_.cells, .mask = slab_.mask} {
    if (!metadata_.georeference) raster_.max_class_count = max_plain_class_count;
    for (const auto& [r, g, b, alpha] : metadata_.color_table) {
      const bool is_nodata = metadata_.nodata && metadata_.nodata->to_double() ==
                                                     static_cast<double>(raster_.table.size());
      raster_.table.push_back(alpha == 0 || is_nodata ? std::nullopt : std::optional(Rgb{r, g, b}));
    }
  }

  [[nodiscard]] const ClassRaster& get_raster() const { return raster_; }

  VisionReport check(const VisionOptions& options) override {
    threads_ = options.threads;
    return check_classes(raster_, options);
  }

  ImageView get_image() override {
    if (!pixels_.view()) pixels_ = draw_classes(raster_);
    return image_of(pixels_);
  }

  [[nodiscard]] std::vector<std::string> get_repair_extensions() const override {
    std::vector<std::string> extensions = api::get_image_extensions();
    std::ranges::rotate(extensions, std::ranges::find(extensions, ".tif"));
    return extensions;
  }

  Repair repair(const VisionReport& report, const VisionOptions& /*options*/,
                std::string_view /*extension*/) override {
    return repair_ = suggest_repair(report);
  }

  ImageView get_repaired_image() override {
    if (!repaired_pixels_.view()) repaired_pixels_ = draw_classes(raster_, repair_.replacements);
    return image_of(repaired_pixels_);
  }

  void write_repaired(support::OutputFile& file) override {
    if (!file.extension().starts_with(".tif")) {
      api::write_image(file, get_repaired_image());
      return;
    }
    formats::GridMetadata metadata = metadata_;
    for (std::size_t i = 0; i < raster_.table.size(); ++i) {
      for (const auto& [from, to] : repair_.replacements) {
        if (raster_.table[i] == from)
          metadata.color_table[i] = {to.r, to.g, to.b, metadata.color_table[i][3]};
      }
    }
    const auto writer = api::create_grid(file, metadata, threads_);
    writer->write(slab_);
    writer->finish();
  }

 private:
  formats::GridMetadata metadata_;
  formats::SlabBuffer buffer_;
  Slab slab_;
  ClassRaster raster_;
  Grid pixels_, repaired_pixels_;
  Repair repair_;
  int threads_ = 0;
};

class RasterFile final : public VisionFile {
 public:
  explicit RasterFile(std::unique_ptr<formats::GridReader> reader) : reader_(std::move(reader)) {}

  [[nodiscard]] int get_page_count() const override { return 1; }
  api::PageSize get_page_size(int /*page*/) override {
    const formats::GridMetadata& metadata = reader_->metadata();
    return {metadata.shape[0], metadata.shape[1],
            static_cast<double>(metadata.reader_bytes +
                                cell_count(metadata.shape) * metadata.cell_bytes())};
  }
  std::unique_ptr<VisionInput> load(int /*page*/) override {
    auto input = std::make_unique<RasterInput>(*reader_);
    if (is_classified(input->get_raster())) return input;
    return std::make_unique<ImageInput>(draw_classes(input->get_raster()), nullptr, 0);
  }

 private:
  std::unique_ptr<formats::GridReader> reader_;
};

/// `visited` holds canonical paths, so that a cycle of symbolic links ends.
void list_images(const fs::path& directory, std::set<fs::path>& visited,
                 std::set<std::string>& images) {
  if (access(directory.c_str(), R_OK | X_OK) != 0) {
    images.insert(directory);
    return;
  }
  if (!visited.insert(fs::canonical(directory)).second) return;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(directory), {})) {
    if (path.filename().string().starts_with('.')) continue;
    if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
      list_images(path, visited, images);
    } else if (has_image_extension(path)) {
      images.insert(path);
    }
  }
}

}  // namespace

std::unique_ptr<VisionFile> open_vision_file(const std::string& path, app::Context& context) {
  if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
    support::fail("{}: holds no images that can be read", path);
  }
  const support::InputFile file(path);
  std::unique_ptr<api::ImageReader> image;
  if (has_image_extension(path) || api::get_image_module().recognizes(file)) {
    image = api::get_image_module().open(file, context.threads);
    if (!image->is_single_band_tiff()) return std::make_unique<ImageFile>(std::move(image));
  }
  auto raster = api::open_grid(file);
  const formats::GridMetadata& metadata = raster->metadata();
  if (!metadata.color_table.empty() && metadata.shape.size() == 2 &&
      (metadata.dtype == DType::uint8 || metadata.dtype == DType::uint16)) {
    for (const std::string& source : metadata.files) context.outputs.protect(source);
    return std::make_unique<RasterFile>(std::move(raster));
  }
  if (!image || metadata.georeference) {
    support::fail("{}: has no color table, so it has no colors to check; draw it first",
                  file.name());
  }
  return std::make_unique<ImageFile>(std::move(image));
}

std::vector<std::string> expand_directories(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    std::set<std::string> images;
    std::set<fs::path> visited;
    if (std::error_code unreadable; fs::is_directory(path, unreadable))
      list_images(path, visited, images);
    if (images.empty()) images.insert(path);
    files.append_range(images);
  }
  return files;
}

}  // namespace gridreach::cli::commands
