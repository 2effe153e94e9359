// Contracts a raster to a graph. Uncertain cells are indexed by rank queries on their bit mask. On
// smooth ground most of them are adjacent to one region only and yield no edge, so edges are
// collected first, and only the keys and regions that they refer to are sorted and numbered.

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "band/band_graph.hpp"
#include "core/base/radix_sort.hpp"

namespace gridreach::band {
namespace {

constexpr std::uint32_t unassigned = std::numeric_limits<std::uint32_t>::max();

class GraphExtractor {
 public:
  GraphExtractor(Prober& prober, const BandBox& box)
      : prober_(prober),
        terrain_(prober.terrain()),
        box_(box),
        uncertain_(terrain_.cells.shape),
        strip_edges_(static_cast<std::size_t>(prober.count_strips())) {}

  BoxGraph extract() && {
    if (prober_.connects(box_.inner)) {
      return {{1, 1, {}}, {box_.inner.low, box_.inner.high}, {{0, 1}, {0, 1}}};
    }
    find_uncertain_cells();
    cell_ids_.resize(cell_count_);
    for_each_uncertain_cell([&](Voxel cell, std::uint32_t index, Edges& edges) {
      connect_regions(cell, index, edges);
    });
    for_each_uncertain_cell(
        [&](Voxel cell, std::uint32_t index, Edges& edges) { connect_cells(cell, index, edges); });
    number_nodes();
    rank_keys();
    sort_edges();
    return std::move(result_);
  }

 private:
  /// Provisional edges: `from` and `to` are ids, and `low` and `high` index the uncertain cells
  /// that the edge needs. The ids are the regions, then the two faces, then the uncertain cells.
  /// Each list has its own cache line, as threads append to them.
  struct alignas(64) Edges : base::Buffer<BandEdge> {};

  [[nodiscard]] std::uint32_t get_face_id(std::uint8_t face) const { return max_region_ + face; }
  [[nodiscard]] std::uint32_t get_cell_id(std::uint32_t index) const {
    return max_region_ + last_face + 1 + index;
  }

  void find_uncertain_cells() {
    prober_.threshold(box_.outer, uncertain_);
    max_region_ = prober_.max_region();
    const std::span<simd::Word> words = uncertain_.words();
    const std::span<const simd::Word> inner = prober_.mask().words();
    ranks_.resize(words.size());
    std::uint32_t count = 0;
    for (std::size_t word = 0; word < words.size(); ++word) {
      ranks_[word] = count;
      count += static_cast<std::uint32_t>(std::popcount(words[word] &= ~inner[word]));
    }
    cell_count_ = count;
  }

  [[nodiscard]] std::uint32_t get_cell_index(Voxel cell) const {
    return simd::count_bits_before(
        uncertain_.get_row(0), ranks_.data(),
        static_cast<std::uint64_t>(uncertain_.get_position(cell.slice, cell.row, cell.column)));
  }

  template <class Visit>
  void for_each_uncertain_cell(Visit visit) {
    prober_.for_each_strip([&](std::int64_t strip, std::int64_t first, std::int64_t end) {
      Edges& edges = strip_edges_[static_cast<std::size_t>(strip)];
      std::uint32_t index = get_cell_index({0, first, 0});
      for_each_set_cell(uncertain_, first, end, [&](Voxel cell) { visit(cell, index++, edges); });
    });
  }

  /// A cell that is adjacent to a region or on a face is connected to it whenever it is usable, so
  /// it takes that id, and is an edge from there to each other one.
  void connect_regions(Voxel cell, std::uint32_t index, Edges& edges) {
    std::uint32_t id = unassigned;
    const auto connect = [&](std::uint32_t other) {
      if (id == unassigned) id = other;
      if (id != other) edges.push_back({id, other, index, index});
    };
    for (NeighborBits bits = prober_.find_adjacent_regions(cell); bits != 0; bits &= bits - 1) {
      connect(prober_.get_region(get_neighbor(cell, std::countr_zero(bits))));
    }
    for (const std::uint8_t face : {first_face, last_face}) {
      if (terrain_.face_axis && (prober_.get_faces(cell) & face) != 0) connect(get_face_id(face));
    }
    cell_ids_[index] = id == unassigned ? get_cell_id(index) : id;
  }

  void connect_cells(Voxel cell, std::uint32_t index, Edges& edges) const {
    NeighborBits bits = read_neighbor_bits(uncertain_, cell) & earlier_neighbors;
    if (bits != 0) bits &= prober_.get_allowed_steps(cell);
    for (; bits != 0; bits &= bits - 1) {
      const std::uint32_t other = get_cell_index(get_neighbor(cell, std::countr_zero(bits)));
      if (cell_ids_[index] != cell_ids_[other]) {
        edges.push_back({cell_ids_[index], cell_ids_[other], index, other});
      }
    }
  }

