#include "regions/sieve/adjacencies.hpp"

#include "core/strips/faces.hpp"
#include "regions/sieve/key_reader.hpp"

namespace gridreach::regions {
namespace {

class AdjacencyRecorder {
 public:
  AdjacencyRecorder(const strips::Strip& strip, const strips::ScanConfig& config,
                    std::span<const std::uint8_t> is_removable, StripRecords& records)
      : strip_(strip),
        config_(config),
        shape_(strip.scan.shape()),
        steps_(row_major(shape_)),
        keys_(strip.cut.slab.cells),
        is_keyed_(!config.predicate.is_transitive() || !config.predicate.aliases.empty()),
        is_removable_(is_removable.data()),
        records_(records) {}

  void record_faces() {
    if (!is_keyed_) {
      // About one per run and axis. Unused capacity is never paged in.
      records_.adjacencies[0].reserve(2 * std::size_t{strip_.scan.run_count()});
      const strips::FaceVisitor add = [&](int, std::span<const strips::Faces> list) {
        add_faces(list);
      };
      strips::for_each_face(strip_, strips::FaceChoice::sufficient, add);
      strips::for_each_wrapped_face(strip_, config_.wrap, add);
      return;
    }
    strips::for_each_face(strip_, strips::FaceChoice::unlinked,
                          [&](int axis, auto list) { add_keyed_faces(list, steps_[axis]); });
    strips::for_each_wrapped_face(strip_, config_.wrap, [&](int axis, auto list) {
      // A wrap strip has the grid's last slice first. On other axes the last index comes later.
      add_keyed_faces(list, steps_[axis] * (axis == scan::slice_axis ? 1 : 1 - shape_[axis]));
    });
  }

  /// The scan's candidate filter for diagonal links drops each pair of cells of which one is linked
  /// to a cell between them. The regions of such a pair are also neighbors at a lower step rank.
  void record_diagonals() {
    const scan::Scan& scan = strip_.scan;
    const scan::Neighborhood neighborhood = scan::make_neighborhood(
        shape_, config_.connectivity_rank, {},
        scan.runs().inside != nullptr ? scan::Outside::any : scan::Outside::none);
    constexpr int first_corner_direction = 9;
    simd::BlockMask mask;
    simd::BlockPositions offsets;
    for (std::int64_t first = strip_.own_begin() / simd::block_cells * simd::block_cells;
         first < scan.cells(); first += simd::block_cells) {
      const std::int64_t count = std::min(simd::block_cells, scan.cells() - first);
      const std::span words(mask.data(), static_cast<std::size_t>(simd::count_words(count)));
      for (int index = scan::scan_axes; index < std::ssize(neighborhood.directions); ++index) {
        const scan::Direction& direction = neighborhood.directions[index];
        if (direction.distance == 0 || first + count <= direction.distance) continue;
        if (scan.filter_planes(direction.candidates, first / simd::word_bits, words) == 0) continue;
        simd::clip_bits(words, std::max(strip_.own_begin(), direction.distance) - first, count);
        for (const int offset : std::span(offsets.data(), simd::list_bits(words, offsets))) {
          add_cells(first + offset, first + offset - direction.distance,
                    index < first_corner_direction ? 1 : 2);
        }
      }
      base::check_cancellation_after(first, simd::block_cells);
    }
  }

  /// The diagonal steps from index 0 of the periodic row or column axis to its last index.
  void record_wrapped_diagonals(int axis) {
    const std::int64_t period = steps_[axis] * shape_[axis];
    for (std::int64_t start = 0; start < strip_.scan.cells(); start += period) {
      for (std::int64_t cell = start; cell < start + steps_[axis]; ++cell) {
        for (int code = 0; code < 27; ++code) {
          const std::array step{code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
          const auto rank = static_cast<int>(2 - std::ranges::count(step, 0));
          if (step[axis] != -1 || rank == 0 || rank >= config_.connectivity_rank) continue;
          if (const auto neighbor = find_neighbor(cell, step)) add_cells(cell, *neighbor, rank);
        }
      }
    }
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> find_neighbor(std::int64_t cell,
                                                          const std::array<int, 3>& step) const {
    std::int64_t neighbor = 0;
    for (int axis = 0; axis < scan::scan_axes; ++axis) {
      std::int64_t index = cell / steps_[axis] % shape_[axis] + step[axis];
      if (config_.wrap[axis] && axis != scan::slice_axis)
        index = (index + shape_[axis]) % shape_[axis];
      if (index < 0 || index >= shape_[axis]) return std::nullopt;
      neighbor += index * steps_[axis];
    }
    return neighbor;
  }

  [[nodiscard]] bool is_needed(scan::RunId a, scan::RunId b) const {
    return a != b && (is_removable_[a] | is_removable_[b]) != 0;
  }

  /// Branch-free stream compaction.
  void add_faces(std::span<const strips::Faces> list) {
    base::Buffer<Adjacency>& pairs = records_.adjacencies[0];
    const std::uint8_t* const is_removable = is_removable_;
    const std::size_t old_size = pairs.size();
    pairs.resize(old_size + list.size());
    Adjacency* next = pairs.data() + old_size;
    for (const strips::Faces& faces : list) {
      *next = {faces.label, faces.earlier_label};
      next += is_removable[faces.label] | is_removable[faces.earlier_label];
    }
    pairs.resize(static_cast<std::size_t>(next - pairs.data()));
  }

  /// The cells of `earlier_label` lie `distance` before those of `label`.
  void add_keyed_faces(std::span<const strips::Faces> list, std::int64_t distance) {
    for (const strips::Faces& faces : list) {
      if (!is_needed(faces.label, faces.earlier_label)) continue;
      KeyedAdjacency pair{faces.label, faces.earlier_label, ~std::uint64_t{0}, ~std::uint64_t{0}};
      for (std::int64_t cell = faces.position; cell < faces.position + faces.count; ++cell) {
        pair.a_key = std::min(pair.a_key, keys_[cell]);
        pair.b_key = std::min(pair.b_key, keys_[cell - distance]);
      }
      records_.keyed_adjacencies[0].push_back(pair);
    }
  }

  void add_cells(std::int64_t a_cell, std::int64_t b_cell, int rank) {
    const scan::Runs& runs = strip_.scan.runs();
    const scan::RunId a = runs.label_at(a_cell), b = runs.label_at(b_cell);
    if (a == 0 || b == 0 || !is_needed(a, b)) return;
    if (is_keyed_) {
      records_.keyed_adjacencies[rank].push_back({a, b, keys_[a_cell], keys_[b_cell]});
    } else {
      records_.adjacencies[rank].push_back({a, b});
    }
  }

  const strips::Strip& strip_;
  const strips::ScanConfig& config_;
  Shape shape_;
  Strides steps_;
  KeyReader keys_;
  bool is_keyed_;
  const std::uint8_t* is_removable_;
  StripRecords& records_;
};

}  // namespace

void record_adjacencies(const strips::Strip& strip, const strips::ScanConfig& config,
                        std::span<const std::uint8_t> is_removable, StripRecords& records) {
  AdjacencyRecorder recorder(strip, config, is_removable, records);
  recorder.record_faces();
  if (config.connectivity_rank == 1) return;
  recorder.record_diagonals();
  for (const int axis : {scan::row_axis, scan::column_axis}) {
    if (config.wrap[axis]) recorder.record_wrapped_diagonals(axis);
  }
}

}  // namespace gridreach::regions
