"""What a cc3d user would run in place of the command: cc3d_script.py JOB GRID [OUT]."""

import sys
from pathlib import Path

import cc3d
import numpy as np

job, path, *output = sys.argv[1:]
if path.endswith(".npy"):
    cells = np.load(path, mmap_mode="c")
else:
    import rasterio

    with rasterio.open(path) as raster:
        cells, profile = raster.read(1), raster.profile
    if profile["nodata"]:
        cells[cells == int(profile["nodata"])] = 0

neighbors = 2 * cells.ndim
labels, regions = cc3d.connected_components(cells, connectivity=neighbors, return_N=True)

if job == "label" and output[0].endswith(".npy"):
    np.save(output[0], labels)
elif job == "label":
    tiles = {
        "tiled": True,
        "blockxsize": 256,
        "blockysize": 256,
        "compress": "deflate",
        "zlevel": 1,
    }
    with rasterio.open(
        output[0], "w", **profile | tiles | {"dtype": labels.dtype, "nodata": 0}
    ) as raster:
        raster.write(labels, 1)
elif job == "measure":
    table = cc3d.statistics(labels, no_slice_conversion=True)
    columns = [table[name][1:] for name in ("voxel_counts", "bounding_boxes", "centroids")]
    np.savetxt(output[0], np.column_stack(columns), "%.17g", ",")
elif job == "contacts":
    pairs = cc3d.contacts(labels, connectivity=neighbors)
    with Path(output[0]).open("w") as file:
        file.writelines(f"{a},{b},{faces}\n" for (a, b), faces in pairs.items())
    regions = len(pairs)
print(regions)
