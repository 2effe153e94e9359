#include "formats/notation.hpp"
#include "modules/api/volume_module.hpp"
#include "modules/volume/nifti.hpp"
#include "modules/volume/nrrd.hpp"
#include "modules/volume/volume_writer.hpp"
#include "support/text.hpp"

namespace gridreach::cli::volume {
namespace {

class VolumeFormats : public api::VolumeModule {
 public:
  std::unique_ptr<formats::GridReader> open_volume(const support::InputFile& file,
                                                   const formats::ReadOptions& options) override {
    return file.bytes().starts_with("NRRD000") ? read_nrrd(file, options)
                                               : read_nifti(file, options);
  }

  std::unique_ptr<formats::GridWriter> create_volume(
      support::OutputFile& file, const formats::GridMetadata& metadata) override {
    const std::string extension = file.extension();
    if (formats::channel_count(metadata.notation) > 1 || metadata.masked)
      support::fail("{}: {} cannot store colors or a mask; use .tif", file.name(), extension);
    if (cell_count(metadata.shape) == 0)
      support::fail("{}: {} cannot store an empty grid; use .npy", file.name(), extension);
    if (extension != ".nrrd")
      return create_volume_writer(file, extension == ".nii.gz", format_nifti_header(metadata));
    file.write(format_nrrd_header(metadata));
    return create_volume_writer(file, true, "");
  }
};

}  // namespace

GRIDREACH_MODULE_ENTRY api::VolumeModule* gridreach_volume() {
  static VolumeFormats module;
  return &module;
}

}  // namespace gridreach::cli::volume
