#include "core/scan/scan.hpp"

#include <algorithm>

#include "core/base/disjoint_sets.hpp"
#include "core/base/parallel.hpp"
#include "core/scan/compare.hpp"
#include "core/scan/label_copy.hpp"

namespace gridreach::scan {
namespace {

/// A mask's bytes are read as they are.
const ConnectivityPredicate plain_bytes;

}  // namespace

void Scan::scan(const ScanInput& input) {
  prepare(input);
  const std::int64_t words = simd::count_words(cells_);
  for (std::int64_t first = 0; first < words; first += simd::block_words) {
    const std::int64_t end = std::min(first + simd::block_words, words);
    mask_block(first, end - first);
    predicate_->groups_by_value ? group_block(first, end - first) : join_block(first, end - first);
    base::check_cancellation_after(first * simd::word_bits, (end - first) * simd::word_bits);
  }
}

void Scan::prepare(const ScanInput& input) {
  predicate_ = input.predicate;
  retained_ = input.retained;
  shape_ = input.cells.shape;
  shape_[column_axis] *= predicate_->cells_per_item();
  cells_ = cell_count(shape_);
  has_mask_ = static_cast<bool>(input.mask);
  has_outside_ = has_mask_ || !predicate_->excluded.empty() || predicate_->is_threshold() ||
                 is_float(predicate_->dtype);
  const bool by_value = predicate_->kind == ConnectivityPredicate::Kind::equal && !has_mask_;
  const Outside outside = !has_outside_ ? Outside::none
                          : by_value    ? Outside::by_value
                                        : Outside::any;
  neighborhood_ = make_neighborhood(
      shape_, predicate_->groups_by_value ? 1 : input.connectivity_rank, *predicate_, outside);

  const std::int64_t words = simd::count_words(cells_);
  // Readers of retained faces may step diagonally, also where the scan itself does not.
  const std::int64_t diagonal_cells =
      retained_.faces && shape_[row_axis] > 1 ? shape_[column_axis] : 0;
  const std::int64_t margin =
      simd::count_words(std::max(neighborhood_.behind, neighborhood_.ahead) + diagonal_cells) + 2;
  const auto reset = [&](base::SlidingBuffer<simd::Word>& buffer, bool whole) {
    buffer.reset({words, simd::block_words, whole ? words : margin, margin});
  };
  reset(starts_, true);
  if (retained_.first_cell_candidates) reset(first_cell_candidates_, true);
  if (has_outside_) reset(planes_[plane::inside], true);
  for (int number = 0; number < std::ssize(neighborhood_.directions); ++number) {
    if (neighborhood_.directions[number].distance == 0) continue;
    const bool whole = retained_.faces && number < scan_axes;
    reset(planes_[plane::link(number)], whole);
    if (number == row_axis || number == column_axis) reset(planes_[plane::edge(number)], whole);
  }
  cell_reader_.reset(input.cells, *predicate_, simd::block_cells, margin * simd::word_bits);
  if (has_mask_) mask_reader_.reset(input.mask, plain_bytes, simd::block_cells, 0);
  all_ranks_.reset({words + 1, words + 1, 0, 0});
  ranks_ = all_ranks_.append(words + 1);

  const std::span<RunId> workspace = input.workspace.empty() ? own_sets_ : input.workspace;
  runs_ = {starts_.at(0), ranks_, has_outside_ ? plane(plane::inside) : nullptr, workspace.data()};
  capacity_ = input.workspace.empty() ? 0 : workspace.size();
  run_count_ = joins_ = 0;
  value_groups_ = {};
}

void Scan::mask_block(std::int64_t first_word, std::int64_t words) {
  const auto size = static_cast<std::size_t>(words);
  const std::int64_t first = first_word * simd::word_bits;
  const std::int64_t count = std::min(words * simd::word_bits, cells_ - first);
  link_faces(first_word, words);

  std::array<PlaneTerm, 1 + scan_axes> terms{};
  std::size_t used = 0;
  const auto drop_links = [&](int axis) {
    if (shape_[axis] > 1) terms[used++] = {0, plane::link(axis), simd::FilterTerm::Role::drop};
  };
  const auto append = [&](base::SlidingBuffer<simd::Word>& buffer) {
    const std::span out(buffer.append(words), size);
    filter_block({terms.data(), used}, first_word, out);
    simd::clip_bits(out, 0, count);
    return out;
  };
  if (has_outside_) terms[used++] = {0, plane::inside, simd::FilterTerm::Role::keep};
  drop_links(column_axis);
  run_count_ = simd::rank_words(append(starts_), run_count_, &ranks_[first_word]);
  ranks_[first_word + words] = run_count_;
  if (retained_.first_cell_candidates) {
    drop_links(row_axis);
    drop_links(slice_axis);
    append(first_cell_candidates_);
  }
}

void Scan::link_faces(std::int64_t first_word, std::int64_t words) {
  const auto size = static_cast<std::size_t>(words);
  const std::int64_t first = first_word * simd::word_bits;
  const std::int64_t count = std::min(words * simd::word_bits, cells_ - first);
  simd::BlockMask unused;
  simd::Word* const inside = has_outside_ ? planes_[plane::inside].append(words) : unused.data();
  std::array<std::int64_t, scan_axes> distances{1, 1, 1};
  std::array<simd::Word*, scan_axes> links{unused.data(), unused.data(), unused.data()};
  std::size_t faces = 0;
  for (int axis = 0; axis < scan_axes; ++axis) {
    if (shape_[axis] < 2) continue;
    const std::int64_t step = distances[faces] = neighborhood_.directions[axis].distance;
    links[faces++] = planes_[plane::link(axis)].append(words);
    if (axis == slice_axis) continue;
    simd::fill_periodic(first, step * shape_[axis], step,
                        {planes_[plane::edge(axis)].append(words), size});
  }

  if (predicate_->kind == ConnectivityPredicate::Kind::packed_bits) {
    std::copy_n(static_cast<const simd::Word*>(cell_reader_.at(first_word)), words, inside);
  } else if (predicate_->kind == ConnectivityPredicate::Kind::any) {
    simd::find_nonzero(cell_reader_.load(first, count), count, inside);
  } else if (predicate_->is_threshold()) {
    find_in_range(*predicate_, cell_reader_.load(first, count), count, inside);
  } else {
    const std::span used(distances.data(), std::max<std::size_t>(faces, 2));
    compare_faces(*predicate_,
                  {cell_reader_.load(first, count), count, first, used, inside, links});
  }
  if (has_mask_) {
    simd::find_nonzero(mask_reader_.load(first, count), count, unused.data());
    for (std::int64_t word = 0; word < words; ++word) inside[word] &= ~unused[word];
  }

  for (std::size_t axis = 0, face = 0; axis < scan_axes; ++axis) {
    const Direction& direction = neighborhood_.directions[axis];
    if (direction.distance == 0) continue;
    const std::span link(links[face++], size);
    if (!direction.candidates.empty()) filter_block(direction.candidates, first_word, link);
    simd::clip_bits(link, direction.distance - first, count);
    // Links not known yet must read as absent, which at worst leaves a diagonal to be compared.
    std::fill_n(link.data() + size, simd::count_words(neighborhood_.ahead), 0);
  }
}

void Scan::join_block(std::int64_t first_word, std::int64_t words) {
  // If at most words / 8 mask words are nonzero, direct unions are faster than filtering redundant
  // links.
  const std::int64_t sparse_word_limit = words / 8;
  constexpr std::size_t max_directions = plane::max_directions - 1;
  std::array<simd::BlockMask, max_directions> masks;
  std::array<RunAdjacencies, max_directions> all, dense_adjacencies;
  auto all_end = all.begin(), dense_end = dense_adjacencies.begin();
  for (int number = 0; number < std::ssize(neighborhood_.directions); ++number) {
    const Direction& direction = neighborhood_.directions[number];
    if (direction.distance == 0 || number == column_axis) continue;
    std::int64_t nonzero_word_count =
        number < scan_axes ? words : link_diagonal(number, first_word, words);
    simd::Word* cells = planes_[plane::link(number)].at(first_word);
    if (nonzero_word_count > sparse_word_limit) {
      cells = masks[all_end - all.begin()].data();
      nonzero_word_count =
          filter_block(direction.adjacencies, first_word, {cells, static_cast<std::size_t>(words)});
    }
    if (nonzero_word_count > 0) *all_end++ = {direction.distance, direction.row_distance, cells};
    if (nonzero_word_count > sparse_word_limit) *dense_end++ = all_end[-1];
  }
  reserve_sets(ranks_[first_word]);
  // Copies come first, since a copy would overwrite the parent of a run that is already united.
  joins_ +=
      copy_provisional_labels(runs_, first_word, words, {dense_adjacencies.begin(), dense_end});
  for (const RunAdjacencies& adjacencies : std::span(all.begin(), all_end)) {
    joins_ += unite_runs(runs_, first_word, words, adjacencies);
  }
}

void Scan::group_block(std::int64_t first_word, std::int64_t words) {
  reserve_sets(ranks_[first_word]);
  value_groups_.add_block(runs_, first_word, words, *predicate_,
                          cell_reader_.at(first_word * simd::word_bits));
  joins_ = run_count_ - static_cast<RunId>(value_keys().size());
}

std::int64_t Scan::link_diagonal(int number, std::int64_t first_word, std::int64_t words) {
  const Direction& direction = neighborhood_.directions[number];
  const std::span link(planes_[plane::link(number)].append(words), static_cast<std::size_t>(words));
  const std::int64_t nonzero_word_count = filter_block(direction.candidates, first_word, link);
  if (nonzero_word_count == 0) return 0;
  const std::int64_t first = first_word * simd::word_bits;
  const std::int64_t begin = direction.distance - first, end = cells_ - first;
  simd::clip_bits(link, begin, end);
  if (!predicate_->compares_values()) return nonzero_word_count;
  return keep_joined(*predicate_, {cell_reader_.at(first), direction.distance, begin, end}, link);
}

std::int64_t Scan::filter_block(std::span<const PlaneTerm> terms, std::int64_t first_word,
                                std::span<simd::Word> out) {
  cell_reader_.prefetch();
  return filter_planes(terms, first_word, out);
}

std::int64_t Scan::filter_planes(std::span<const PlaneTerm> terms, std::int64_t first_word,
                                 std::span<simd::Word> out) const {
  constexpr std::size_t max_terms = 24;  // A corner has 4 for its ends and 6 paths of 3 links.
  std::array<simd::FilterTerm, max_terms> bound;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    bound[i] = {simd::get_shifted_bits(planes_[terms[i].plane].at(first_word), -terms[i].distance),
                terms[i].role};
  }
  return simd::filter_bits({bound.data(), terms.size()}, out);
}

void Scan::reserve_sets(RunId joined) {
  if (capacity_ > 0 && run_count_ <= capacity_) return;
  // Real grids have under one run per 8 cells. Above that, reserve one set per cell.
  constexpr std::size_t read_past_end = 16;
  const auto cells = static_cast<std::size_t>(cells_);
  const std::size_t usual = std::min(cells, cells / 8 + 64 * simd::block_cells);
  capacity_ = run_count_ <= usual ? usual : cells;
  if (own_sets_.size() < capacity_ + read_past_end) {
    base::Buffer<RunId> larger(capacity_ + read_past_end);
    std::copy_n(runs_.sets, joined, larger.data());
    own_sets_ = std::move(larger);
  } else if (runs_.sets != own_sets_.data()) {
    std::copy_n(runs_.sets, joined, own_sets_.data());
  }
  runs_.sets = own_sets_.data();
}

void Scan::join(RunId a, RunId b) { joins_ += base::unite(runs_.sets, a, b); }

void Scan::number() { number_runs(runs_.sets, run_count_); }

}  // namespace gridreach::scan
