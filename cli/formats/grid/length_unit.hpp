#pragma once

#include <string>
#include <string_view>

namespace gridreach::cli::formats {

/// "um" for "micron" or "µm", "mm" for "millimeter", and so on. Empty for "pixel".
std::string normalize_length_unit(std::string_view unit);

/// Meters per normalized `unit`, or 0 if it is not a known unit of length.
double get_unit_meters(std::string_view unit);

/// `length` in the normalized unit `to`, or 0 if the units differ and either is unknown.
double convert_length(double length, std::string_view from, std::string_view to);

}  // namespace gridreach::cli::formats
