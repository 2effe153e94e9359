#include "commands/regions/region_input.hpp"

#include "gridreach/axes.hpp"
#include "support/text.hpp"

namespace gridreach::cli::commands {

std::vector<app::Flag> RegionInput::flags(std::vector<app::Flag> own) {
  own.insert(own.begin(), {.name = "GRID",
                           .help = "A text grid, a .npy, NIfTI or NRRD file, any raster that GDAL "
                                   "reads, or a directory of slices; - for standard input.",
                           .into = &path_,
                           .path = app::Path::input,
                           .required = true});
  own.append_range(join_flags_.get_flags());
  own.push_back({.name = "--batch",
                 .value = "AXIS",
                 .help = "Process each index of this axis separately, such as t or c.",
                 .into = &read_options_.batch_axis});
  own.append_range(make_read_flags(read_options_));
  return own;
}

void RegionInput::open(app::Context& context, formats::GeoreferenceMode georeference_mode) {
  read_options_.georeference_mode = georeference_mode;
  read_options_.connectivity = join_flags_.get_connectivity();
  reader_ = open_input(path_, read_options_, context);
  options_.threads = context.threads;
  options_.nodata = metadata().nodata;
  join_flags_.apply(metadata(), options_);
}

int RegionInput::neighbors() const {
  return count_neighbors(options_.connectivity,
                         metadata().shape.size() - (metadata().has_batch_axis() ? 1 : 0));
}

std::string RegionInput::summary(std::uint64_t regions) const {
  return support::format_text("{} ({} neighbors)", support::format_count(regions, "region"),
                              neighbors());
}

}  // namespace gridreach::cli::commands
