#pragma once

#include <cstdint>

#include "gridreach/regions.hpp"

namespace gridreach::cli::render {

/// An RGB image of dense labels in which regions that share a face differ in color, and white
/// stands for no region. A small grid gets several pixels to a cell.
Grid draw_regions(const GridView<std::uint32_t>& labels, std::uint64_t regions,
                  const ContactTable& face_contacts);

}  // namespace gridreach::cli::render
