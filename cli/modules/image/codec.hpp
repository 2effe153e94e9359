#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "modules/api/image_module.hpp"

/// Everything that uses libvips.
namespace gridreach::cli::image {

void start_vips();

bool is_supported_image(const support::InputFile& file);

std::unique_ptr<api::ImageReader> open_image(const support::InputFile& file, int threads);

std::string encode_image(const ImageView& image, std::string_view extension);

/// The image averaged down to at most this size. Empty if it is no larger.
Grid downscale(const ImageView& image, double width, double height);

}  // namespace gridreach::cli::image
