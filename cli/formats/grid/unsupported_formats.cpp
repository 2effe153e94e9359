#include "formats/grid/unsupported_formats.hpp"

#include <array>
#include <cstddef>
#include <string_view>

#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

using namespace std::string_view_literals;

/// Recognized by `magic` at `offset`, or by `extension`.
struct UnsupportedFormat {
  std::size_t offset;
  std::string_view magic, extension, description, remedy;
};

constexpr std::string_view use_bio_formats = "convert it to OME-TIFF with Bio-Formats' bfconvert";
constexpr std::string_view use_itk = "convert it to NRRD with SimpleITK's ReadImage and WriteImage";
constexpr std::string_view use_nibabel = "convert it to NIfTI with nibabel's nib-convert";

constexpr std::array<UnsupportedFormat, 18> unsupported_formats{{
    {128, "DICM", ".dcm", "a DICOM file", "convert its series to NIfTI with dcm2niix"},
    {0, "ZISRAWFILE", ".czi", "a Zeiss CZI file", use_bio_formats},
    {0, "\xDA\xCE\xBE\x0A", ".nd2", "a Nikon ND2 file", use_bio_formats},
    {0, "", ".lif", "a Leica LIF file", use_bio_formats},
    {0, "OLYMPUSRAWFORMAT", ".oir", "an Olympus OIR file", use_bio_formats},
    {0, "", ".oib", "an Olympus OIB file", use_bio_formats},
    {0, "", ".dm3", "a Gatan DM3 file", use_bio_formats},
    {0, "", ".dm4", "a Gatan DM4 file", use_bio_formats},
    {208, "MAP \x44", ".mrc", "an MRC file", use_itk},
    {0, "ObjectType = Image", ".mha", "a MetaImage file", use_itk},
    {0, "# vtk DataFile", ".vtk", "a VTK file", use_itk},
    {0, "", ".mgz", "a FreeSurfer MGZ file", use_nibabel},
    {0, "", ".mgh", "a FreeSurfer MGH file", use_nibabel},
    {0, "MATLAB 5.0", "", "a MATLAB file", "convert it with scipy.io.loadmat and numpy.save"},
    {0, "", ".npz", "a NumPy .npz archive", "extract the .npy file with unzip"},
    {0, "\x1F\x8B", "", "compressed with gzip", "unpack it with gunzip"},
    {0, "PK\3\4", "", "a ZIP archive", "unpack the grid"},
    {0,
     "\xFD"
     "7zXZ\0"sv,
     "", "compressed with xz", "unpack it with unxz"},
}};

}  // namespace

void reject_unsupported_format(const support::InputFile& file) {
  const std::string_view bytes = file.bytes();
  const std::string extension = support::get_extension(file.name());
  for (const UnsupportedFormat& format : unsupported_formats) {
    const bool has_magic = !format.magic.empty() && bytes.size() > format.offset &&
                           bytes.substr(format.offset).starts_with(format.magic);
    if (has_magic || (!extension.empty() && extension == format.extension))
      support::fail("{}: is {}; {}", file.name(), format.description, format.remedy);
  }
}

}  // namespace gridreach::cli::formats
