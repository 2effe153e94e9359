"""Dask on worker processes of this machine."""

import os
import signal

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from oracles import in_scan_order, patches

import gridreach

VOLUME = patches(1, (24, 24, 24))
OPTIONS = {"connectivity": 18, "background": 0, "wrap": 0}


@pytest.fixture(scope="module")
def client():
    quiet = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **quiet) as cluster, Client(cluster) as it:
        yield it


def assert_matches_volume(grid):
    labels, count = dask.compute(*gridreach.dask.label(grid, **OPTIONS))
    expected = gridreach.label(VOLUME, **OPTIONS)
    assert count == expected[1]
    np.testing.assert_array_equal(in_scan_order(labels), expected[0])
    return labels


def test_persisted_and_rechunked_grids(client):
    assert_matches_volume((da.from_array(VOLUME, 12) + 0).persist())
    assert_matches_volume(da.from_array(VOLUME, (2, 24, 24)).rechunk((24, 12, 6), method="p2p"))


def test_measure(client):
    (table,) = dask.compute(gridreach.dask.measure(da.from_array(VOLUME, 12), **OPTIONS))
    assert sorted(table["perimeter"]) == sorted(gridreach.measure(VOLUME, **OPTIONS)["perimeter"])


@pytest.mark.parametrize("reads_survived", [30, 90], ids=["first pass", "second pass"])
def test_a_worker_is_killed_midway(client, tmp_path, reads_survived):
    """Each of the 64 chunks is read twice. The worker that makes one read too many dies."""
    tester = os.getpid()

    def read(chunk):
        with (tmp_path / "reads").open("ab", buffering=0) as reads:
            reads.write(b".")
            if reads.tell() == reads_survived + 1 and os.getpid() != tester:
                os.kill(os.getpid(), signal.SIGKILL)
        return chunk

    client.wait_for_workers(2)
    before = set(client.run(os.getpid).values())
    labels = assert_matches_volume(da.from_array(VOLUME, 6).map_blocks(read, meta=VOLUME[:0]))
    assert len(before - set(client.run(os.getpid).values())) == 1
    np.testing.assert_array_equal(labels, assert_matches_volume(da.from_array(VOLUME, 6)))
