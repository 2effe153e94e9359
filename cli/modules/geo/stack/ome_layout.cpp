#include <cpl_minixml.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "formats/grid/length_unit.hpp"
#include "modules/geo/stack/tiff_series.hpp"
#include "support/text.hpp"

/// OME-TIFF, as in the 2016-06 schema: each Image is a series, and its TiffData elements assign
/// pages of this file or of others to its planes.
namespace gridreach::cli::geo {
namespace {

std::int64_t get_integer(const CPLXMLNode* node, const std::string& path, std::int64_t fallback) {
  return support::parse_number(CPLGetXMLValue(node, path.c_str(), ""))
      .value_or(fallback)
      .as<std::int32_t>()
      .value_or(-1);
}

class OmeParser {
 public:
  explicit OmeParser(const TiffInput& tiff) : tiff_(tiff) {}

  TiffLayout parse(const std::string& description) {
    const CPLXMLNode* root = load(description);
    own_uuid_ = CPLGetXMLValue(root, "UUID", "");
    if (const char* companion = CPLGetXMLValue(root, "BinaryOnly.MetadataFile", nullptr))
      root = load(read_companion(add_file(companion)));
    for (const CPLXMLNode* image : find_children(root, "Image")) {
      for (const CPLXMLNode* pixels : find_children(image, "Pixels"))
        layout_.series.push_back(parse_pixels(pixels));
    }
    if (layout_.series.empty()) support::fail("{}: its OME-XML has no image", tiff_.get_name());
    std::ranges::sort(layout_.files);
    layout_.files.erase(std::ranges::unique(layout_.files).begin(), layout_.files.end());
    return layout_;
  }

 private:
  const CPLXMLNode* load(const std::string& text) {
    const ErrorTrap trap(tiff_.get_name() + ": its OME-XML is damaged");
    tree_.reset(CPLParseXMLString(text.c_str()));
    CPLStripXMLNamespace(tree_.get(), nullptr, TRUE);
    const CPLXMLNode* root = CPLGetXMLNode(tree_.get(), "=OME");
    trap.check(root != nullptr);
    return root;
  }

  std::string add_file(const std::string& relative_path) {
    return layout_.files.emplace_back(std::filesystem::path(tiff_.get_path()).parent_path() /
                                      relative_path);
  }

  [[nodiscard]] std::string read_companion(const std::string& path) const {
    if (const auto other = TiffInput::open(path, path))
      return other->read_text(other->get_pages()[0].description);
    const ErrorTrap trap(tiff_.get_name() + ": cannot read its OME metadata file " + path);
    GByte* bytes = nullptr;
    const bool succeeded = VSIIngestFile(nullptr, path.c_str(), &bytes, nullptr, 1 << 28) != 0;
    const Owned<GByte*, VSIFree> owner(bytes);
    trap.check(succeeded);
    return reinterpret_cast<const char*>(bytes);
  }

  /// In the unit of PhysicalSizeX, or 0.
  static double get_physical_size(const CPLXMLNode* pixels, char letter, const std::string& unit) {
    const std::string key = std::string("PhysicalSize") + letter;
    const double size =
        support::parse_number(CPLGetXMLValue(pixels, key.c_str(), "")).value_or(0).to_double();
    const std::string own_unit =
        formats::normalize_length_unit(CPLGetXMLValue(pixels, (key + "Unit").c_str(), "um"));
    return formats::convert_length(size, own_unit, unit);
  }

  TiffSeries parse_pixels(const CPLXMLNode* pixels) {
    TiffSeries series{
        .unit = formats::normalize_length_unit(CPLGetXMLValue(pixels, "PhysicalSizeXUnit", "um"))};
    series.column_axis.cell_size = get_physical_size(pixels, 'X', series.unit);
    series.row_axis.cell_size = get_physical_size(pixels, 'Y', series.unit);
    const std::string order = CPLGetXMLValue(pixels, "DimensionOrder", "");
    if (!order.starts_with("XY") || !std::ranges::is_permutation(order, std::string_view("XYZCT")))
      support::fail("{}: its OME-XML has an invalid DimensionOrder", tiff_.get_name());
    const std::string letters(order.rbegin(), order.rend() - 2);
    for (const char letter : letters) {
      std::int64_t length = get_integer(pixels, std::string("Size") + letter, 1);
      // SizeC counts samples, and the samples of one channel share a page.
      if (letter == 'C')
        length /= std::max<std::int64_t>(get_integer(pixels, "Channel.SamplesPerPixel", 1), 1);
      const double size =
          letter == 'Z' && length > 1 ? get_physical_size(pixels, 'Z', series.unit) : 0;
      series.page_axes.push_back(formats::make_axis({&letter, 1}, length, size));
    }
    const std::int64_t plane_count = count_planes(series, tiff_.get_name());
    for (const CPLXMLNode* data : find_children(pixels, "TiffData")) {
      PageRun run{.first_page = get_integer(data, "IFD", 0), .path = find_path(data)};
      for (std::size_t i = 0; i < letters.size(); ++i) {
        run.first_plane = run.first_plane * series.page_axes[i].length +
                          get_integer(data, std::string("First") + letters[i], 0);
      }
      const bool has_page = CPLGetXMLValue(data, "IFD", nullptr) != nullptr;
      run.count = get_integer(data, "PlaneCount", has_page ? 1 : plane_count);
      series.runs.push_back(std::move(run));
    }
    if (series.runs.empty()) series.runs = {{.count = plane_count, .first_page = next_page_}};
    next_page_ += plane_count;
    std::ranges::stable_sort(series.runs, {}, &PageRun::first_plane);
    return series;
  }

  /// The UUID identifies this file even after it was renamed.
  std::string find_path(const CPLXMLNode* data) {
    const std::string uuid = CPLGetXMLValue(data, "UUID", "");
    const std::string file = CPLGetXMLValue(data, "UUID.FileName", "");
    if (uuid == own_uuid_ && !uuid.empty()) return "";
    if (file.empty() && !uuid.empty() && !own_uuid_.empty())
      support::fail("{}: its OME-XML refers to another file but does not name it",
                    tiff_.get_name());
    return file.empty() ? "" : add_file(file);
  }

  const TiffInput& tiff_;
  Owned<CPLXMLNode*, CPLDestroyXMLNode> tree_;
  std::string own_uuid_;
  std::int64_t next_page_ = 0;
  TiffLayout layout_;
};

}  // namespace

std::optional<TiffLayout> parse_ome_layout(const TiffInput& tiff, const std::string& description) {
  const std::string_view text = support::trim_whitespace(description);
  if (!text.starts_with('<') || !(text.ends_with("OME>") || text.contains("<OME ")))
    return std::nullopt;
  return OmeParser(tiff).parse(description);
}

}  // namespace gridreach::cli::geo
