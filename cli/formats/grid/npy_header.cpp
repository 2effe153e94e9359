#include <algorithm>
#include <bit>
#include <functional>

#include "formats/grid/npy.hpp"
#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr std::size_t max_axis_count = 32;
constexpr std::size_t npos = std::string_view::npos;

/// "u2" for uint16.
std::string get_type_code(DType dtype) {
  return support::format_text("{}{}", name_of(dtype)[0], size_of(dtype));
}

/// The text after a key of the header's Python dictionary.
std::string_view find_value(std::string_view header, std::string_view key, std::string_view name) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == npos) support::fail("{}: the .npy header has no '{}'", name, key);
  return support::trim_whitespace(header.substr(colon + 1));
}

void parse_type(std::string_view text, std::string_view name, NpyHeader& header) {
  if (text.starts_with('['))
    support::fail("{}: holds records; save one field as its own array", name);
  const std::size_t end = text.empty() ? npos : text.find(text[0], 1);
  std::string_view code = end == npos ? "" : text.substr(1, end - 1);
  if (code.find_first_of("<>|=") == 0) {
    header.layout.is_byte_swapped = (code[0] == '<' || code[0] == '>') && code[0] != native_order;
    code.remove_prefix(1);
  }
  if (code.starts_with('O')) {
    support::fail("{}: holds Python objects; convert them to numbers with astype, then save again",
                  name);
  }
  const bool half = code == "f2";
  for (int type = 0; type <= static_cast<int>(DType::float64); ++type) {
    header.dtype = static_cast<DType>(type);
    header.layout.stored_bytes = half ? 2 : size_of(header.dtype);
    if (get_type_code(header.dtype) == (half ? "f4" : code)) return;
  }
  support::fail(
      "{}: holds cells of type {}, but only booleans, integers and floats of up to 64 bits work",
      name, support::quote_excerpt(code));
}

std::vector<std::int64_t> parse_shape(std::string_view text, std::string_view name) {
  if (!text.starts_with('(') || !text.contains(')'))
    support::fail("{}: the shape is damaged", name);
  std::vector<std::int64_t> lengths;
  for (std::string_view part : support::split_text(text.substr(1, text.find(')') - 1), ',')) {
    part = support::trim_whitespace(part);
    if (part.ends_with('L')) part.remove_suffix(1);  // Written by Python 2.
    if (part.empty()) continue;
    const std::int64_t length =
        support::parse_number(part).value_or(-1).as<std::int64_t>().value_or(-1);
    if (length < 0) support::fail("{}: the shape is damaged", name);
    lengths.push_back(length);
  }
  if (lengths.empty() || lengths.size() > max_axis_count) {
    support::fail("{}: the array has {} axes, but a grid has 1, 2 or 3", name, lengths.size());
  }
  return lengths;
}

}  // namespace

NpyHeader parse_npy_header(std::string_view bytes, std::string_view name) {
  constexpr std::size_t length_start = 8;
  if (!bytes.starts_with(npy_magic)) support::fail("{}: is not a .npy file", name);
  if (bytes.size() < length_start + 4) support::fail("{}: the file ends within its header", name);
  const int version = static_cast<unsigned char>(bytes[npy_magic.size()]);
  if (version < 1 || version > 3)
    support::fail("{}: .npy format version {} is unknown", name, version);
  const std::size_t start = length_start + (version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (std::size_t i = start; i-- > length_start;) {
    length = length << 8 | static_cast<unsigned char>(bytes[i]);
  }
  if (length > bytes.size() - start) support::fail("{}: the file ends within its header", name);
  const std::string_view text = bytes.substr(start, length);

  NpyHeader header{.layout = {.offset = start + length}};
  parse_type(find_value(text, "descr", name), name, header);
  header.shape = parse_shape(find_value(text, "shape", name), name);
  const std::string_view order = find_value(text, "fortran_order", name);
  header.layout.is_column_major = order.starts_with("True");
  if (!header.layout.is_column_major && !order.starts_with("False"))
    support::fail("{}: the order is damaged", name);

  auto extent = static_cast<double>(header.layout.stored_bytes);  // As if no axis were empty.
  for (const std::int64_t axis : header.shape) extent *= std::max(static_cast<double>(axis), 1.0);
  if (extent >= 0x1p60) support::fail("{}: the header claims a shape larger than any file", name);
  const std::int64_t claimed =
      std::ranges::fold_left(header.shape, header.layout.stored_bytes, std::multiplies());
  const auto available = static_cast<std::int64_t>(bytes.size() - header.layout.offset);
  if (claimed != available) {
    support::fail("{}: the header claims {} bytes of cells, but the file holds {}", name, claimed,
                  available);
  }
  return header;
}

std::string format_npy_header(DType dtype, std::span<const std::int64_t> shape) {
  std::string lengths;
  for (const std::int64_t length : shape) lengths += support::format_text("{}, ", length);
  std::string text =
      support::format_text("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}), }}",
                           size_of(dtype) == 1 ? '|' : native_order, get_type_code(dtype), lengths);
  constexpr std::size_t prefix = 10;
  constexpr std::size_t alignment = 64;
  text.append(alignment - 1 - (prefix + text.size()) % alignment, ' ') += '\n';
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size()) + '\0' + text;
}

}  // namespace gridreach::cli::formats
