#include "modules/volume/nrrd.hpp"

#include <teem/nrrd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "formats/grid/data_file.hpp"
#include "formats/grid/length_unit.hpp"
#include "modules/volume/volume_reader.hpp"
#include "modules/volume/volume_writer.hpp"
#include "support/text.hpp"

namespace gridreach::cli::volume {
namespace {

using CString = std::unique_ptr<char, decltype(&std::free)>;

constexpr const char* label_key = "gridreach_labels";

/// Teem's parse of a file, with or without its cells.
class NrrdFile {
 public:
  NrrdFile(const support::InputFile& file, bool loads_cells)
      : stream_(fmemopen(const_cast<char*>(file.bytes().data()), file.bytes().size(), "r"),
                std::fclose) {
    state_->skipData = state_->keepNrrdDataFileOpen = loads_cells ? 0 : 1;
    state_->path = airStrdup(std::filesystem::absolute(file.name()).parent_path().c_str());
    nrrdStateVerboseIO = 0;
    if (stream_ && nrrdRead(nrrd_.get(), stream_.get(), state_.get()) == 0) return;
    // The last line of Teem's report has the cause, after the name of a function.
    const CString report(biffGetDone(NRRD), std::free);
    std::string_view cause = support::trim_whitespace(report ? report.get() : "");
    cause.remove_prefix(cause.rfind("[nrrd]") == std::string_view::npos ? 0
                                                                        : cause.rfind("[nrrd]"));
    support::fail(
        "{}: is a damaged or truncated NRRD file: {}", file.name(),
        support::escape_control_codes(support::trim_whitespace(cause.substr(cause.find(':') + 1))));
  }
  NrrdFile(const NrrdFile&) = delete;
  NrrdFile& operator=(const NrrdFile&) = delete;
  ~NrrdFile() {
    if (state_->dataFile != nullptr && state_->dataFile != stream_.get())
      std::fclose(state_->dataFile);
  }

