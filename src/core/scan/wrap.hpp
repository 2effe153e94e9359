#pragma once

#include <array>

#include "core/scan/scan.hpp"

namespace gridreach::scan {

using Wrap = std::array<bool, scan_axes>;

/// Scans, then joins across the periodic row and column axes. A periodic slice axis is handled by
/// the boundary merge between strips.
void scan_wrapped(Scan& scan, const ScanInput& input, const Wrap& wrap);

}  // namespace gridreach::scan
