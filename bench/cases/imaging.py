"""Cleaning, selecting and measuring objects, against OpenCV, fill_voids and scikit-image."""

from functools import partial

import cv2
import fill_voids
import numpy as np
from scipy import ndimage
from skimage import measure, morphology, segmentation

import gridreach
from bench import grids
from bench.cases.command import command
from bench.harness import Case, Trial

SIDE = 4096
THRESHOLD = 1000
MIN_SIZE = 30
SHAPE_SET = (
    "area",
    "centroid",
    "bbox",
    "axis_major_length",
    "axis_minor_length",
    "orientation",
    "perimeter",
    "solidity",
    "feret_diameter_max",
    "intensity_mean",
    "intensity_std",
)


def make_nuclei_mask(rng):
    """Published nuclei, tiled to about 8,000 objects, with one cell in 200 cleared as a hole."""
    tile = grids.real("nuclei_mask.tif") != 0
    mask = np.tile(tile, -(-SIDE // np.array(tile.shape)))[:SIDE, :SIDE]
    return mask & (rng.random(mask.shape, np.float32) > 0.005)


def fill_with_opencv(mask):
    """Flood the background from a frame around the mask; the rest is objects and holes."""
    framed = cv2.copyMakeBorder(mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=0)
    cv2.floodFill(framed, None, (0, 0), 2)
    return framed[1:-1, 1:-1] != 2


def fill_holes_2d(setting):
    mask = make_nuclei_mask(setting.rng)
    return Trial(
        ours=partial(gridreach.fill_holes, mask, threads=1),
        peers={"OpenCV floodFill": partial(fill_with_opencv, mask)},
        agree=np.array_equal,
        cells=mask.size,
    )


def fill_holes_3d(setting):
    mask = grids.smooth(setting.rng, (256,) * 3, scale=16) > -0.6
    return Trial(
        ours=partial(gridreach.fill_holes, mask, threads=1),
        peers={"fill_voids": partial(fill_voids.fill, mask)},
        agree=np.array_equal,
        cells=mask.size,
    )


def run_pipeline(setting):
    mask = make_nuclei_mask(setting.rng)
    image = setting.rng.integers(0, THRESHOLD, mask.shape, np.uint16) + mask * np.uint16(THRESHOLD)

    def with_gridreach():
        objects = gridreach.fill_holes(image, value_range=(THRESHOLD, None), threads=1)
        gridreach.sieve(objects, MIN_SIZE, clear_border=True, out=objects, threads=1)
        labels = gridreach.label(objects, threads=1)[0]
        return gridreach.regionprops_table(labels, image, SHAPE_SET, threads=1)

    def with_scikit_image():
        objects = ndimage.binary_fill_holes(image >= THRESHOLD)
        objects = morphology.remove_small_objects(objects, max_size=MIN_SIZE - 1)
        labels = segmentation.clear_border(ndimage.label(objects)[0])
        return measure.regionprops_table(labels, image, SHAPE_SET)

    def agree(ours, theirs):
        return list(ours) == list(theirs) and all(np.allclose(ours[it], theirs[it]) for it in ours)

    return Trial(with_gridreach, {"scikit-image": with_scikit_image}, agree, cells=image.size)


def process_frames(setting):
    frames = np.stack([grids.smooth(setting.rng, (64, 64), scale=8) > 0.8 for _ in range(2000)])
    options = {"connectivity": 8, "batch_axes": 0, "threads": 1}

    def with_gridreach():
        gridreach.label(frames, **options)
        properties = ["size", "bbox", "centroid"]
        return np.sort(gridreach.measure(frames, properties=properties, **options)["size"])

    def with_opencv():
        results = [cv2.connectedComponentsWithStats(frame) for frame in frames.view(np.uint8)]
        return np.sort(np.concatenate([it[2][1:, cv2.CC_STAT_AREA] for it in results]))

    return Trial(with_gridreach, {"OpenCV": with_opencv}, np.array_equal, cells=frames.size)


def sieve_with_memory_limit(class_count, flags, setting):
    path, out = setting.directory / "noise.npy", setting.directory / "out.npy"
    np.save(path, grids.noise(setting.rng, (1500, 1500), class_count))
    arguments = ["sieve", path, "-o", out, "--min-size", 20, *flags]
    return Trial(
        command(*arguments, "--max-memory", "64M"),
        {"no limit": command(*arguments)},
        reset=partial(out.unlink, missing_ok=True),
    )


def cases():
    yield Case("fill_holes", "nuclei 4096²", fill_holes_2d, 2)
    yield Case("fill_holes", "smooth 256³", fill_holes_3d, 8)
    yield Case("imaging pipeline", "nuclei 4096²", run_pipeline, 50, slow=True)
    yield Case("label and measure frames", "2,000 of 64²", process_frames, 4)
    for name, class_count, flags in [
        ("3 classes", 3, []),
        ("5 classes", 5, []),
        ("8 classes, 8 neighbors", 8, ["--connectivity", 8]),
        ("5 classes, erasing", 5, ["--fill", 0]),
    ]:
        make = partial(sieve_with_memory_limit, class_count, flags)
        yield Case("sieve in 64 MiB", f"noise 1500², {name}", make, 0.5, "command")
