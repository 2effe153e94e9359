#include "modules/volume/nifti.hpp"

#include <nifti2_io.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <filesystem>

#include "formats/grid/data_file.hpp"
#include "formats/grid/length_unit.hpp"
#include "modules/volume/volume_reader.hpp"
#include "modules/volume/volume_writer.hpp"
#include "support/text.hpp"

namespace gridreach::cli::volume {
namespace {

using Affine = formats::VolumeOrientation::Affine;
using Image = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

/// In the header's `descrip` field.
constexpr std::string_view label_marker = "gridreach labels";

constexpr std::array<std::pair<DType, int>, 11> data_types{{{DType::uint8, DT_UINT8},
                                                            {DType::boolean, DT_UINT8},
                                                            {DType::int8, DT_INT8},
                                                            {DType::uint16, DT_UINT16},
                                                            {DType::int16, DT_INT16},
                                                            {DType::uint32, DT_UINT32},
                                                            {DType::int32, DT_INT32},
                                                            {DType::uint64, DT_UINT64},
                                                            {DType::int64, DT_INT64},
                                                            {DType::float32, DT_FLOAT32},
                                                            {DType::float64, DT_FLOAT64}}};

Affine to_affine(const nifti_dmat44& matrix) {
  Affine affine{};
  for (std::size_t row = 0; row < 3; ++row) std::ranges::copy(matrix.m[row], affine[row].begin());
  return affine;
}

nifti_dmat44 to_matrix(const Affine& affine, double scale) {
  nifti_dmat44 matrix{};
  for (std::size_t row = 0; row < 3; ++row)
    std::ranges::transform(affine[row], matrix.m[row], [&](double term) { return term * scale; });
  matrix.m[3][3] = 1;
  return matrix;
}

bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

/// Validates what the library would print a message about, or silently replace.
template <class Header>
Image convert_header(std::string_view bytes, const std::string& name, bool is_byte_swapped,
                     nifti_image* (*convert)(Header, const char*)) {
  formats::check_size(name, std::ssize(bytes), sizeof(Header));
  Header header{};
  std::memcpy(&header, bytes.data(), sizeof header);
  if (is_byte_swapped)
    swap_nifti_header(&header, sizeof header == sizeof(nifti_2_header) ? 2 : NIFTI_VERSION(header));
  const auto axis_count = header.dim[0];
  double cells = 1;
  for (int axis = 1; axis <= axis_count && axis < 8; ++axis)
    cells *= std::max<double>(header.dim[axis], 0);
  if (axis_count < 1 || axis_count > 7 || cells < 1 || cells > 0x1p56 ||
      !(header.vox_offset >= 0 && static_cast<double>(header.vox_offset) < 0x1p31)) {
    support::fail("{}: is damaged: its NIfTI header has an invalid shape or offset", name);
  }
  if (!std::ranges::contains(data_types, header.datatype, &std::pair<DType, int>::second)) {
    support::fail("{}: has cells of type {}; expected integers or floats", name,
                  nifti_datatype_string(header.datatype));
  }
  Image image(convert(header, nullptr), nifti_image_free);
  if (!image) support::fail("{}: is damaged: its NIfTI header is invalid", name);
  return image;
}

/// The file of a pair with another `extension`, compressed or not. Empty if there is none.
std::string find_paired_file(const support::InputFile& file, const std::string& extension) {
  std::filesystem::path path = file.name();
  if (path.extension() == ".gz") path.replace_extension();
  for (const std::string& candidate : {extension, extension + ".gz"}) {
    std::filesystem::path paired = std::filesystem::path(path).replace_extension(candidate);
    std::error_code error;
    if (file.has_path() && paired != file.name() && std::filesystem::exists(paired, error))
      return paired;
  }
  return "";
}

VolumeHeader describe_image(const nifti_image& image, const std::string& name) {
  VolumeHeader header{.metadata = {.name = name}};
  formats::GridMetadata& metadata = header.metadata;
  metadata.dtype =
      std::ranges::find(data_types, image.datatype, &std::pair<DType, int>::second)->first;
  metadata.is_label_grid = image.descrip == label_marker;
  if (image.scl_slope != 0) {
    metadata.scale = image.scl_slope;
    metadata.offset = image.scl_inter;
  }
  // By convention, an unspecified unit is the millimeter.
  metadata.voxel_unit = image.xyz_units == NIFTI_UNITS_METER    ? "m"
                        : image.xyz_units == NIFTI_UNITS_MICRON ? "um"
                                                                : "mm";
  constexpr std::array names{"x", "y", "z", "t", "c", "v", "w"};
  for (std::int64_t axis = image.dim[0]; axis > 0; --axis)
    header.axes.push_back(
        formats::make_axis(names.at(axis - 1), image.dim[axis], std::abs(image.pixdim[axis])));
  // A series of 2D images has a z axis only as a placeholder.
  if (image.dim[0] > 3 && image.dim[3] == 1) header.axes[header.axes.size() - 3].cell_size = 0;
  for (std::size_t i = 1; i <= std::min<std::size_t>(header.axes.size(), 3); ++i)
    header.oriented_axes.push_back(header.axes.size() - i);
  if (image.qform_code > 0 || image.sform_code > 0) {
    metadata.orientation = {
        .affine = to_affine(image.sform_code > 0 ? image.sto_xyz : image.qto_xyz),
        .qform = to_affine(image.qto_xyz),
        .sform = to_affine(image.sto_xyz),
        .qform_code = image.qform_code,
        .sform_code = image.sform_code};
  }
  return header;
}

void set_orientation(formats::VolumeOrientation orientation, double scale, nifti_image& image) {
  if (orientation.qform_code == 0 && orientation.sform_code == 0) {
    orientation.qform = orientation.sform = orientation.affine;
    orientation.qform_code = orientation.sform_code = NIFTI_XFORM_SCANNER_ANAT;
  }
  image.qform_code = orientation.qform_code;
  image.sform_code = orientation.sform_code;
  image.sto_xyz = to_matrix(orientation.sform, scale);
  nifti_dmat44_to_quatern(
      to_matrix(orientation.qform_code > 0 ? orientation.qform : orientation.affine, scale),
      &image.quatern_b, &image.quatern_c, &image.quatern_d, &image.qoffset_x, &image.qoffset_y,
      &image.qoffset_z, &image.dx, &image.dy, &image.dz, &image.qfac);
}

template <class Header>
std::string serialize_header(nifti_image& image, int (*convert)(const nifti_image*, Header*)) {
  constexpr std::size_t extension_flag_bytes = 4;
  std::string bytes(sizeof(Header) + extension_flag_bytes, '\0');
  image.iname_offset = std::ssize(bytes);
  Header header{};
  if (convert(&image, &header) != 0) support::fail("cannot create a NIfTI header");
  if constexpr (std::is_same_v<Header, nifti_2_header>)
    std::memcpy(header.magic, "n+2\0\r\n\x1A\n", sizeof header.magic);
  std::memcpy(bytes.data(), &header, sizeof header);
  return bytes;
}

}  // namespace

std::unique_ptr<formats::GridReader> read_nifti(const support::InputFile& file,
                                                const formats::ReadOptions& options) {
  const bool is_data_file = file.name().ends_with(".img") || file.name().ends_with(".img.gz");
  const std::string header_path = is_data_file ? find_paired_file(file, ".hdr") : "";
  if (is_data_file && header_path.empty()) return nullptr;
  const support::InputFile header_file =
      header_path.empty() ? file : support::InputFile(header_path);
  const std::string bytes =
      is_gzip(header_file.bytes())
          ? read_gzip_prefix(header_file.bytes(), sizeof(nifti_2_header))
          : std::string(header_file.bytes().substr(0, sizeof(nifti_2_header)));
  std::uint32_t size = 0;
  std::memcpy(&size, bytes.data(), std::min(bytes.size(), sizeof size));
  const bool is_byte_swapped = size > UINT16_MAX;
  if (is_byte_swapped) size = std::byteswap(size);
  if (size != sizeof(nifti_1_header) && size != sizeof(nifti_2_header)) return nullptr;

  nifti_set_debug_level(0);
  const Image image =
      size == sizeof(nifti_1_header)
          ? convert_header(bytes, file.name(), is_byte_swapped, nifti_convert_n1hdr2nim)
          : convert_header(bytes, file.name(), is_byte_swapped, nifti_convert_n2hdr2nim);
  const std::size_t magic_offset = size == sizeof(nifti_1_header) ? offsetof(nifti_1_header, magic)
                                                                  : offsetof(nifti_2_header, magic);
  const bool is_pair = bytes.substr(magic_offset, 2) != "n+";
  const std::string data_path = is_pair && !is_data_file ? find_paired_file(file, ".img") : "";
  if (is_pair && !is_data_file && data_path.empty())
    support::fail("{}: is a NIfTI header, but its .img file is missing", file.name());
  VolumeData data{.file = data_path.empty() ? file : support::InputFile(data_path),
                  .is_byte_swapped = is_byte_swapped};
  data.is_gzip = is_pair ? data.file.name().ends_with(".gz") : is_gzip(file.bytes());
  (data.is_gzip ? data.skipped_bytes : data.offset) =
      is_pair ? image->iname_offset : std::max<std::int64_t>(image->iname_offset, size + 4);
  return read_volume(describe_image(*image, file.name()), std::move(data), options);
}

std::string format_nifti_header(const formats::GridMetadata& metadata) {
  const OutputAxes axes = get_output_axes(metadata);
  std::array<std::int64_t, 8> dimensions{std::ssize(axes.lengths), 1, 1, 1, 1, 1, 1, 1};
  std::ranges::copy(axes.lengths, &dimensions[1]);
  if (axes.batch_length > 0) {
    dimensions[0] = axes.batch_kind == formats::AxisKind::channel ? 5 : 4;
    dimensions.at(dimensions[0]) = axes.batch_length;
  }
  const int data_type =
      std::ranges::find(data_types, metadata.dtype, &std::pair<DType, int>::first)->second;
  const Image image(nifti_make_new_nim(dimensions.data(), data_type, 0), nifti_image_free);
  if (!image) support::fail("cannot create a NIfTI header");
  image->nx = dimensions[1], image->ny = dimensions[2], image->nz = dimensions[3];
  image->nt = dimensions[4], image->nu = dimensions[5], image->nv = image->nw = 1;
  image->dx = image->dy = image->dz = image->dt = image->du = image->dv = image->dw = 1;
  image->scl_slope = metadata.scale;
  image->scl_inter = metadata.offset;
  if (metadata.is_label_grid) std::ranges::copy(label_marker, image->descrip);

  // NIfTI has three units of length.
  const double meters = formats::get_unit_meters(metadata.voxel_unit);
  const char* unit = meters >= 1 ? "m" : meters >= 1e-3 ? "mm" : "um";
  const double scale = meters > 0 ? formats::convert_length(1, metadata.voxel_unit, unit) : 1;
  if (meters > 0)
    image->xyz_units = meters >= 1      ? NIFTI_UNITS_METER
                       : meters >= 1e-3 ? NIFTI_UNITS_MM
                                        : NIFTI_UNITS_MICRON;
  const std::array sizes{&image->dx, &image->dy, &image->dz};
  for (std::size_t axis = 0; axis < axes.sizes.size(); ++axis)
    *sizes.at(axis) = axes.sizes[axis] * scale;
  if (metadata.orientation) set_orientation(*metadata.orientation, scale, *image);

  const bool is_large = std::ranges::max(dimensions) > INT16_MAX;
  image->nifti_type = is_large ? NIFTI_FTYPE_NIFTI2_1 : NIFTI_FTYPE_NIFTI1_1;
  return is_large ? serialize_header(*image, nifti_convert_nim2n2hdr)
                  : serialize_header(*image, nifti_convert_nim2n1hdr);
}

}  // namespace gridreach::cli::volume
