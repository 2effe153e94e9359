#include "formats/text/text_grid.hpp"

#include "formats/notation.hpp"
#include "fuzz.hpp"

void parse(std::string_view bytes) {
  using namespace gridreach;
  // The input's length selects the flags.
  cli::formats::TextOptions options;
  if (bytes.size() % 5 < 2) options.has_header = bytes.size() % 5 == 0;
  if (bytes.size() % 7 < 2) options.empty_fields = cli::formats::EmptyFields(bytes.size() % 7);
  if (bytes.size() % 11 < 2) options.separator = bytes.size() % 11 == 0 ? "none" : ",";
  if (bytes.size() % 13 == 0) options.encoding = "latin1";
  const std::unique_ptr<cli::formats::GridReader> reader =
      cli::formats::read_text_grid(bytes, "input", options);
  cli::formats::SlabBuffer buffer;
  const Slab slab = reader->read_all(buffer);
  const AnyGridView& cells = slab.cells;
  require(cell_count(cells.shape) > 0 && cells.shape == reader->metadata().shape);
  // The text of each cell must parse as a flag's value.
  for (std::int64_t cell = 0; cell < cell_count(cells.shape); ++cell) {
    if (slab.mask && value_at(slab.mask, cell) != Value(0)) continue;
    const std::string text = cli::formats::format_value(value_at(cells, cell), reader->metadata());
    require(cli::formats::parse_value(text, reader->metadata()).has_value());
  }
}
