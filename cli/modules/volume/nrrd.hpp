#pragma once

#include <memory>
#include <string>

#include "formats/grid/grid_file.hpp"

/// NRRD, with attached or detached cells.
namespace gridreach::cli::volume {

std::unique_ptr<formats::GridReader> read_nrrd(const support::InputFile& file,
                                               const formats::ReadOptions& options);

/// All bytes before the gzip stream of the cells.
std::string format_nrrd_header(const formats::GridMetadata& metadata);

}  // namespace gridreach::cli::volume
