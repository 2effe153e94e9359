#include "modules/volume/volume_reader.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "formats/grid/cell_decoding.hpp"
#include "formats/grid/data_file.hpp"
#include "formats/grid/hyperslab_reader.hpp"
#include "modules/inflate/inflate_stream.hpp"
#include "support/text.hpp"

namespace gridreach::cli::volume {
namespace {

constexpr std::int64_t piece_bytes = 1 << 21;

/// Reads the cells in file order, restarting a gzip stream only to go back.
class SequentialReader : public formats::HyperslabReader {
 public:
  SequentialReader(formats::GridMetadata metadata, formats::AxisMapping mapping, VolumeData data,
                   std::int64_t array_bytes)
      : data_(std::move(data)), end_(data_.skipped_bytes + array_bytes) {
    metadata_ = std::move(metadata);
    mapping_ = std::move(mapping);
    metadata_.decodes = true;
    metadata_.reader_bytes = 3 * piece_bytes + (data_.load_all ? array_bytes : 0) +
                             (data_.file.has_path() ? 0 : std::ssize(data_.file.bytes()));
    if (data_.load_all) return;
    restart();
    // The trailer has the length modulo 2^32, but only of the last member of the stream.
    const std::string_view bytes = data_.file.bytes();
    std::uint32_t length = 0;
    if (bytes.size() >= sizeof length)
      std::memcpy(&length, bytes.end() - sizeof length, sizeof length);
    constexpr double max_deflate_ratio = 1032;
    if (static_cast<double>(end_) > max_deflate_ratio * static_cast<double>(bytes.size())) reject();
    if (length != static_cast<std::uint32_t>(end_)) verify_rest();
  }

 private:
  [[noreturn]] void reject() const {
    support::fail(
        "{}: is damaged or truncated: its compressed data does not hold the {} bytes that "
        "its header claims",
        metadata_.name, end_);
  }

  void restart() {
    stream_.start(inflate::Wrapper::gzip,
                  [file = data_.file, rest = data_.file.bytes().substr(data_.offset)]() mutable {
                    file.release({file.bytes().data(), rest.data()});
                    const std::string_view piece = rest.substr(0, piece_bytes);
                    rest.remove_prefix(piece.size());
                    return piece;
                  });
  }

  void verify_rest() {
    if (std::exchange(is_verified_, true)) return;
    if (!stream_.skip(end_ - stream_.get_position()) || !stream_.finish()) reject();
  }

  void read_bytes(std::int64_t offset, std::int64_t size, char* output) {
    if (data_.load_all) {
      if (!loaded_) loaded_ = data_.load_all();
      std::memcpy(output, loaded_.get() + offset, static_cast<std::size_t>(size));
      return;
    }
    offset += data_.skipped_bytes;
    if (stream_.get_position() > offset) restart();
    if (!stream_.skip(offset - stream_.get_position()) || !stream_.read(output, size)) reject();
  }

  /// Reads `count` cells that are `step_bytes` apart.
  void read_run(std::int64_t offset, std::int64_t count, std::int64_t step_bytes, char* output) {
    const std::int64_t size = size_of(metadata_.dtype);
    if (step_bytes == size) return read_bytes(offset, count * size, output);
    const std::int64_t piece_cells = std::max<std::int64_t>(piece_bytes / step_bytes, 1);
    for (std::int64_t done = 0; done < count; done += piece_cells) {
      const std::int64_t cells = std::min(piece_cells, count - done);
      piece_.resize(static_cast<std::size_t>((cells - 1) * step_bytes + size));
      read_bytes(offset + done * step_bytes, std::ssize(piece_), piece_.data());
      for (std::int64_t i = 0; i < cells; ++i, output += size)
        std::memcpy(output, piece_.data() + i * step_bytes, static_cast<std::size_t>(size));
    }
  }

