#include "formats/grid/data_file.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "support/input_file.hpp"
#include "support/text.hpp"

namespace gridreach::cli::formats {
namespace {

namespace fs = std::filesystem;

fs::path resolve_path(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

}  // namespace

void check_size(std::string_view name, std::int64_t actual_size, double claimed_size) {
  if (claimed_size <= static_cast<double>(actual_size)) return;
  support::fail("{}: the file is truncated: it has {} bytes, but its header claims {}", name,
                actual_size, claimed_size);
}

void check_same_directory(const std::string& path, const std::string& header_path,
                          std::string_view name) {
  // The header may itself be a link, into a store that also holds its data.
  for (const fs::path& header : {fs::absolute(header_path), resolve_path(header_path)}) {
    const fs::path relative =
        resolve_path(path).lexically_relative(resolve_path(header.parent_path()));
    if (!relative.empty() && *relative.begin() != "..") return;
  }
  support::fail("{}: names the raw data file {}, which is outside its directory; move it there",
                name, support::escape_control_codes(path));
}

void check_raw_data_path(const std::string& path, const std::string& header_path,
                         std::string_view name) {
  check_same_directory(path, header_path, name);
  constexpr std::array extensions{".raw", ".bin", ".dat", ".img", ".bil", ".bip", ".bsq", ".flt"};
  const fs::path file = resolve_path(path).filename();
  const fs::path stem = resolve_path(header_path).stem();
  const bool has_header_stem = file == stem || file.stem() == stem || file.stem().stem() == stem;
  if (file.string().starts_with('.') ||
      !(has_header_stem ||
        std::ranges::contains(extensions, support::get_extension(file.string())))) {
    support::fail(
        "{}: names the raw data file {}, which must end in .raw or have the header's name", name,
        support::escape_control_codes(path));
  }
}

}  // namespace gridreach::cli::formats
