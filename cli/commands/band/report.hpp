#pragma once

#include <string_view>

#include "formats/elevation/terrain_result.hpp"

/// What `band` and `bottleneck` print.
namespace gridreach::cli::commands {

void print_result(const formats::TerrainResult& result, bool as_json);

/// Says which stops can reach each other, for a search that found no band or no bottleneck.
void print_no_connection(const formats::TerrainResult& result, const Unreachable& finding,
                         bool is_bottleneck, std::string_view cause, bool as_json);

/// The result without a route, and the groups of stops that `max_grade` separates.
void print_no_route(const formats::TerrainResult& result, const Unreachable& finding,
                    double max_grade, bool as_json);

}  // namespace gridreach::cli::commands
