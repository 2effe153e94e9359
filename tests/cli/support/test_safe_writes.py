import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from grids import PAINTING, UTM, open_raster, patches, write_raster

JOBS = [
    *(f"label in.tif -o out.{kind}" for kind in ("tif", "npy", "txt", "png", "gpkg", "geojson")),
    "measure in.tif -o out.csv",
    "sieve in.tif --min-size 3 -o out.tif",
]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_file_is_replaced_only_when_asked(run, rejected):
    Path("out.txt").write_text("older")
    Path("out.txt").chmod(0o640)
    Path("link.txt").symlink_to("out.txt")
    assert "--overwrite" in rejected("label", "-", "-o", "out.txt", stdin="ab")
    rejected("label", "-", "-o", "out.txt", "--overwrite", stdin="ab\nc")
    assert Path("out.txt").read_text() == "older"
    run("label", "-", "-o", "link.txt", "--overwrite", stdin="ab")
    assert Path("out.txt").read_text() == "1 2\n"
    assert Path("out.txt").stat().st_mode & 0o777 == 0o640
    assert names_in(Path()) == ["link.txt", "out.txt"]


def test_an_older_rasters_sidecar_goes_with_it(run):
    write_raster("out.tif", patches((9, 9)))
    Path("out.tif.aux.xml").write_text(
        "<PAMDataset><GeoTransform>0,7,0,0,0,7</GeoTransform></PAMDataset>"
    )
    run("label", write_raster("in.tif", patches((9, 9)), **UTM), "-o", "out.tif", "--overwrite")
    with open_raster("out.tif") as raster:
        assert raster.transform == UTM["transform"]


@pytest.mark.parametrize("output", ["in.txt", "./in.txt", "soft.txt", "hard.txt"])
def test_an_input_is_never_an_output(rejected, output):
    Path("in.txt").write_text(PAINTING)
    Path("soft.txt").symlink_to("in.txt")
    os.link("in.txt", "hard.txt")
    assert "also an input" in rejected("label", "in.txt", "-o", output, "--overwrite")
    assert Path("in.txt").read_text() == PAINTING


@pytest.mark.parametrize("job", JOBS)
def test_a_write_that_runs_out_of_room_leaves_the_older_file(run, rejected, job):
    write_raster("in.tif", patches((60, 300)), **UTM)
    run(*job.split())
    output = Path(job.split()[-1])
    older = output.read_bytes()
    for room in (10, len(older) // 2, len(older) - 1):

        def limit(room=room):
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        assert f"{output}: cannot write" in rejected(*job.split(), "--overwrite", preexec_fn=limit)
        assert output.read_bytes() == older


def test_a_folder_that_cannot_be_written(run, rejected):
    assert "cannot write: No such file" in rejected("label", "-", "-o", "no/out.npy", stdin="ab")
    Path("out.npy").mkdir()
    assert "not an ordinary file" in rejected(
        "label", "-", "-o", "out.npy", "--overwrite", stdin="ab"
    )


def test_a_read_only_folder(executable, tmp_path):
    tmp_path.chmod(0o555)
    without_override = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*without_override, executable, "label", "-", "-o", tmp_path / "out.npy"]
    done = subprocess.run(command, input="ab", capture_output=True, text=True)
    assert (done.returncode, names_in(tmp_path)) == (2, [])
    assert "cannot write: Permission denied" in done.stderr


def test_standard_output_that_is_closed_or_full(executable):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed, Path("/dev/full").open("wb") as full:
        for stream, message in [(closed, ""), (full, "No space left on device")]:
            done = subprocess.run(
                [executable, "measure", "-"],
                input=PAINTING,
                stdout=stream,
                stderr=subprocess.PIPE,
                text=True,
            )
            assert (done.returncode, done.stderr.split(": ")[-1].strip()) == (2, message)


def bytes_written(process):
    return int(Path(f"/proc/{process.pid}/io").read_text().split("wchar:")[1].split()[0])


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_in_mid_write_leaves_only_the_older_file(executable, tmp_path, stop):
    np.save(tmp_path / "in.npy", np.random.default_rng(0).integers(0, 3, (4000, 4000), np.uint8))
    (tmp_path / "out.tif").write_text("older")
    with subprocess.Popen(
        [executable, "label", "in.npy", "-o", "out.tif", "--overwrite"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and bytes_written(process) < 100_000:
            time.sleep(0.001)
        process.send_signal(stop)
    assert process.returncode == -stop
    assert names_in(tmp_path) == ["in.npy", "out.tif"]
    assert (tmp_path / "out.tif").read_text() == "older"
