#include "formats/grid/npy.hpp"

#include <algorithm>
#include <functional>

#include "fuzz.hpp"

void parse(std::string_view bytes) {
  using namespace gridreach;
  const cli::formats::NpyHeader header = cli::formats::parse_npy_header(bytes, "input");
  require(std::ranges::fold_left(header.shape, header.layout.stored_bytes, std::multiplies()) ==
          std::ssize(bytes.substr(header.layout.offset)));
}
