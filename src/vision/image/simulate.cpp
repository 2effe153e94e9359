#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "gridreach/error.hpp"
#include "gridreach/vision_color.hpp"
#include "vision/color/viewer_model.hpp"
#include "vision/image/pixels.hpp"

namespace gridreach {
namespace {

// Linear light is in fixed point, so that every machine gives the same levels. Three fields share
// a word, and one addition moves all the channels. They are biased to stay positive: no viewer
// sees less than -1 or more than 2.
constexpr int field_bits = 21;
constexpr int fraction_bits = 18;
constexpr int index_bits = 13;
constexpr std::size_t steps = 1U << index_bits;

/// Levels for light from -1 to 2, clipped. A step is at most 0.4 levels.
const std::array<std::uint8_t, 3 * steps>& get_level_table() {
  static const auto table = [] {
    std::array<std::uint8_t, 3 * steps> levels{};
    for (std::size_t i = 0; i < steps; ++i) {
      const double light = (static_cast<double>(i) + 0.5) / steps;
      levels[steps + i] = static_cast<std::uint8_t>(std::lround(vision::encode_srgb(light)));
      levels[2 * steps + i] = 255;
    }
    return levels;
  }();
  return table;
}

/// The model as sums of table entries, one for each input channel.
class Simulator {
 public:
  Simulator(const vision::ViewerModel& model, double severity) {
    const auto fixed = [](double value) { return std::llrint(value * (1 << fraction_bits)); };
    for (std::size_t in = 0; in < 3; ++in) {
      for (std::size_t level = 0; level < 256; ++level) {
        const double light = vision::decode_srgb(static_cast<std::uint8_t>(level));
        separation_terms_[in][level] =
            static_cast<std::int32_t>(fixed(model.separation_normal[in] * light));
        for (std::size_t half_plane = 0; half_plane < 2; ++half_plane) {
          for (std::size_t out = 0; out < 3; ++out) {
            const double weight =
                std::lerp(in == out ? 1 : 0, model.projections[half_plane][out][in], severity);
            const auto term = static_cast<std::uint64_t>(fixed(weight * light + (in == 0 ? 1 : 0)));
            terms_[half_plane][in][level] += term << (field_bits * out);
          }
        }
      }
    }
  }

  /// `above` is the row before, whose result lies before `out`; or null. Both are dense.
  template <std::size_t Channels>
  void simulate_row(const std::uint8_t* in, const std::uint8_t* above, std::size_t bytes,
                    std::uint8_t* out) const {
    constexpr std::size_t block = 32 * Channels;
    std::size_t start = 0;
    for (; start + block <= bytes; start += block) {
      // Most of a drawing repeats the row above.
      if (above != nullptr && std::memcmp(in + start, above + start, block) == 0) {
        std::memcpy(out + start, out + start - bytes, block);
      } else {
        simulate_pixels<Channels>(in + start, block, out + start);
      }
    }
    simulate_pixels<Channels>(in + start, bytes - start, out + start);
  }

 private:
  template <std::size_t Channels>
  void simulate_pixels(const std::uint8_t* in, std::size_t bytes, std::uint8_t* out) const {
    const std::uint8_t* levels = levels_;
    constexpr int dropped = fraction_bits - index_bits;
    constexpr std::uint64_t index_mask = (1U << (field_bits - dropped)) - 1;
    for (std::size_t i = 0; i < bytes; i += Channels) {
      const std::size_t r = in[i];
      const std::size_t g = in[i + 1];
      const std::size_t b = in[i + 2];
      const auto side = static_cast<std::uint32_t>(
          separation_terms_[0][r] + separation_terms_[1][g] + separation_terms_[2][b]);
      const auto& terms = terms_[side >> 31U];
      const std::uint64_t light = (terms[0][r] + terms[1][g] + terms[2][b]) >> dropped;
      out[i] = levels[light & index_mask];
      out[i + 1] = levels[light >> field_bits & index_mask];
      out[i + 2] = levels[light >> (2 * field_bits)];
      if constexpr (Channels == 4) out[i + 3] = in[i + 3];
    }
  }

  template <class T>
  using ByChannelAndLevel = std::array<std::array<T, 256>, 3>;

  const std::uint8_t* levels_ = get_level_table().data();
  ByChannelAndLevel<std::int32_t> separation_terms_{};
  std::array<ByChannelAndLevel<std::uint64_t>, 2> terms_{};
};

}  // namespace

Grid simulate(const ImageView& image, Viewer viewer, const SimulateOptions& options) {
  vision::validate_image(image.shape);
  if (std::isnan(options.severity) || options.severity < 0 || options.severity > 1) {
    throw ArgumentError("severity", "must be from 0 to 1");
  }
  const std::int64_t rows = image.shape[0];
  const std::int64_t columns = image.shape[1];
  const std::int64_t channels = image.shape[2];
  const vision::StripExecutor executor(options.threads, rows * columns, options.checkpoint);
  Grid result(DType::uint8, image.shape);
  if (channels < 3 || columns == 0) {
    copy(image, result.span());
    return result;
  }
  const Simulator simulator(vision::get_viewer_model(viewer), options.severity);
  const auto out = result.as<std::uint8_t>();
  const auto simulate_row =
      channels == 3 ? &Simulator::simulate_row<3> : &Simulator::simulate_row<4>;
  const bool dense = image.strides[1] == channels && image.strides[2] == 1;
  const auto bytes = static_cast<std::size_t>(columns * channels);
  executor.for_each_strip(rows, vision::get_strip_rows(columns), [&](auto first, auto last) {
    if (!dense)
      copy(AnyGridView(image).slice(0, first, last - first),
           result.span().slice(0, first, last - first));
    for (std::int64_t row = first; row < last; ++row) {
      std::uint8_t* out_row = &out(row, 0, 0);
      const std::uint8_t* above = dense && row > first ? &image(row - 1, 0, 0) : nullptr;
      (simulator.*simulate_row)(dense ? &image(row, 0, 0) : out_row, above, bytes, out_row);
    }
  });
  return result;
}

}  // namespace gridreach
