#pragma once

#include <memory>
#include <string>

#include "formats/grid/grid_file.hpp"

/// NIfTI-1 and NIfTI-2, as one file or a .hdr and .img pair, and Analyze 7.5.
namespace gridreach::cli::volume {

/// Null if `file` is in another format.
std::unique_ptr<formats::GridReader> read_nifti(const support::InputFile& file,
                                                const formats::ReadOptions& options);

/// All bytes before the cells: NIfTI-1, or NIfTI-2 if an axis is longer than 32,767.
std::string format_nifti_header(const formats::GridMetadata& metadata);

}  // namespace gridreach::cli::volume
