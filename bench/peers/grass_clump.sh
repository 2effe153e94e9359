#!/bin/sh
# Labels one GeoTIFF into another, inside a GRASS session: grass_clump.sh GRID OUT.
set -e
r.external --quiet -o input="$1" output=cells
g.region raster=cells
GRASS_COMPRESSOR=LZ4 r.clump --quiet input=cells output=labels
r.out.gdal --quiet -c -m -f input=labels output="$2" type=UInt32 nodata=0 \
  createopt=TILED=YES,COMPRESS=DEFLATE,ZLEVEL=1
r.info -r labels | sed -n 's/^max=//p'
