#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "gridreach/measure.hpp"
#include "gridreach/regions.hpp"
#include "gridreach/slab.hpp"

/// The region jobs on grids larger than memory. Results equal those in memory, labels included.
namespace gridreach {

/// Measures a grid in one pass, of a length not known in advance. Memory follows one slab.
class RegionStream {
 public:
  explicit RegionStream(const RegionOptions& options = {}, const MeasureOptions& extras = {});
  RegionStream(RegionStream&&) noexcept;
  RegionStream& operator=(RegionStream&&) noexcept;
  ~RegionStream();

  /// Takes the next layers and returns the regions that they finish, by rising `first_cell`.
  /// Labels depend on regions still open, so the `label` column is empty.
  RegionTable push(const Slab& slab);

  /// Ends the grid and returns the remaining regions.
  RegionTable finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

enum class Job : std::uint8_t { count, label, measure, contacts, sieve };

/// The most that a job takes for a slab of this shape, beyond the slab's own cells, the sink's
/// and the scratch, whatever the cells hold. Use it to choose `slab_layers`.
std::int64_t working_bytes(Job job, const Shape& slab, DType dtype,
                           const RegionOptions& options = {});

/// The same for one rule of `sieve`, including its call of `measure`. `fill_holes` takes as much as
/// a rule with a `fill`.
std::int64_t get_sieve_working_bytes(const Shape& slab, DType dtype, const SieveOptions& rule,
                                     const RegionOptions& options);

std::uint64_t count(const SlabSource& source, const RegionOptions& options = {});

std::vector<ClassCount> count_by_class(const SlabSource& source, const RegionOptions& options = {});

/// Consecutive rows of the table of classes, with the totals of the whole table.
struct ClassCountPart {
  std::uint64_t class_count = 0, region_count = 0;
  /// The row number of `classes[0]`.
  std::uint64_t first_index = 0;
  std::span<const ClassCount> classes{};
};

/// Keeps the table in the source's scratch, and passes it to `take` in order, in at least one part.
void count_by_class(const SlabSource& source,
                    const std::function<void(const ClassCountPart&)>& take,
                    const RegionOptions& options);

std::uint64_t label(const SlabSource& source, const SlabSink& sink,
                    const RegionOptions& options = {});

/// Passes the table to `take` in order, in at least one part. With several slabs, the properties
/// must be mergeable, and those that read diagonal neighbors may read the source a third time.
void measure(const SlabSource& source, const std::function<void(RegionTable)>& take,
             const RegionOptions& options = {}, const MeasureOptions& extras = {});

/// Consecutive rows of the totals by class, by rising value within each batch index.
struct ClassTotals {
  /// The properties of all regions of each class together.
  RegionTable table;
  std::vector<std::int64_t> region_count;
  /// Of the class's largest region.
  std::vector<double> largest_area;
  /// Of all cells of this batch index that are not missing, so with the background.
  double total_area = 0;
};

/// Sums regions by class, and passes the totals to `take` in at least one part. Beyond a few
/// megabytes they wait in the source's scratch. `extras.properties` must be mergeable.
void measure_classes(const SlabSource& source, const std::function<void(ClassTotals)>& take,
                     const RegionOptions& options = {}, const MeasureOptions& extras = {});

/// `working_bytes` for `measure` and `measure_classes` with these properties. Of `extras.intensity`
/// only the type and the channel axis matter.
std::int64_t working_bytes(const Shape& slab, DType dtype, const RegionOptions& options,
                           const MeasureOptions& extras);

void contacts(const SlabSource& source, const std::function<void(ContactTable)>& take,
              const RegionOptions& options = {});

}  // namespace gridreach
