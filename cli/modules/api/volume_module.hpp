#pragma once

#include <memory>

#include "formats/grid/grid_file.hpp"
#include "support/module.hpp"

namespace gridreach::cli::api {

/// NIfTI and NRRD files.
class VolumeModule {
 public:
  virtual ~VolumeModule() = default;

  /// Use `open_grid`. Null if `file` is in neither format.
  virtual std::unique_ptr<formats::GridReader> open_volume(const support::InputFile& file,
                                                           const formats::ReadOptions& options) = 0;
  /// Use `create_grid`. Writes .nii, .nii.gz or .nrrd.
  virtual std::unique_ptr<formats::GridWriter> create_volume(
      support::OutputFile& file, const formats::GridMetadata& metadata) = 0;
};

/// Loads the module on first use.
inline VolumeModule& get_volume_module() {
  static VolumeModule& module = support::load_module<VolumeModule>("volume", "gridreach_volume");
  return module;
}

}  // namespace gridreach::cli::api
