#include <algorithm>

#include "formats/notation.hpp"
#include "formats/text/csv.hpp"
#include "formats/text/text_grid.hpp"
#include "formats/text/tokenizer.hpp"

namespace gridreach::cli::formats {
namespace {

class TextWriter : public GridWriter {
 public:
  TextWriter(support::OutputFile& file, GridMetadata metadata)
      : file_(file), metadata_(std::move(metadata)) {
    if (metadata_.shape.size() != 2)
      support::fail("{}: text holds only 2D grids; use .npy", file.name());
    const bool characters =
        metadata_.notation == Notation::names &&
        std::all_of(metadata_.names.begin(), metadata_.names.end(), [](std::string_view name) {
          take_character(name);
          return name.empty();
        });
    const bool words = metadata_.notation == Notation::names && !characters;
    separator_ = file.extension() == ".csv" ? "," : characters ? "" : words ? "\t" : " ";
  }

  void write(const Slab& slab) override {
    const std::int64_t columns = metadata_.shape[1];
    for (std::int64_t cell = 0; cell < cell_count(slab.cells.shape); ++cell) {
      const bool hidden = slab.mask && value_at(slab.mask, cell) != Value(0);
      const std::string text = hidden ? "nan" : format_value(value_at(slab.cells, cell), metadata_);
      text_ += separator_ == "," && metadata_.notation == Notation::names ? format_csv_field(text)
                                                                          : text;
      text_ += (cell + 1) % columns == 0 ? "\n" : separator_;
      if (text_.size() > 1 << 16) finish();
    }
  }

  void finish() override {
    file_.write(text_);
    text_.clear();
  }

 private:
  support::OutputFile& file_;
  GridMetadata metadata_;
  std::string_view separator_;
  std::string text_;
};

}  // namespace

std::unique_ptr<GridWriter> create_text_grid(support::OutputFile& file,
                                             const GridMetadata& metadata) {
  return std::make_unique<TextWriter>(file, metadata);
}

}  // namespace gridreach::cli::formats
