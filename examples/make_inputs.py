"""Writes the inputs that `./dev demo` and the docs use: python examples/make_inputs.py FOLDER"""

import csv
import json
import sys
import warnings
from pathlib import Path

import nibabel
import numpy as np
import rasterio
from matplotlib.figure import Figure
from rasterio.transform import Affine
from rasterio.warp import transform, transform_geom

# An invented landscape of 30 m cells, placed in UTM zone 32N.
SHAPE = (400, 600)
CRS = "EPSG:32632"
PLACEMENT = Affine(30, 0, 600_000, 0, -30, 5_200_000)

# Codes as in the US National Land Cover Database: water, town, rock, three forests, grass, crops.
COVER_COLORS = {
    11: (68, 119, 170),
    21: (170, 51, 119),
    31: (187, 187, 187),
    41: (102, 170, 102),
    42: (17, 102, 51),
    43: (60, 136, 76),
    71: (221, 221, 153),
    82: (204, 170, 68),
}
# All at 930 m, so that it is the land between them that decides the band.
STOPS = {"Depot": (321, 176), "Mill": (217, 55), "Chapel": (70, 115), "Farm": (87, 487)}
STOPS |= {"Bridge": (297, 549)}

COLORBLIND_PUZZLE = "5\nRRRBB\nGGBBB\nBBBRR\nBBRRR\nRRRRR\n"
POSTMAN_PUZZLE = "4\nP...\n....\n.K..\n...K\n5 6 9 9\n1 9 7 9\n2 6 9 8\n9 1 2 7\n"


def landscape(seed, roughness):
    """Seeded noise from 0 to 1 whose larger features are the taller ones."""
    # RandomState's stream is frozen, so the numbers in the docs hold for any NumPy.
    noise = np.random.RandomState(seed).standard_normal(SHAPE)
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(SHAPE[1]), np.fft.fftfreq(SHAPE[0])))
    field = np.fft.irfft2(np.fft.rfft2(noise) * (frequency + 0.004) ** (roughness - 3), SHAPE)
    return (field - field.min()) / np.ptp(field)


def land_cover(height):
    moisture, soil, people = (landscape(seed, roughness=1.45) for seed in (2, 3, 4))
    forest = np.array([41, 43, 42])[np.digitize(soil + height / 2, [0.72, 0.8])]
    rules = [
        (height < 0.2, 11),
        (height + soil / 5 > 0.92, 31),
        (people - height / 3 > 0.58, 21),
        (moisture > 0.5, forest),
        (height + soil / 2 < 0.7, 82),
    ]
    return np.select(*zip(*rules, strict=True), default=71).astype(np.uint8)


def write_raster(path, cells, colors=None, unit=""):
    layout = {"height": SHAPE[0], "width": SHAPE[1], "count": 1, "dtype": cells.dtype}
    layout["photometric"] = "palette" if colors else "minisblack"
    with rasterio.open(path, "w", crs=CRS, transform=PLACEMENT, compress="lzw", **layout) as raster:
        raster.write(cells, 1)
        raster.units = [unit]
        if colors:
            raster.write_colormap(1, colors)


def write_stops(path):
    eastings, northings = rasterio.transform.xy(PLACEMENT, *zip(*STOPS.values(), strict=True))
    longitudes, latitudes = np.round(transform(CRS, "EPSG:4326", eastings, northings), 5)
    with path.open("w", newline="") as file:
        rows = zip(STOPS, longitudes, latitudes, strict=True)
        csv.writer(file, lineterminator="\n").writerows([("name", "lon", "lat"), *rows])


