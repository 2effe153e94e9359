#include "formats/grid/measurements.hpp"

#include <limits>

#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

/// Only rasters have anything to convert, and their slabs are dense.
class MeasurementReader : public GridReader {
 public:
  explicit MeasurementReader(std::unique_ptr<GridReader> stored) : stored_(std::move(stored)) {
    metadata_ = stored_->metadata();
    metadata_.reader_bytes +=
        metadata_.cell_bytes() * cell_count(make_slab_shape(metadata_.shape, 1));
    metadata_.dtype = DType::float64;
    metadata_.nodata.reset();
    metadata_.masked = false;
    metadata_.scale = 1;
    metadata_.offset = 0;
  }

  Slab read(std::int64_t first, std::int64_t layers, SlabBuffer& buffer) override {
    const AnyGridSpan output =
        reserve_grid(buffer.cells, DType::float64, make_slab_shape(metadata_.shape, layers));
    for (std::int64_t layer = 0; layer < layers; ++layer) {
      convert(stored_->read(first + layer, 1, layer_), output.slice(0, layer, 1).as<double>().data);
    }
    return {.cells = output};
  }

 private:
  void convert(const Slab& slab, double* out) const {
    const GridMetadata& stored = stored_->metadata();
    const auto* hidden = static_cast<const std::uint8_t*>(slab.mask.data);
    dispatch(stored.dtype, [&]<class T>(T) {
      const std::optional<T> nodata = stored.nodata ? stored.nodata->as<T>() : std::nullopt;
      const T* cells = static_cast<const T*>(slab.cells.data);
      for (std::int64_t i = 0, count = cell_count(slab.cells.shape); i < count; ++i) {
        const bool absent = cells[i] == nodata || (hidden != nullptr && hidden[i] != 0);
        out[i] = absent ? std::numeric_limits<double>::quiet_NaN()
                        : static_cast<double>(cells[i]) * stored.scale + stored.offset;
      }
    });
  }

  std::unique_ptr<GridReader> stored_;
  SlabBuffer layer_;
};

}  // namespace

std::unique_ptr<GridReader> as_measurements(std::unique_ptr<GridReader> stored) {
  const GridMetadata& metadata = stored->metadata();
  if (metadata.notation != Notation::numbers)
    support::fail("{}: its cells are not numbers", metadata.name);
  if (!metadata.nodata && !metadata.masked && metadata.scale == 1 && metadata.offset == 0)
    return stored;
  return std::make_unique<MeasurementReader>(std::move(stored));
}

}  // namespace gridreach::cli::formats
