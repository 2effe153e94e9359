#include "formats/grid/npy.hpp"

#include "formats/notation.hpp"
#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

class NpyWriter : public GridWriter {
 public:
  NpyWriter(support::OutputFile& file, const GridMetadata& metadata) : file_(file) {
    std::vector<std::int64_t> shape(static_cast<std::size_t>(metadata.leading_unit_axes), 1);
    shape.append_range(metadata.shape);
    shape.insert(shape.end(), static_cast<std::size_t>(metadata.trailing_unit_axes), 1);
    file_.write(format_npy_header(metadata.dtype, shape));
  }

  void write(const Slab& slab) override {
    write_dense_cells(slab.cells, buffer_, [this](std::string_view bytes) { file_.write(bytes); });
  }

  void finish() override {}

 private:
  support::OutputFile& file_;
  Grid buffer_;
};

}  // namespace

std::unique_ptr<GridReader> read_npy(const support::InputFile& file, const ReadOptions& options) {
  const NpyHeader header = parse_npy_header(file.bytes(), file.name());
  std::vector<FileAxis> axes;
  axes.reserve(header.shape.size());
  for (const std::int64_t length : header.shape) axes.push_back({.length = length});
  const AxisMapping mapping = map_axes(std::move(axes), options, file.name());
  GridMetadata metadata{.name = file.name(), .dtype = header.dtype};
  mapping.describe_axes(metadata);
  return read_raw_array(file, header.layout, mapping, std::move(metadata));
}

std::unique_ptr<GridWriter> create_npy(support::OutputFile& file, const GridMetadata& metadata) {
  if (channel_count(metadata.notation) > 1 || metadata.masked) {
    support::fail("{}: .npy cannot store colors or a mask; use .tif", file.name());
  }
  return std::make_unique<NpyWriter>(file, metadata);
}

}  // namespace gridreach::cli::formats
