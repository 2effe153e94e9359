"""--max-memory and ulimit for the outputs that are not grids."""

import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from grids import UTM, patches, write_raster
from rasterio.transform import from_origin

POLAR = {"crs": "EPSG:3413", "transform": from_origin(-1e6, 1e6, 10_000, 10_000)}


def check_suggested_limit(executable, *arguments):
    """Raise --max-memory as each rejection says; the peak must stay within it."""
    command = ["time", "-f", "%M", executable, *arguments]
    limit_mib = 1.0
    for _ in range(3):
        result = subprocess.run(
            [*command, "--max-memory", f"{limit_mib}M"], capture_output=True, text=True
        )
        assert limit_mib == 1 or int(result.stderr.split()[-1]) <= limit_mib * 1024
        if result.returncode == 0:
            return
        limit_mib = float(re.search(r"needs ([\d.]+)M of memory", result.stderr)[1])
    pytest.fail(result.stderr)


@pytest.mark.parametrize(
    ("extension", "side", "density", "georeference"),
    [
        ("gpkg", 700, 0.8, UTM),
        ("gpkg", 500, 0.3, UTM),
        ("geojson", 700, 0.8, UTM),
        ("geojson", 200, 0.8, POLAR),
        ("png", 1500, 0.3, UTM),
    ],
)
def test_the_limit_that_a_rejection_names_holds(
    run, executable, extension, side, density, georeference
):
    """Dense noise is one region with a huge outline, and sparse noise is many regions."""
    cells = np.random.default_rng(0).random((side, side)) < density
    write_raster("in.tif", cells.astype(np.uint8), nodata=0, **georeference)
    check_suggested_limit(executable, "label", "in.tif", "-o", f"out.{extension}")


@pytest.mark.parametrize("job", ["count", "label -o out.npy", "measure -o out.csv"])
def test_the_limit_holds_for_many_distinct_values(run, executable, job):
    np.save("in.npy", np.random.default_rng(0).permutation(360_000).reshape(600, 600))
    check_suggested_limit(executable, *job.split(), "in.npy", "--by", "value")


@pytest.mark.parametrize("extension", ["geojson", "gpkg", "png", "tif"])
def test_address_space_limit_never_crashes(run, extension):
    """Bisection converges on the limit at which allocations fail late in the job."""
    write_raster("in.tif", patches((300, 300)), **UTM)
    output = Path(f"out.{extension}")
    too_low, sufficient = 32 << 20, 4 << 30
    while sufficient - too_low > 1 << 20:
        limit = (too_low + sufficient) // 2

        def set_limit(limit=limit):
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))

        result = run("label", "in.tif", "-o", output, code=None, preexec_fn=set_limit)
        assert (result.code, output.exists()) in [(0, True), (2, False)], result
        output.unlink(missing_ok=True)
        too_low, sufficient = (too_low, limit) if result.code == 0 else (limit, sufficient)
    assert sufficient < 4 << 30
