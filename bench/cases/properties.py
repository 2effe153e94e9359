"""Properties of the objects of a label image, against DIPlib and scikit-image; ground sizes.

Every library gets the same label image, and returns its objects' sizes and mean columns.
"""

from functools import partial

import diplib
import numpy as np
import rasterio
import skimage.measure
import tifffile

import gridreach
from bench import grids
from bench.cases.command import command, cover
from bench.harness import Case, Trial, shared

MOMENTS = ["area", "centroid", "bbox", "inertia_tensor"]
INTENSITY = ["intensity_mean", "intensity_std"]
MOMENTS_SET = [*MOMENTS, *INTENSITY, "intensity_min", "intensity_max"]
AXES = ["area", "centroid", "bbox", "axis_major_length", "axis_minor_length", *INTENSITY]
HULL = ["solidity", "feret_diameter_max"]
SHAPE_SET_2D = [*AXES, "orientation", "perimeter", *HULL]

DIPLIB_BOX = ["Size", "Center", "Minimum", "Maximum"]
DIPLIB_INTENSITY = ["Mean", "StandardDeviation"]
DIPLIB_MOMENTS_SET = [*DIPLIB_BOX, "Mu", *DIPLIB_INTENSITY, "MinVal", "MaxVal"]
DIPLIB_AXES = [*DIPLIB_BOX, "Inertia", *DIPLIB_INTENSITY]
DIPLIB_SHAPE_SET_2D = [*DIPLIB_AXES, "MajorAxes", "Perimeter", "Solidity", "Feret"]


def tile_labels(tile, shape):
    """Repeat a label image, with other labels in each copy."""
    counts = -(-np.array(shape) // tile.shape)
    offsets = np.arange(counts.prod(), dtype=np.uint32).reshape(counts) * int(tile.max())
    labels = np.tile(tile, counts) + np.kron(offsets, tile > 0)
    return np.ascontiguousarray(labels[tuple(map(slice, shape))], np.uint32)


def make_nuclei_2d(_rng):
    image = tifffile.imread(shared("data/imaging/nuclei_image.tif"))
    return tile_labels(grids.real("nuclei_mask.tif"), (4096, 4096)), np.tile(image, (8, 8))


def make_nuclei_3d(rng):
    labels = tile_labels(tifffile.imread(shared("data/imaging/nuclei_mask_3d.tif")), (256,) * 3)
    # scikit-image's Feret diameter fails on an object whose cells lie in one plane.
    table = gridreach.regionprops_table(labels, properties=["label", "axis_minor_length"])
    labels[np.isin(labels, table["label"][table["axis_minor_length"] < 1e-3])] = 0
    return labels, rng.integers(0, 4096, labels.shape, np.uint16)


def make_connectomics(_rng):
    # The transpose of this column-major array is row-major, which suits every implementation.
    return np.asfortranarray(grids.volume("connectomics.npy.gz")[:, :, :128]).T, None


def get_summary(table):
    *_, last_centroid = (name for name in table if name.startswith("centroid"))
    return table["area"], table[last_centroid]


def measure_with_diplib(labels, intensity, features):
    diplib.SetNumberOfThreads(1)
    images = [
        diplib.Image() if it is None else diplib.Image(it, None) for it in (labels, intensity)
    ]
    table = diplib.MeasurementTool.Measure(*images, features)
    order = np.argsort(table.Objects())  # DIPlib does not list the objects by label.
    return tuple(np.asarray(table[name])[order, 0] for name in ("Size", "Center"))


def make_trial(make_images, properties, diplib_features, setting):
    """Without `diplib_features`, the peer is scikit-image."""
    labels, intensity = make_images(setting.rng)
    arguments = labels, intensity, properties
    peers = {"scikit-image": lambda: get_summary(skimage.measure.regionprops_table(*arguments))}
    if diplib_features:
        peers = {"DIPlib": partial(measure_with_diplib, labels, intensity, diplib_features)}
    table = gridreach.regionprops_table(*arguments)
    return Trial(
        ours=lambda: get_summary(gridreach.regionprops_table(*arguments, threads=1)),
        peers=peers,
        agree=np.allclose,
        cells=labels.size,
        max_bytes_per_cell=2,
        free_bytes=sum(column.nbytes for column in table.values()),
    )


def compare_with_planar(flags, setting):
    """Cells of 1 km around the pole, whose ground sizes vary by a fifth."""
    path, output = setting.directory / "polar.tif", setting.directory / "out.csv"
    transform = rasterio.Affine(1000, 0, -4_096_000, 0, -1000, 4_096_000)
    layout = {"height": 8192, "width": 8192, "count": 1, "dtype": "uint8", "tiled": True}
    with rasterio.open(
        path, "w", crs="EPSG:3413", transform=transform, compress="deflate", zlevel=1, **layout
    ) as raster:
        raster.write(cover(setting.rng, (8192, 8192)), 1)
    arguments = "measure", path, "-o", output, *flags
    return Trial(
        command(*arguments),
        {"--planar": command(*arguments, "--planar")},
        reset=partial(output.unlink, missing_ok=True),
    )


def cases():
    for name, flags in (("regions", []), ("classes", ["--by-class"])):
        trial = partial(compare_with_planar, flags)
        yield Case("ground sizes", f"{name} of a polar 8192²", trial, 0.5, "command")
    plane, volume = ("nuclei 4096²", make_nuclei_2d), ("nuclei 256³", make_nuclei_3d)
    segmentation = "connectomics 512 x 512 x 128", make_connectomics
    for work, (name, make_images), properties, features, target_ratio in (
        ("moments set", plane, MOMENTS_SET, DIPLIB_MOMENTS_SET, 10),
        ("moments set", volume, MOMENTS_SET, DIPLIB_MOMENTS_SET, 10),
        ("moments by id", segmentation, MOMENTS, [*DIPLIB_BOX, "Mu"], 8),
        ("shape set", plane, SHAPE_SET_2D, DIPLIB_SHAPE_SET_2D, 4),
        # In 3D, DIPlib has no convex hull, and scikit-image has no surface area.
        ("shape set", volume, [*AXES, "surface_area"], [*DIPLIB_AXES, "SurfaceArea"], 4),
        ("shape set against scikit-image", plane, SHAPE_SET_2D, None, 100),
        ("shape set against scikit-image", volume, [*AXES, *HULL], None, 100),
    ):
        trial = partial(make_trial, make_images, properties, features)
        yield Case(work, name, trial, target_ratio, slow=features is None)
