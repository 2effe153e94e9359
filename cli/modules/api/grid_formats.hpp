#pragma once

#include <memory>
#include <string>
#include <vector>

#include "formats/grid/grid_file.hpp"

/// Selects the reader or writer for a grid file, and loads its module if it has one.
namespace gridreach::cli::api {

/// Opens a grid file in any supported format, by its content, or a directory of slices.
std::unique_ptr<formats::GridReader> open_grid(const std::string& path,
                                               const formats::ReadOptions& options = {});

/// The same for a file that is open already, since standard input can be read only once.
std::unique_ptr<formats::GridReader> open_grid(const support::InputFile& file,
                                               const formats::ReadOptions& options = {});

/// One reader for each index of the file's channel axis, or a single one if it has no such axis
/// or `options` selects one channel.
std::vector<std::unique_ptr<formats::GridReader>> open_channels(
    const std::string& path, const formats::ReadOptions& options);

/// Writes .tif, .tiff, .npy, .nii, .nii.gz, .nrrd, .txt or .csv, with as much of `metadata` as the
/// format holds.
std::unique_ptr<formats::GridWriter> create_grid(support::OutputFile& file,
                                                 const formats::GridMetadata& metadata,
                                                 int threads = 0);

}  // namespace gridreach::cli::api
