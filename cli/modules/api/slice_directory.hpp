#pragma once

#include <memory>
#include <string>

#include "formats/grid/grid_file.hpp"

namespace gridreach::cli::api {

/// Reads the 2D images in a directory as one volume. Their names must differ in one number, which
/// gives their order and must rise in equal steps.
std::unique_ptr<formats::GridReader> read_slice_directory(const std::string& directory,
                                                          const formats::ReadOptions& options);

}  // namespace gridreach::cli::api
