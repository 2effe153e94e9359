#!/usr/bin/env bash
# Runs every command of an installed gridreach, in a directory that holds the example inputs.
set -euo pipefail

bash "$(dirname "$0")/../../examples/demo.sh" >/dev/null
[[ $(gridreach puzzle colorblind colorblind.txt) == "4 3" ]]
gridreach label cover.tif -o labels.tif --overwrite
gridreach measure cover.tif -o regions.csv --overwrite
gridreach contacts cover.tif -o contacts.csv --overwrite
gridreach sieve cover.tif --min-size 10 -o sieved.tif --overwrite
gridreach simulate chart.png --viewer deutan -o deutan.png --overwrite
gridreach vision fixed.png --report report.html --overwrite
for output in regions.png route.geojson route.png vision.png labels.tif regions.csv contacts.csv \
  sieved.tif deutan.png report.html upland.tif summits.csv pass.png; do
  [[ -s $output ]]
done
