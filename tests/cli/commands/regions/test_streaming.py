import os
import pty
import re
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from grids import UTM, expected_labels, open_raster, patches, rows_of, write_raster

JOBS = [
    "count --json",
    "measure --intensity {}",
    "measure --by-class --wrap all",
    "contacts --connectivity 2",
    "label -o out.npy --connectivity 2 --wrap all",
    "label -o out.tif --threads 1",
    "sieve -o out.tif --min-size 5",
]


def stretched(shape):
    """Long rows, so that the least memory holds only a few of them."""
    return np.repeat(patches((*shape[:-1], shape[-1] // 100)), 100, axis=-1)


def make_input(kind):
    if kind == "volume.npy":
        np.save(kind, stretched((21, 10, 3000)))
    elif kind == "fortran.npy":
        np.save(kind, np.asfortranarray(stretched((45, 20_000)).astype(">u2")))
    else:
        cells = stretched((45, 20_000))
        write_raster(
            kind, cells, valid=cells[::-1] > 0, tiled=True, blockysize=16, compress="lzw", **UTM
        )


def least_memory(rejected, *arguments):
    message = rejected(*arguments, "--max-memory", "1M")
    return re.search(r"needs ([\d.]+)M of memory, but --max-memory is 1M", message)[1]


def peak_of(executable, *arguments):
    """The output, and the peak resident memory in MiB. A direct child would inherit our peak."""
    done = subprocess.run(
        ["time", "-f", "%M", executable, *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout, int(done.stderr) / 1024


def take_output():
    for path in Path().glob("out.*"):
        if path.suffix == ".npy":
            cells = np.load(path)
        else:
            with open_raster(path) as raster:
                cells = raster.read(masked=True).filled(99)
        path.unlink()
        return cells.tobytes()
    return None


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("kind", ["tiles.tif", "fortran.npy", "volume.npy"])
def test_the_least_memory_named_is_enough_and_changes_nothing(run, rejected, executable, kind, job):
    make_input(kind)
    arguments = [*job.format(kind).split(), kind]
    expected = run(*arguments).out, take_output()
    least = least_memory(rejected, *arguments)
    printed, peak = peak_of(executable, *arguments, "--max-memory", f"{least}M")
    assert (printed, take_output()) == expected
    assert peak <= float(least)


def test_tables_larger_than_the_cap_spill_to_disk(run, rejected, executable):
    cells = np.random.default_rng(0).integers(0, 3, (3000, 2000), np.uint8)
    np.save("in.npy", cells)
    arguments = ["label", "in.npy", "-o", "out.npy"]
    least = least_memory(rejected, *arguments)
    arguments += ["--max-memory", f"{least}M"]
    assert "set TMPDIR" in rejected(*arguments, env={**os.environ, "TMPDIR": "missing"})
    assert peak_of(executable, *arguments)[1] <= float(least)
    assert np.array_equal(np.load("out.npy"), expected_labels(cells))
    for job in ["measure --by-class", "contacts -o out.csv", "sieve --min-size 3 -o sieved.npy"]:
        assert peak_of(executable, *job.split(), "in.npy", "--max-memory", "32M")[1] <= 32


@pytest.mark.parametrize("quiet", [False, True])
def test_a_terminal_shows_progress_for_long_work(executable, tmp_path, quiet):
    size = 'rasterXSize="20000" rasterYSize="2000000000"'
    (tmp_path / "in.vrt").write_text(
        f'<VRTDataset {size}><VRTRasterBand dataType="Byte"/></VRTDataset>'
    )
    screen, terminal = pty.openpty()
    command = [executable, "count", tmp_path / "in.vrt", *["--quiet"] * quiet]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.set_blocking(screen, not quiet)
        try:
            if quiet:
                time.sleep(2)
                with pytest.raises(BlockingIOError):
                    os.read(screen, 200)
            else:
                assert re.search(rb"\[ +\] +0% +\d+:\d\d left", os.read(screen, 200))
        finally:
            process.send_signal(signal.SIGTERM)
    os.close(screen)
    os.close(terminal)


@pytest.mark.huge
def test_more_than_2_to_the_32_cells(run, executable):
    """A checkerboard of 100 by 100 squares, which straddle the tiles and the slabs."""
    side, square = 66_000, 100
    squares = (side // square) ** 2
    stripes = np.arange(side) // square
    profile = {"driver": "GTiff", "count": 1, "dtype": "uint8", "tiled": True, "compress": "zstd"}
    with open_raster(
        "in.tif", "w", width=side, height=side, zstd_level=1, **profile, **UTM
    ) as raster:
        parity = (stripes % 2).astype(np.uint8)
        for top in range(0, side, 256):
            rows = parity[top : top + 256, None] ^ parity
            raster.write(rows, 1, window=((top, top + len(rows)), (0, side)))

    def within(cap, *arguments):
        start = time.perf_counter()
        printed, peak = peak_of(executable, *arguments, "--max-memory", f"{cap}M")
        print(f"{arguments}: {peak:.0f} MiB of {cap}, {time.perf_counter() - start:.1f} s")
        assert peak <= cap
        return printed

    assert within(256, "count", "in.tif").startswith(f"{squares} regions")
    rows = rows_of(within(256, "measure", "in.tif"))
    assert [int(row["label"]) for row in rows] == list(range(1, squares + 1))
    assert {(row["size"], row["perimeter"], row["area"]) for row in rows} == {
        ("10000", "400", "9000000")
    }
    within(1024, "label", "in.tif", "-o", "out.tif")
    with Path("out.tif").open("rb") as file:
        assert file.read(4) == b"II+\0"  # BigTIFF
    with open_raster("out.tif") as raster:
        for top in (0, 33_333, side - 150):
            expected = stripes[top : top + 150, None] * (side // square) + stripes + 1
            assert np.array_equal(raster.read(1, window=((top, top + 150), (0, side))), expected)