  /// Replaces ids with nodes, terminals first. Numbers the cells that edges need in `cell_levels_`.
  void number_nodes() {
    BandGraph& graph = result_.graph;
    base::Buffer<std::uint32_t> nodes(get_cell_id(cell_count_), unassigned);
    const auto get_node = [&](std::uint32_t id) {
      if (nodes[id] == unassigned) nodes[id] = graph.node_count++;
      return nodes[id];
    };
    for (const Voxel point : terrain_.points) get_node(prober_.get_region(point));
    const std::span<const std::uint8_t> faces = prober_.region_faces();
    if (!faces.empty()) {
      for (const std::uint8_t face : {first_face, last_face}) get_node(get_face_id(face));
    }
    for (std::size_t region = 1; region < faces.size(); ++region) {
      if (faces[region] != 0) nodes[region] = nodes[get_face_id(faces[region])];
    }
    graph.terminal_count = graph.node_count;

    cell_levels_ = std::move(cell_ids_);
    std::ranges::fill(cell_levels_, 0);
    for (Edges& edges : strip_edges_) {
      for (BandEdge& edge : edges) {
        edge.from = get_node(edge.from);
        edge.to = get_node(edge.to);
        cell_levels_[edge.low] = cell_levels_[edge.high] = 1;
      }
    }
    for (std::uint32_t& slot : cell_levels_) {
      const std::uint32_t is_needed = slot;
      slot = needed_cell_count_ | (is_needed - 1);
      needed_cell_count_ += is_needed;
    }
  }

  /// Replaces keys with their ranks, so that an edge takes 16 bytes whatever the cell type.
  void rank_keys() {
    struct Entry {
      Key key;
      std::uint32_t index;
    };
    base::Buffer<Entry> entries(needed_cell_count_ + 2UZ);
    entries[needed_cell_count_] = {box_.inner.low, cell_count_};
    entries[needed_cell_count_ + 1] = {box_.inner.high, cell_count_ + 1};
    for_each_uncertain_cell([&](Voxel cell, std::uint32_t index, Edges& /*edges*/) {
      const std::uint32_t slot = cell_levels_[index];
      if (slot != unassigned) entries[slot] = {terrain_.get_key(cell), index};
    });
    base::radix_sort(entries, box_.outer.high - box_.outer.low,
                     [low = box_.outer.low](const Entry& entry) { return entry.key - low; });

    std::vector<Key>& levels = result_.levels;
    cell_levels_.resize(cell_count_ + 2UZ);
    for (const Entry& entry : entries) {
      if (levels.empty() || levels.back() != entry.key) levels.push_back(entry.key);
      cell_levels_[entry.index] = static_cast<std::uint32_t>(levels.size() - 1);
    }
    result_.box = {.outer = {0, levels.size() - 1},
                   .inner = {cell_levels_[cell_count_], cell_levels_[cell_count_ + 1]}};
  }

  /// Gives each edge its levels, and counting-sorts the edges by `high`.
  void sort_edges() {
    const std::uint32_t inner_low = cell_levels_[cell_count_];
    const std::uint32_t inner_high = cell_levels_[cell_count_ + 1];
    std::vector<std::size_t> offsets(result_.levels.size() - inner_high + 1);
    for (Edges& edges : strip_edges_) {
      for (BandEdge& edge : edges) {
        const auto [low, high] = std::minmax(cell_levels_[edge.low], cell_levels_[edge.high]);
        edge.low = std::min(low, inner_low);
        edge.high = std::max(high, inner_high);
        ++offsets[edge.high - inner_high + 1];
      }
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    base::Buffer<BandEdge>& sorted = result_.graph.edges;
    sorted.resize(offsets.back());
    for (const Edges& edges : strip_edges_) {
      for (const BandEdge& edge : edges) sorted[offsets[edge.high - inner_high]++] = edge;
    }
  }

  Prober& prober_;
  const Terrain& terrain_;
  BandBox box_;
  strips::BitGrid uncertain_;
  /// For each word, the number of uncertain cells before it.
  base::Buffer<std::uint32_t> ranks_;
  std::uint32_t max_region_ = 0, cell_count_ = 0, needed_cell_count_ = 0;
  base::Buffer<std::uint32_t> cell_ids_, cell_levels_;
  std::vector<Edges> strip_edges_;
  BoxGraph result_;
};

}  // namespace

BoxGraph extract_graph(Prober& prober, const BandBox& box) {
  return GraphExtractor(prober, box).extract();
}

}  // namespace gridreach::band
