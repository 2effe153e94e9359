#include "modules/volume/volume_writer.hpp"

#include <isa-l/igzip_lib.h>

#include <vector>

#include "formats/grid/raw_array.hpp"
#include "support/text.hpp"

namespace gridreach::cli::volume {
namespace {

class VolumeWriter : public formats::GridWriter {
 public:
  VolumeWriter(support::OutputFile& file, bool compresses, std::string_view header)
      : file_(file), compresses_(compresses) {
    isal_deflate_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = tables_.data();
    stream_.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    stream_.gzip_flag = IGZIP_GZIP;
    append(header);
  }

  void write(const Slab& slab) override {
    formats::write_dense_cells(slab.cells, dense_,
                               [this](std::string_view bytes) { append(bytes); });
  }

  void finish() override {
    stream_.end_of_stream = 1;
    while (compresses_ && stream_.internal_state.state != ZSTATE_END) deflate();
  }

 private:
  void append(std::string_view bytes) {
    if (!compresses_) return file_.write(bytes);
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, 1 << 30);
      // ISA-L only reads its input.
      stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece.data()));
      stream_.avail_in = static_cast<std::uint32_t>(piece.size());
      while (stream_.avail_in > 0) deflate();
      bytes.remove_prefix(piece.size());
    }
  }

  void deflate() {
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output_.data());
    stream_.avail_out = static_cast<std::uint32_t>(output_.size());
    if (isal_deflate(&stream_) != COMP_OK) support::fail("{}: cannot compress", file_.name());
    file_.write({output_.data(), output_.size() - stream_.avail_out});
  }

  support::OutputFile& file_;
  bool compresses_;
  isal_zstream stream_{};
  std::vector<std::uint8_t> tables_ = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
  std::vector<char> output_ = std::vector<char>(1 << 18);
  Grid dense_;
};

}  // namespace

OutputAxes get_output_axes(const formats::GridMetadata& metadata) {
  // Slices that --batch z processed separately are still a volume.
  const bool has_batch_axis =
      metadata.has_batch_axis() &&
      !(metadata.orientation && metadata.shape.size() <= 3 &&
        formats::make_axis(metadata.axes[0].name, 1).kind == formats::AxisKind::spatial);
  OutputAxes axes;
  for (int axis = metadata.shape.size() - 1; axis >= (has_batch_axis ? 1 : 0); --axis) {
    axes.lengths.push_back(metadata.shape[axis]);
    if (!metadata.voxel_size.empty()) axes.sizes.push_back(metadata.voxel_size[axis]);
  }
  if (has_batch_axis) {
    axes.batch_length = metadata.shape[0];
    axes.batch_kind = metadata.axes[0].kind;
  }
  return axes;
}

std::unique_ptr<formats::GridWriter> create_volume_writer(support::OutputFile& file,
                                                          bool compresses,
                                                          std::string_view header) {
  return std::make_unique<VolumeWriter>(file, compresses, header);
}

}  // namespace gridreach::cli::volume
