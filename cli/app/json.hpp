#pragma once

#include <nlohmann/json.hpp>

#include "gridreach/value.hpp"

namespace gridreach::cli::app {

/// Keys keep their order.
using Json = nlohmann::ordered_json;

/// A cell value with the digits that its type has: 0.1 for a float32 cell, 315 for 315.0.
Json to_json_number(const Value& value, DType dtype = DType::float64);

/// On one line, in ASCII.
std::string format_json(const Json& json);

/// As one line of standard output.
void print_json(const Json& object);

}  // namespace gridreach::cli::app
