#pragma once

#include <memory>
#include <string>
#include <vector>

#include "app/command.hpp"
#include "formats/grid/grid_file.hpp"

/// The flags and the checks that all commands share for reading a grid.
namespace gridreach::cli::commands {

/// --layer, --select, --axes, --nodata, --assign-crs, --allow-network and the flags for text. They
/// point into `options`.
std::vector<app::Flag> make_read_flags(formats::ReadOptions& options);

/// Opens a grid, and protects its source files from being overwritten.
std::unique_ptr<formats::GridReader> open_input(const std::string& path,
                                                const formats::ReadOptions& options,
                                                app::Context& context);
std::unique_ptr<formats::GridReader> open_input(const support::InputFile& file,
                                                const formats::ReadOptions& options,
                                                app::Context& context);

}  // namespace gridreach::cli::commands
