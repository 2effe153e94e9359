#include "modules/geo/gdal_geo.hpp"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <cpl_string.h>
#include <gdal.h>

namespace gridreach::cli::geo {
namespace {

/// The command also blocks sockets, but this reports the cause. Null lets GDAL make the request.
CPLHTTPResult* reject_request(const char* url, CSLConstList options, GDALProgressFunc /*progress*/,
                              void* /*progress_data*/, CPLHTTPFetchWriteFunc /*write*/,
                              void* /*write_data*/, void* /*user_data*/) {
  if (support::is_network_allowed()) return nullptr;
  if (CSLFetchNameValue(options, "CLOSE_PERSISTENT") == nullptr) {
    CPLError(CE_Failure, CPLE_AppDefined,
             "refers to %s; add --allow-network to let it open a connection", url);
  }
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  result->nStatus = 1;
  return result;
}

}  // namespace

GdalGeo::GdalGeo() {
  CPLHTTPSetFetchCallback(reject_request, nullptr);
  CPLSetErrorHandler(CPLQuietErrorHandler);  // An ErrorTrap collects the relevant errors.
  CPLSetConfigOption("GDAL_ERROR_ON_LIBJPEG_WARNING", "TRUE");
  CPLSetConfigOption("GTIFF_IGNORE_READ_ERRORS", "NO");
  CPLSetConfigOption("GDAL_TIFF_INTERNAL_MASK", "YES");
  // From 3.12 on, GDAL otherwise stores attribute tables in a tag that earlier versions ignore.
  CPLSetConfigOption("GTIFF_WRITE_RAT_TO_PAM", "YES");
  // For the ASCII grids in a mosaic, which would be read as float32.
  CPLSetConfigOption("AAIGRID_DATATYPE", "Float64");
  CPLSetConfigOption("GRASSASCIIGRID_DATATYPE", "Float64");
  GDALAllRegister();
}

GRIDREACH_MODULE_ENTRY api::GeoModule* gridreach_geo() {
  static GdalGeo module;
  return &module;
}

}  // namespace gridreach::cli::geo
