"""A small disk and little memory. Each command gets its own mounts, which end with it."""

import io
import os
import resource
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from grids import UTM, expected_labels, patches, write_raster


@pytest.fixture
def with_own_mounts(executable, tmp_path, monkeypatch):
    """Run a shell script in `tmp_path`, where it may mount and can call `gridreach`."""
    if subprocess.run(["unshare", "-rm", "mount", "-t", "tmpfs", "none", tmp_path]).returncode:
        pytest.skip("needs user and mount namespaces")
    monkeypatch.chdir(tmp_path)
    function = f'gridreach() {{ {shlex.quote(str(executable))} "$@"; }}'
    return lambda script: subprocess.run(
        ["unshare", "-rm", "sh", "-ec", f"{function}\n{script}"], capture_output=True, text=True
    )


@pytest.mark.parametrize("suffix", ["tif", "npy", "txt", "png", "gpkg", "geojson"])
def test_a_full_disk_leaves_only_the_older_file(with_own_mounts, suffix):
    write_raster("in.tif", patches((300, 600)), **UTM)
    done = with_own_mounts(f"""
        mkdir disk && mount -t tmpfs -o size=8k none disk && cd disk
        echo older > out.{suffix}
        gridreach label ../in.tif -o out.{suffix} --overwrite || echo $?
        ls -A && cat out.{suffix}""")
    assert done.stdout.split() == ["2", f"out.{suffix}", "older"]
    assert f"out.{suffix}: cannot write" in done.stderr


@pytest.mark.parametrize("limit_file", ["memory.max", "memory/memory.limit_in_bytes"])
def test_a_containers_limit_decides_what_streams_and_what_is_rejected(
    with_own_mounts, executable, limit_file
):
    groups = [line.split(":")[1] for line in Path("/proc/self/cgroup").read_text().splitlines()]
    if ("" if limit_file == "memory.max" else "memory") not in groups:
        pytest.skip("needs this version of control groups")
    cells = patches((60, 60))
    enlarged = np.ones((100, 100), np.uint8)
    np.save("in.npy", np.kron(cells, enlarged))
    done = with_own_mounts(f"""
        mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory
        echo {32 << 20} > /sys/fs/cgroup/{limit_file}
        env time -o peak -f %M {shlex.quote(str(executable))} label in.npy -o out.npy
        gridreach band in.npy --cell 0,0 --cell 5999,5999""")
    assert int(Path("peak").read_text()) <= 32 << 10
    assert np.array_equal(np.load("out.npy"), np.kron(expected_labels(cells), enlarged))
    assert done.returncode == 2
    assert "of memory" in done.stderr


def two_gib_of_memory():
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))


def npy_header(side):
    file = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (side, side)}
    np.lib.format.write_array_header_1_0(file, header)
    return file.getvalue()


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("job", "content"),
    [
        ("count", npy_header(10**6) + bytes(64)),
        ("band --cell 0,0 --cell 1,1", npy_header(60_000) + bytes(64)),
        ("count", b"ncols 900000\nnrows 900000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n"),
        ("puzzle colorblind", b"900000\nRGB\n"),
        ("puzzle postman", b"60000\nPK\n"),
    ],
    ids=["npy", "model", "ascii grid", "painting", "town"],
)
def test_a_header_that_claims_too_much_takes_no_memory(rejected, job, content, piped):
    Path("in").write_bytes(content)
    source = "-" if piped else "in"
    message = rejected(*job.split(), source, stdin=content, preexec_fn=two_gib_of_memory)
    assert "memory" not in message
    assert any(word in message for word in ("header claims", "too short", "ends after"))


@pytest.mark.parametrize(("cache_mib", "exit_code"), [(0, 2), (990, 0)])
def test_memory_that_a_container_uses_is_not_available(with_own_mounts, cache_mib, exit_code):
    """The files of both cgroup versions say that 990 of 1000 MiB are in use."""
    np.save("in.npy", np.zeros((2000, 2000), np.uint8))
    statistics = f"anon 0\\ninactive_file {cache_mib << 20}\\ntotal_inactive_file {cache_mib << 20}"
    result = with_own_mounts(f"""
        mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory
        echo {1000 << 20} | tee memory.max > memory/memory.limit_in_bytes
        echo {990 << 20} | tee memory.current > memory/memory.usage_in_bytes
        printf '{statistics}' | tee memory.stat > memory/memory.stat
        cd "$OLDPWD" && gridreach label in.npy -o out.png""")
    assert result.returncode == exit_code, result.stderr
    assert ("of memory" in result.stderr) == (exit_code == 2)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(("quota", "has_threads"), [(50_000, False), (10**9, True)])
def test_thread_count_follows_the_cpu_quota(with_own_mounts, executable, quota, has_threads):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    np.save("in.npy", np.zeros((3000, 3000), np.uint8))
    result = with_own_mounts(f"""
        mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir cpu
        echo {quota} 100000 > cpu.max
        echo {quota} > cpu/cpu.cfs_quota_us && echo 100000 > cpu/cpu.cfs_period_us
        cd "$OLDPWD" && strace -e trace=clone,clone3 {shlex.quote(str(executable))} count in.npy""")
    assert result.returncode == 0, result.stderr
    assert ("CLONE_THREAD" in result.stderr) == has_threads
