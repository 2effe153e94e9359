"""Prints the patch count of all zones: pylandstats_zones.py RASTER ZONES METRIC..."""

import sys

import pylandstats

raster, zones, *metrics = sys.argv[1:]
table = pylandstats.ZonalAnalysis(raster, zones).compute_class_metrics_df(metrics=metrics)
print(int(table["number_of_patches"].sum()))
