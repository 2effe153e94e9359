#include "formats/notation.hpp"
#include "formats/text/csv.hpp"
#include "fuzz.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

void parse(std::string_view bytes) {
  using namespace gridreach;
  const std::string safe = cli::support::escape_control_codes(bytes);
  for (const char c : safe + cli::formats::format_csv_field(bytes))
    require(static_cast<unsigned char>(c) >= ' ');
  require(cli::support::escape_control_codes(safe) == safe);
  if (bytes.starts_with('#')) {
    const cli::formats::GridMetadata image{.dtype = DType::uint32,
                                           .notation = cli::formats::Notation::rgba};
    const std::optional<Value> color = cli::formats::parse_value(bytes, image);
    require(cli::formats::parse_value(cli::formats::format_value(*color, image), image) == color);
  } else {
    require(cli::support::parse_size(bytes) > 0);
  }
}
