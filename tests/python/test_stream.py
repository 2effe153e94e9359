"""Slabs and mapped files give what the whole grid gives."""

import numpy as np
import pytest
from oracles import assert_labels, assert_tables, patches

import gridreach


def streamed(grid, cuts, intensity, **options):
    stream = gridreach.RegionStream(**options)
    slabs = zip(np.split(grid, cuts), np.split(intensity, cuts), strict=True)
    parts = [*(stream.push(*slab) for slab in slabs), stream.finish()]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


@pytest.mark.parametrize("shape", [(40,), (12, 70), (12, 5, 6)])
@pytest.mark.parametrize("cuts", [[], [5, 5, 6], range(1, 12)])
@pytest.mark.parametrize("dtype", ["u1", ">i4", "f2"])
@pytest.mark.parametrize(
    "options",
    [{"background": 0}, {"wrap": True, "same": [(0, 2)]}, {"tolerance": 1, "spacing": 2.5}],
    ids=str,
)
def test_stream_equals_measure(shape, cuts, dtype, options):
    grid = np.ma.array(patches(1, shape, 5, dtype), mask=patches(2, shape, 9) == 0)
    intensity = np.random.default_rng(3).normal(size=shape)
    options = {"connectivity": len(shape), **options}
    table = streamed(grid, cuts, intensity, **options)
    first_cells = table.pop("first_cell")
    order = np.argsort(first_cells)
    expected = gridreach.measure(grid, intensity=intensity, **options)
    options.pop("spacing", None)
    labels = gridreach.label(grid, **options)[0]
    np.testing.assert_array_equal(labels.flat[first_cells[order]], expected.pop("label"))
    assert_tables({name: column[order] for name, column in table.items()}, expected)


def test_a_slab_may_be_reused():
    stream, slab = gridreach.RegionStream(), np.array([[1, 2]])
    stream.push(slab)
    slab[...] = [[1, 3]]
    assert stream.push(slab)["value"].tolist() == [2]
    assert stream.finish()["size"].tolist() == [2, 1]


def test_a_wrong_slab_is_rejected_and_the_stream_goes_on():
    stream = gridreach.RegionStream()
    stream.push([[1, 1]])
    for slab in ([[1, 1, 1]], [1, 1], [[1.0, 1.0]]):
        with pytest.raises(ValueError, match=r"^slab: "):
            stream.push(slab)
    with pytest.raises(TypeError, match=r"^slab: "):
        stream.push([[1j, 1j]])
    with pytest.raises(ValueError, match=r"^intensity: "):
        stream.push([[1, 1]], [[0, 0]])
    assert stream.finish()["size"].tolist() == [2]


def test_a_finished_stream_takes_no_more():
    stream = gridreach.RegionStream()
    assert stream.finish() == {}
    with pytest.raises(ValueError, match=r"^stream: "):
        stream.push([[1]])
    with pytest.raises(ValueError, match=r"^stream: "):
        stream.finish()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("slab_cells", [1, 200, 10**6])
def test_mapped_files_in_and_out(tmp_path, monkeypatch, order, slab_cells):
    monkeypatch.setattr(gridreach._regions, "SLAB_CELLS", slab_cells)
    grid = patches(4, (11, 8, 9))
    np.save(tmp_path / "grid.npy", np.asarray(grid, order=order))
    mapped = np.load(tmp_path / "grid.npy", mmap_mode="r")
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", "u2", grid.shape, order == "F")
    count = gridreach.label(mapped, connectivity=26, wrap=True, out=out)[1]
    out.flush()
    expected = gridreach.label(grid, connectivity=26, wrap=True)
    assert_labels((np.load(tmp_path / "out.npy"), count), expected)