  [[nodiscard]] const Nrrd& get_nrrd() const { return *nrrd_; }
  [[nodiscard]] const NrrdIoState& get_state() const { return *state_; }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::unique_ptr<Nrrd, decltype(&nrrdNuke)> nrrd_{nrrdNew(), nrrdNuke};
  std::unique_ptr<NrrdIoState, decltype(&nrrdIoStateNix)> state_{nrrdIoStateNew(), nrrdIoStateNix};
};

DType get_dtype(const Nrrd& nrrd, const std::string& name) {
  // From nrrdTypeChar to nrrdTypeDouble.
  constexpr std::array types{DType::int8,    DType::uint8,  DType::int16, DType::uint16,
                             DType::int32,   DType::uint32, DType::int64, DType::uint64,
                             DType::float32, DType::float64};
  if (nrrd.type > nrrdTypeDouble)
    support::fail("{}: has cells of type block; expected integers or floats", name);
  return types.at(nrrd.type - nrrdTypeChar);
}

/// The factors from the file's space to RAS. Like ITK, this takes an unnamed space for LPS.
std::array<double, 3> get_ras_signs(int space) {
  if (space == nrrdSpaceRightAnteriorSuperior || space == nrrdSpaceRightAnteriorSuperiorTime)
    return {1, 1, 1};
  if (space == nrrdSpaceLeftAnteriorSuperior || space == nrrdSpaceLeftAnteriorSuperiorTime)
    return {-1, 1, 1};
  return {-1, -1, 1};
}

VolumeHeader describe_nrrd(const Nrrd& nrrd, const std::string& name) {
  VolumeHeader header{.metadata = {.name = name, .dtype = get_dtype(nrrd, name)}};
  formats::GridMetadata& metadata = header.metadata;
  metadata.is_label_grid = CString(nrrdKeyValueGet(&nrrd, label_key), std::free) != nullptr;
  const auto get_unit = [](const char* text) {
    return formats::normalize_length_unit(text != nullptr ? text : "");
  };
  metadata.voxel_unit = get_unit(nrrd.spaceUnits[0]);
  // The anatomical spaces are in millimeters by convention.
  if (metadata.voxel_unit.empty() && nrrd.space >= nrrdSpaceRightAnteriorSuperior &&
      nrrd.space <= nrrdSpaceLeftPosteriorSuperiorTime) {
    metadata.voxel_unit = "mm";
  }
  const std::array<double, 3> signs = get_ras_signs(nrrd.space);
  const unsigned space_count = std::min(nrrd.spaceDim, 3U);
  formats::VolumeOrientation::Affine affine{
      {{signs[0], 0, 0, 0}, {0, signs[1], 0, 0}, {0, 0, 1, 0}}};
  std::string letters = "zyx";
  header.axes.resize(nrrd.dim);
  for (unsigned index = 0; index < nrrd.dim; ++index) {
    const NrrdAxisInfo& info = nrrd.axis[index];
    const bool has_direction = nrrd.spaceDim > 0 && std::isfinite(info.spaceDirection[0]);
    const bool is_domain = has_direction || info.kind == nrrdKindDomain ||
                           info.kind == nrrdKindSpace ||
                           (info.kind == nrrdKindUnknown && nrrd.spaceDim == 0);
    const auto length = static_cast<std::int64_t>(std::min<std::size_t>(info.size, INT64_MAX));
    formats::FileAxis& axis = header.axes[nrrd.dim - 1 - index];
    if (info.kind == nrrdKindTime || !is_domain || letters.empty()) {
      axis = formats::make_axis(info.kind == nrrdKindTime || is_domain ? "t" : "c", length);
      continue;
    }
    axis = formats::make_axis(letters.substr(letters.size() - 1), length);
    letters.pop_back();
    if (!has_direction) {
      if (metadata.voxel_unit.empty()) metadata.voxel_unit = get_unit(info.units);
      const std::string unit = get_unit(info.units);
      axis.cell_size = formats::convert_length(
          std::abs(info.spacing), unit.empty() ? metadata.voxel_unit : unit, metadata.voxel_unit);
      continue;
    }
    for (unsigned row = 0; row < space_count; ++row) {
      affine.at(row).at(header.oriented_axes.size()) = signs.at(row) * info.spaceDirection[row];
      axis.cell_size = std::hypot(axis.cell_size, info.spaceDirection[row]);
    }
    header.oriented_axes.push_back(nrrd.dim - 1 - index);
  }
  for (unsigned row = 0; row < space_count && std::isfinite(nrrd.spaceOrigin[row]); ++row)
    affine.at(row)[3] = signs.at(row) * nrrd.spaceOrigin[row];
  if (!header.oriented_axes.empty()) metadata.orientation = {.affine = affine};
  return header;
}

std::string format_vector(const formats::VolumeOrientation::Affine& affine, std::size_t column,
                          std::size_t size) {
  std::vector<std::string> terms;
  const std::array<double, 3> signs = get_ras_signs(nrrdSpaceLeftPosteriorSuperior);
  terms.reserve(size);
  for (std::size_t row = 0; row < size; ++row)
    terms.push_back(support::format_number(signs.at(row) * affine.at(row).at(column) + 0.0));
  return "(" + support::join_strings(terms, ",") + ")";
}

}  // namespace

std::unique_ptr<formats::GridReader> read_nrrd(const support::InputFile& file,
                                               const formats::ReadOptions& options) {
  const NrrdFile parsed(file, false);
  const NrrdIoState& state = parsed.get_state();
  if (state.dataFNFormat != nullptr || state.dataFNArr->len > 1 || state.dataFile == nullptr)
    support::fail("{}: has its cells in several files; join them with teem-unu save -f nrrd",
                  file.name());
  std::string data_path;
  if (state.dataFNArr->len == 1) {
    data_path = std::filesystem::path(file.name()).parent_path() / state.dataFN[0];
    formats::check_raw_data_path(data_path, file.name(), file.name());
  }
  VolumeHeader header = describe_nrrd(parsed.get_nrrd(), file.name());
  VolumeData data{.file = data_path.empty() ? file : support::InputFile(data_path),
                  .offset = std::ftell(state.dataFile),
                  .is_gzip = state.encoding == nrrdEncodingGzip};
  if (data.is_gzip) data.skipped_bytes = state.byteSkip;
  if (data.is_gzip || state.encoding == nrrdEncodingRaw) {
    data.is_byte_swapped = state.endian == airEndianBig;
  } else {
    // Text takes at least a byte per cell, and bzip2 at least a byte per million.
    const double bytes_per_cell = state.encoding == nrrdEncodingBzip2 ? 5e-7 : 1;
    formats::check_size(
        data.file.name(), std::ssize(data.file.bytes()),
        std::ceil(bytes_per_cell * static_cast<double>(nrrdElementNumber(&parsed.get_nrrd()))));
    data.load_all = [file] {
      const auto loaded = std::make_shared<NrrdFile>(file, true);
      return std::shared_ptr<const char>(loaded, static_cast<const char*>(loaded->get_nrrd().data));
    };
  }
  return read_volume(std::move(header), std::move(data), options);
}

std::string format_nrrd_header(const formats::GridMetadata& metadata) {
  OutputAxes axes = get_output_axes(metadata);
  const auto& orientation = metadata.orientation;
  // ITK needs a space with as many dimensions as there are spatial axes.
  const bool is_planar = orientation && axes.lengths.size() == 2 &&
                         orientation->affine[2][0] == 0 && orientation->affine[2][1] == 0 &&
                         orientation->affine[2][3] == 0;
  if (orientation && !is_planar) axes.lengths.resize(3, 1);
  const std::size_t space_count = axes.lengths.size();
  std::vector<std::string> lengths, kinds(space_count, "domain"), directions, units;
  for (std::size_t axis = 0; axis < space_count; ++axis) {
    lengths.push_back(support::format_text("{}", axes.lengths[axis]));
    if (orientation) {
      directions.push_back(format_vector(orientation->affine, axis, space_count));
    } else if (!axes.sizes.empty()) {
      std::vector<std::string> terms(space_count, "0");
      terms[axis] = support::format_number(axes.sizes[axis]);
      directions.push_back("(" + support::join_strings(terms, ",") + ")");
    }
    if (formats::get_unit_meters(metadata.voxel_unit) > 0)
      units.push_back('"' + metadata.voxel_unit + '"');
  }
  if (axes.batch_length > 0) {
    lengths.push_back(support::format_text("{}", axes.batch_length));
    kinds.emplace_back(axes.batch_kind == formats::AxisKind::time ? "time" : "list");
    if (!directions.empty()) directions.emplace_back("none");
  }
  const DType dtype = metadata.dtype == DType::boolean ? DType::uint8 : metadata.dtype;
  std::string header = support::format_text(
      "NRRD0004\ntype: {}\ndimension: {}\nsizes: {}\nkinds: {}\nendian: little\nencoding: gzip\n",
      dtype == DType::float32   ? "float"
      : dtype == DType::float64 ? "double"
                                : name_of(dtype),
      lengths.size(), support::join_strings(lengths, " "), support::join_strings(kinds, " "));
  if (!directions.empty()) {
    header += orientation && !is_planar
                  ? "space: left-posterior-superior\n"
                  : support::format_text("space dimension: {}\n", space_count);
    header += "space directions: " + support::join_strings(directions, " ") + "\n";
    if (orientation)
      header += "space origin: " + format_vector(orientation->affine, 3, space_count) + "\n";
    if (!units.empty()) header += "space units: " + support::join_strings(units, " ") + "\n";
  }
  if (metadata.is_label_grid) header += support::format_text("{}:=1\n", label_key);
  return header + "\n";
}

}  // namespace gridreach::cli::volume
