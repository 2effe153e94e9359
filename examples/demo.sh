#!/usr/bin/env bash
# Shows the command's main jobs. Run it in a directory that holds the inputs from make_inputs.py.
set -euo pipefail

# run_example DESCRIPTION ARGUMENT...
run_example() {
  printf '\n# %s\n$ gridreach %s\n' "$1" "${*:2}"
  # Exit code 1 is a finding, not an error.
  gridreach "${@:2}" || (($? == 1))
}

run_example "Regions of red, green and blue: with normal vision, and with red and green alike" \
  puzzle colorblind colorblind.txt
run_example "The least range of altitude in which a postman reaches every house" \
  puzzle postman postman.txt
run_example "The regions of a land-cover map" \
  count cover.tif --connectivity 8
run_example "The same regions as an image" \
  label cover.tif --connectivity 8 -o regions.png --overwrite
run_example "The map without its regions under a hectare" \
  sieve cover.tif --min-size 1ha -o clean.tif --overwrite
run_example "Land above 900 m, with its holes filled" \
  fill-holes terrain.tif --range 900, -o upland.tif --overwrite
run_example "The shapes of the summits above 1,200 m" \
  measure terrain.tif --range 1200, --properties label,area,solidity,eccentricity -o summits.csv \
  --overwrite
run_example "Landscape metrics of each class" \
  landscape cover.tif --metrics pland,np,ed
run_example "The narrowest altitude band that joins some stops, with a route" \
  band terrain.tif --stops stops.csv --route route.geojson --picture route.png --overwrite
run_example "The lowest pass between two valleys" \
  bottleneck terrain.tif --cell 115,130 --cell 284,472 --picture pass.png --overwrite
run_example "Where a chart fails color-blind readers, and a repair" \
  vision chart.png --picture vision.png --fix fixed.png --overwrite
run_example "The same check on its colors alone" \
  palette 1F77B4 2CA02C D62728

printf '\nSee regions.png, route.png, pass.png, vision.png and fixed.png in %s\n' "$PWD"
