"""Counts the regions of a TIFF stack as a cc3d user would: tifffile_script.py STACK."""

import sys

import cc3d
import tifffile

cells = tifffile.imread(sys.argv[1], maxworkers=1)
print(cc3d.connected_components(cells, connectivity=6, return_N=True)[1])
