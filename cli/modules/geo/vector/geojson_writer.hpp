#pragma once

#include <memory>
#include <vector>

#include "formats/features.hpp"
#include "modules/geo/crs.hpp"
#include "support/output_file.hpp"

namespace gridreach::cli::geo {

/// Streams RFC 7946 GeoJSON. With a null `crs`, map coordinates are written as they are.
///
/// GDAL's driver builds each feature as a tree of JSON objects, rounds to a fixed precision, and
/// writes a string that looks like JSON as an array or object.
std::unique_ptr<formats::FeatureWriter> create_geojson(
    support::OutputFile& file, OGRSpatialReferenceH crs,
    const std::vector<formats::LayerDefinition>& layers);

}  // namespace gridreach::cli::geo