  void read_hyperslab(const formats::Hyperslab& box, char* cells, std::uint8_t* /*mask*/) override {
    struct Loop {
      std::int64_t count, step_bytes;
    };
    const std::int64_t size = size_of(metadata_.dtype);
    std::vector<Loop> loops;  // The innermost first, with contiguous axes merged.
    std::int64_t first = 0, step = size, total = 1;
    for (std::size_t axis = box.count.size(); axis-- > 0; step *= mapping_.axes[axis].length) {
      first += box.start[axis] * step;
      total *= box.count[axis];
      if (!loops.empty() && loops.back().count * loops.back().step_bytes == step) {
        loops.back().count *= box.count[axis];
      } else if (box.count[axis] > 1) {
        loops.push_back({box.count[axis], step});
      }
    }
    const Loop run = loops.empty() ? Loop{1, size} : loops[0];
    for (std::int64_t index = 0; index < total / run.count; ++index) {
      std::int64_t offset = first, rest = index;
      for (const Loop& loop : loops | std::views::drop(1)) {
        offset += rest % loop.count * loop.step_bytes;
        rest /= loop.count;
      }
      read_run(offset, run.count, run.step_bytes, cells + index * run.count * size);
    }
    if (data_.is_byte_swapped) formats::swap_bytes(cells, total, size);
    const std::size_t outer = mapping_.kept[0];
    if (!data_.load_all && box.start[outer] + box.count[outer] == mapping_.axes[outer].length)
      verify_rest();
  }

  VolumeData data_;
  /// Of the cells in the decompressed stream.
  std::int64_t end_;
  inflate::InflateStream stream_;
  bool is_verified_ = false;
  std::shared_ptr<const char> loaded_;
  std::string piece_;
};

/// Moves the origin to the selected indices, and the columns of the grid's axes to the front.
void select_orientation(const formats::AxisMapping& mapping,
                        const std::vector<std::size_t>& oriented_axes,
                        formats::VolumeOrientation::Affine& affine) {
  std::vector<std::size_t> columns{0, 1, 2};
  std::ranges::stable_sort(columns, {}, [&](std::size_t column) {
    if (column >= oriented_axes.size()) return std::ssize(mapping.kept);
    return std::ranges::find(mapping.kept.rbegin(), mapping.kept.rend(), oriented_axes[column]) -
           mapping.kept.rbegin();
  });
  for (std::array<double, 4>& row : affine) {
    for (std::size_t column = 0; column < oriented_axes.size(); ++column)
      row[3] += row[column] * static_cast<double>(mapping.start[oriented_axes[column]]);
    row = {row[columns[0]], row[columns[1]], row[columns[2]], row[3]};
  }
}

}  // namespace

std::unique_ptr<formats::GridReader> read_volume(VolumeHeader header, VolumeData data,
                                                 const formats::ReadOptions& options) {
  formats::GridMetadata& metadata = header.metadata;
  auto array_bytes = static_cast<double>(size_of(metadata.dtype));
  for (const formats::FileAxis& axis : header.axes) array_bytes *= static_cast<double>(axis.length);
  const bool is_raw = !data.is_gzip && !data.load_all;
  if (data.offset < 0 || data.skipped_bytes < 0 ||
      array_bytes + static_cast<double>(data.skipped_bytes) > 0x1p60)
    support::fail("{}: is damaged: its header claims an impossible size or offset", metadata.name);
  formats::check_size(data.file.name(), std::ssize(data.file.bytes()),
                      static_cast<double>(data.offset) + (is_raw ? array_bytes : 0));
  if (data.file.has_path()) metadata.files.push_back(data.file.name());

  formats::AxisMapping mapping = formats::map_axes(std::move(header.axes), options, metadata.name);
  mapping.describe_axes(metadata);
  if (auto& orientation = metadata.orientation) {
    for (auto* affine : {&orientation->affine, &orientation->qform, &orientation->sform})
      select_orientation(mapping, header.oriented_axes, *affine);
  }
  if (!is_raw) {
    return std::make_unique<SequentialReader>(std::move(metadata), std::move(mapping),
                                              std::move(data),
                                              static_cast<std::int64_t>(array_bytes));
  }
  const formats::RawLayout layout{.offset = static_cast<std::size_t>(data.offset),
                                  .stored_bytes = size_of(metadata.dtype),
                                  .is_byte_swapped = data.is_byte_swapped};
  return formats::read_raw_array(data.file, layout, mapping, std::move(metadata));
}

std::string read_gzip_prefix(std::string_view bytes, std::int64_t size) {
  inflate::InflateStream stream;
  stream.start(inflate::Wrapper::gzip,
               [rest = bytes.substr(0, piece_bytes)]() mutable { return std::exchange(rest, {}); });
  std::string prefix(static_cast<std::size_t>(size), '\0');
  // Damage further on is reported with the cells.
  static_cast<void>(stream.read(prefix.data(), size));
  prefix.resize(static_cast<std::size_t>(stream.get_position()));
  return prefix;
}

}  // namespace gridreach::cli::volume