def write_districts(path):
    """The western and the eastern half of the map."""
    features = []
    for name, left, right in [("West", 0, SHAPE[1] // 2), ("East", SHAPE[1] // 2, SHAPE[1])]:
        corners = [(left, 0), (left, SHAPE[0]), (right, SHAPE[0]), (right, 0), (left, 0)]
        polygon = {"type": "Polygon", "coordinates": [[PLACEMENT * it for it in corners]]}
        geometry = transform_geom(CRS, "EPSG:4326", polygon, precision=7)
        features.append({"type": "Feature", "properties": {"name": name}, "geometry": geometry})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_chart(path):
    """A stacked chart whose red and green touch."""
    figure = Figure(figsize=(6, 4), dpi=100, layout="constrained")
    axes = figure.subplots()
    letters = {
        "North": ("#1F77B4", [12, 14, 13, 17, 19, 18]),
        "East": ("#2CA02C", [9, 11, 15, 14, 12, 16]),
        "South": ("#D62728", [14, 12, 10, 12, 15, 13]),
    }
    colors, amounts = zip(*letters.values(), strict=True)
    axes.stackplot(
        ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat"], amounts, labels=letters, colors=colors
    )
    axes.set(title="Letters delivered", ylim=(0, 60), xlim=(0, 5))
    axes.legend(loc="upper left", ncols=3)
    figure.savefig(path)


def make_nuclei():
    """A 16-bit stain: elliptic nuclei with a dark nucleolus, bright debris, and noise."""
    random = np.random.RandomState(5)
    rows, columns = np.mgrid[:384, :512]
    stain = np.zeros(rows.shape)
    for row, column, radius, angle in random.uniform((0, 0, 7, 0), (384, 512, 11, 3), (90, 4)):
        offset = (rows - row + 1j * (columns - column)) * np.exp(1j * angle)
        distance = np.hypot(offset.real / 1.3, offset.imag) / radius
        stain = np.maximum(stain, (distance > 0.25) & (distance < 1))
    stain[random.random_sample(stain.shape) < 0.0005] = 1
    return (300 + 1500 * stain + random.normal(0, 60, stain.shape)).clip(0).astype(np.uint16)


def make_organs():
    """Three ellipsoids with the classes 1 to 3, and voxels with a wrong class or none."""
    random = np.random.RandomState(6)
    indices = np.moveaxis(np.indices((72, 64, 32)), 0, -1)
    organs = np.zeros(indices.shape[:-1], np.uint8)
    ellipsoids = [(22, 30, 16, 17, 22, 11), (55, 18, 14, 8, 11, 7), (55, 46, 16, 9, 10, 8)]
    for value, ellipsoid in enumerate(ellipsoids, 1):
        organs[np.linalg.norm((indices - ellipsoid[:3]) / ellipsoid[3:], axis=-1) < 1] = value
    is_wrong = random.random_sample(organs.shape) < 0.001
    organs[is_wrong] = random.randint(0, 4, is_wrong.sum())
    image = nibabel.Nifti1Image(organs, np.diag([1.0, 1.0, 2.5, 1.0]))
    image.header.set_xyzt_units("mm")
    return image


def make_pores():
    """A thresholded Gaussian random field with a porosity of 25%."""
    noise = np.random.RandomState(7).standard_normal((64, 64, 64))
    frequency = np.linalg.norm(np.meshgrid(*[np.fft.fftfreq(64)] * 3), axis=0)
    field = np.fft.ifftn(np.fft.fftn(noise) * np.exp(-((frequency / 0.12) ** 2))).real
    return field > np.quantile(field, 0.75)


def write_imaging_inputs(directory):
    nuclei = make_nuclei()
    np.save(directory / "nuclei.npy", nuclei)
    layout = {"height": nuclei.shape[0], "width": nuclei.shape[1], "count": 1, "dtype": "uint16"}
    with (
        warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
        rasterio.open(directory / "nuclei.tif", "w", **layout) as raster,
    ):
        raster.write(nuclei, 1)
    nibabel.save(make_organs(), directory / "organs.nii.gz")
    np.save(directory / "porous.npy", make_pores())


def make_inputs(folder):
    folder.mkdir(parents=True, exist_ok=True)
    height = landscape(1, roughness=0.7)
    terrain = np.round(400 + 900 * height).astype(np.int16)
    cover = land_cover(height)
    write_raster(folder / "terrain.tif", terrain, unit="m")
    write_raster(folder / "cover.tif", cover, COVER_COLORS)
    np.save(folder / "terrain.npy", terrain)
    np.save(folder / "cover.npy", cover)
    write_imaging_inputs(folder)
    write_stops(folder / "stops.csv")
    write_districts(folder / "districts.geojson")
    write_chart(folder / "chart.png")
    (folder / "colorblind.txt").write_text(COLORBLIND_PUZZLE)
    (folder / "postman.txt").write_text(POSTMAN_PUZZLE)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    make_inputs(Path(sys.argv[1]))
