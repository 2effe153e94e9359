"""The region commands and the color-blindness puzzle, as whole processes on one thread."""

import sys
from functools import partial

import numpy as np
import rasterio
from rasterio.transform import from_origin
from scipy import ndimage

import gridreach
from bench import ROOT
from bench.harness import GRIDREACH, Case, Process, Trial, driver, installed, shared

PEERS = ROOT / "bench" / "peers"


def first_number(text):
    return next(int(word) for word in text.split() if word.isdigit())


def command(*arguments):
    return Process(GRIDREACH, *arguments, "--threads", 1, answer=first_number)


def cc3d_script(*arguments):
    return Process(sys.executable, PEERS / "cc3d_script.py", *arguments, answer=first_number)


def cover(rng, shape):
    """Classes 1 to 6 in patches of many sizes. A large grid repeats a smaller one."""
    tile = np.minimum(shape, 2048 if len(shape) == 2 else 128)
    field = sum(
        ndimage.uniform_filter(rng.random(tile, np.float32) - 0.5, reach) * reach**1.8
        for reach in (3, 9, 31)
    )
    classes = 1 + np.digitize(field, np.quantile(field[::7], np.arange(1, 6) / 6)).astype(np.uint8)
    return np.tile(classes, -(-np.array(shape) // tile))[tuple(map(slice, shape))]


def generated(shape, suffix):
    def make(setting):
        path = setting.directory / f"{np.prod(shape)}{suffix}"
        cells = cover(setting.rng, shape)
        if suffix == ".npy":
            np.save(path, cells)
            return path
        place = {"crs": "EPSG:32632", "transform": from_origin(600_000, 5_200_000, 30, 30)}
        layout = {"height": shape[0], "width": shape[1], "count": 1, "dtype": "uint8"}
        with rasterio.open(
            path, "w", tiled=True, compress="deflate", zlevel=1, **layout, **place
        ) as raster:
            raster.write(cells, 1)
        return path

    return make


def real(name):
    return lambda _: shared(f"data/{name}")


def remover(path):
    return partial(path.unlink, missing_ok=True)


def colorblind(size, smooth, setting):
    colors = (
        cover(setting.rng, (size, size)) % 3 if smooth else setting.rng.integers(0, 3, (size, size))
    )
    rows = np.frombuffer(b"RGB", np.uint8)[colors]
    path = setting.directory / "painting.txt"
    path.write_bytes(b"%d\n" % size + b"".join(row.tobytes() + b"\n" for row in rows))
    return Trial(
        ours=Process(GRIDREACH, "puzzle", "colorblind", "--threads", 1, stdin=path),
        peers={"flood fill": Process(driver("flood_fill"), stdin=path)},
        cells=size**2,
    )


def streamed_by_class(setting):
    path = generated((16384, 16384), ".npy")(setting)
    streamed = command("count", path, "--max-memory", "64M")
    return Trial(streamed, {"the command without a cap": command("count", path)}, cells=16384**2)


def streamed_total(setting):
    path = generated((16384, 16384), ".npy")(setting)

    def count(mmap_mode):
        return gridreach.count(np.load(path, mmap_mode), threads=1)

    loaded = {"np.load, then count": partial(count, None)}
    return Trial(partial(count, "r"), loaded, cells=16384**2)


def against_cc3d(job, grid, suffix, setting, grass=False):
    path, out = grid(setting), setting.directory / f"out{suffix}"
    peers = {"a cc3d script": cc3d_script(job, path, out)}
    if grass:
        session = [installed("grass"), "--tmp-location", path, "--exec"]
        peers["GRASS r.clump"] = Process(
            *session, "sh", PEERS / "grass_clump.sh", path, out, answer=first_number
        )
    return Trial(command(job, path, *(["-o", out] if suffix else [])), peers, reset=remover(out))


def sieve(grid, setting):
    path, out = grid(setting), setting.directory / "out.tif"
    # GDAL merges into any neighbor, not just a kept one, so only our result can be checked.
    peer = Process(installed("gdal_sieve.py"), "-q", "-st", 10, path, out)

    def merged_away(removed):
        return 0 < removed <= command("count", path)().answer - command("count", out)().answer

    ours = command("sieve", path, "-o", out, "--min-size", 10)
    return Trial(ours, {"gdal_sieve": peer}, agree=None, check=merged_away, reset=remover(out))


def outlines(grid, setting):
    path, out = grid(setting), setting.directory / "out.gpkg"
    peer = Process(installed("gdal_polygonize.py"), "-q", path, out)
    features = Process(
        installed("ogrinfo"),
        "-so",
        "-al",
        out,
        answer=lambda text: first_number(text.split("Count:")[1]),
    )
    return Trial(
        command("label", path, "-o", out),
        {"gdal_polygonize": peer},
        agree=lambda regions, _: regions == features().answer,
        reset=remover(out),
    )


def tenfold(job, flags, setting):
    out = setting.directory / ("out.csv" if job in ("measure", "contacts") else "out.tif")
    flags = [*flags, "--max-memory", "128M", *(["-o", out] if job != "count" else [])]
    small, large = (generated((rows, 8192), ".tif")(setting) for rows in (1024, 10240))
    return Trial(
        command(job, large, *flags),
        {"a tenth of the cells": command(job, small, *flags)},
        agree=lambda many, few: 5 * few < many < 20 * few,
        reset=remover(out),
    )


def cases():
    case = partial(Case, interface="command")
    for name, smooth in [("noise", False), ("patches", True)]:
        yield case(
            "puzzle colorblind",
            f"3000², {name}",
            partial(colorblind, 3000, smooth),
            target_ratio=10,
        )
    yield case("streamed count", "16384² .npy in 64 MiB", streamed_by_class, target_ratio=0.8)
    yield Case("streamed count", "16384² .npy, mapped", streamed_total, target_ratio=0.8)

    rasters = {
        "augusta_nlcd.tif": real("classes/augusta_nlcd.tif"),
        "newguinea_cover.tif": real("classes/newguinea_cover.tif"),
        "4096² patches": generated((4096, 4096), ".tif"),
    }
    for name, grid in rasters.items():
        slow = name != "newguinea_cover.tif"
        yield case("label, GeoTIFF", name, partial(against_cc3d, "label", grid, ".tif", grass=True))
        yield case("sieve, GeoTIFF", name, partial(sieve, grid))
        yield case("count, GeoTIFF", name, partial(against_cc3d, "count", grid, ""), slow=slow)
        for job in ("measure", "contacts"):
            yield case(f"{job}, GeoTIFF", name, partial(against_cc3d, job, grid, ".csv"), slow=slow)
        yield case("outlines", name, partial(outlines, grid), slow=name != "augusta_nlcd.tif")

    for shape in [(12, 12), (8192, 8192), (400_000, 5), (512, 512, 512)]:
        name, grid = " x ".join(map(str, shape)), generated(shape, ".npy")
        for job, suffix in [("count", ""), ("label", ".npy")]:
            yield case(
                f"{job}, .npy", name, partial(against_cc3d, job, grid, suffix), slow=len(shape) == 3
            )

    for job, flags in [
        ("count", []),
        ("label", []),
        ("measure", []),
        ("sieve", ["--min-size", 10]),
    ]:
        make = partial(tenfold, job, flags)
        yield case("ten times the cells", job, make, target_ratio=1 / 12, slow=job != "label")
