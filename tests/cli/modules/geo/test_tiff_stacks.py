import os
from pathlib import Path

import numpy as np
import pytest
import tifffile
from grids import expected_labels, patches
from PIL import Image
from reading import list_classes, make_noise, read_cells, read_labels, sum_areas

VOLUME = make_noise((5, 37, 45))
HYPERSTACK = make_noise((2, 5, 3, 20, 30), np.uint16)


def write_stack(cells, axes=None, path="in.tif", metadata=(), **options):
    metadata = {**dict(metadata), **({"axes": axes} if axes else {})}
    tifffile.imwrite(path, cells, metadata=metadata, **{"photometric": "minisblack", **options})
    return path


@pytest.mark.parametrize("flavor", [{"ome": True}, {"imagej": True}, {}])
def test_channels_and_frames_need_a_selection(run, rejected, flavor):
    write_stack(HYPERSTACK, "TZCYX", **flavor)
    message = rejected("count", "in.tif")
    assert "t=2, z=5, c=3, y=20, x=30" in message
    assert "--select t=0" in message
    actual = read_cells(run, "in.tif", "--select", "t=1", "--select", "c=2")
    assert np.array_equal(actual, HYPERSTACK[1, :, 2])
    actual = read_cells(run, "in.tif", "--axes", "ZTCYX", "--select", "t=4,c=0")
    assert np.array_equal(actual, HYPERSTACK[:, 4, 0])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byteorder": ">", "bigtiff": True},
        {"rowsperstrip": 7, "compression": "zlib", "predictor": True, "byteorder": ">"},
        {"tile": (16, 32), "compression": "zlib", "predictor": True},
        {"tile": (16, 16), "compression": "lzw", "predictor": True, "byteorder": ">"},
        {"rowsperstrip": 8, "compression": "zstd"},
        {"compression": "packbits"},
        {"truncate": True},
        {"volumetric": True},
        {"volumetric": True, "rowsperstrip": 10, "compression": "zlib"},
        {"volumetric": True, "tile": (2, 16, 16), "compression": "zlib"},
        {"volumetric": True, "tile": (2, 16, 16), "compression": "lzw"},
    ],
    ids=str,
)
def test_every_layout_and_type(run, options):
    for dtype in ("u1", "i2", "u4", "f2", "f4", "f8"):
        cells = VOLUME.astype(dtype)
        assert np.array_equal(read_cells(run, write_stack(cells, **options)), cells), dtype
    assert np.array_equal(read_cells(run, "in.tif", "--select", "z=3"), cells[3])
    assert np.array_equal(read_cells(run, "in.tif", "--select", "x=33"), cells[..., 33])


@pytest.mark.parametrize("compression", [None, "group4", "tiff_lzw", "tiff_adobe_deflate"])
def test_pages_of_one_bit(run, compression):
    first, *others = (Image.fromarray(page > 99) for page in VOLUME)
    first.save("in.tif", save_all=True, append_images=others, compression=compression)
    assert np.array_equal(read_cells(run, "in.tif"), VOLUME > 99)


def test_jpeg_pages_read_as_single_pages_do(run):
    write_stack(make_noise((2, 40, 48, 3)), photometric="rgb", compression="jpeg")
    page = read_labels(run, "in.tif", "--layer", 2)
    assert np.array_equal(read_labels(run, "in.tif", "--select", "z=1"), page)


@pytest.mark.parametrize("planar", ["contig", "separate"])
def test_color_pages(run, planar):
    colors = np.array([[255, 0, 0], [0, 9, 255], [0, 0, 0], [1, 2, 3]], "u1")[patches((5, 20, 30))]
    stored = colors if planar == "contig" else np.moveaxis(colors, 3, 1)
    write_stack(stored, photometric="rgb", planarconfig=planar, compression="zlib")
    assert list_classes(run, "in.tif") == ["#000000", "#0009FF", "#010203", "#FF0000"]
    assert np.array_equal(read_cells(run, "in.tif", "--select", "c=1"), colors[..., 1])


@pytest.mark.parametrize("count", [3, 4])
def test_slices_tagged_as_colors_can_be_a_volume(run, count):
    write_stack(VOLUME[:count], photometric="rgb", planarconfig="separate")
    assert np.array_equal(read_cells(run, "in.tif", "--axes", "ZYX"), VOLUME[:count])


def test_an_imagej_stack_with_one_directory(run, rejected):
    write_stack(HYPERSTACK, "TZCYX", imagej=True, truncate=True, byteorder=">")
    assert np.array_equal(read_cells(run, "in.tif", "--select", "t=1,c=1"), HYPERSTACK[1, :, 1])
    os.truncate("in.tif", Path("in.tif").stat().st_size - 500)
    assert "truncated" in rejected("count", "in.tif", "--select", "t=0,c=0")


def test_a_stack_cut_between_pages_is_an_error(rejected):
    with tifffile.TiffWriter("in.tif") as writer:
        for page in VOLUME:
            writer.write(page, metadata=None)
    with tifffile.TiffFile("in.tif") as tiff:
        os.truncate("in.tif", tiff.pages[3].offset)
    assert "truncated" in rejected("count", "in.tif")


def test_pages_appended_one_at_a_time_are_a_volume(run):
    for page in VOLUME:
        tifffile.imwrite("in.tif", page, append=True)
    assert np.array_equal(read_cells(run, "in.tif"), VOLUME)


@pytest.mark.parametrize("ome", [True, False])
def test_series_are_not_joined(run, rejected, ome):
    series = [VOLUME, VOLUME[:2, :9].astype("f4")]
    with tifffile.TiffWriter("in.tif", ome=ome) as writer:
        for cells in series:
            writer.write(cells, photometric="minisblack", metadata={"axes": "ZYX"})
    assert "--select series=0" in rejected("count", "in.tif")
    for index, cells in enumerate(series):
        assert np.array_equal(read_cells(run, "in.tif", "--select", f"series={index}"), cells)


@pytest.mark.parametrize("has_companion", [False, True])
def test_ome_in_several_files(run, rejected, has_companion):
    planes = "".join(
        f'<TiffData FirstZ="{z}" IFD="0"><UUID FileName="z{z}.ome.tif">id:{z}</UUID></TiffData>'
        for z in range(5)
    )
    sizes = 'SizeX="45" SizeY="37" SizeZ="5" SizeC="1" SizeT="1"'
    content = f'<Image><Pixels DimensionOrder="XYCZT" {sizes}>{planes}</Pixels></Image>'
    if has_companion:
        Path("all.companion.ome").write_text(f"<OME>{content}</OME>")
        content = '<BinaryOnly MetadataFile="all.companion.ome"/>'
    for z, page in enumerate(VOLUME):
        xml = f'<?xml version="1.0"?><OME UUID="id:{z}">{content}</OME>'
        tifffile.imwrite(f"z{z}.ome.tif", page, description=xml, metadata=None)
    assert np.array_equal(read_cells(run, "z2.ome.tif"), VOLUME)
    assert "also an input" in rejected("label", "z0.ome.tif", "-o", "z3.ome.tif", "--overwrite")
    Path("z3.ome.tif").unlink()
    assert "z3.ome.tif: is missing" in rejected("count", "z0.ome.tif")


def test_a_published_ome_file(run, data):
    path = data / "imaging/multi-channel-z-series.ome.tif"
    with tifffile.TiffFile(path) as tiff:
        expected = tiff.asarray().take(1, tiff.series[0].axes.index("C"))
    assert np.array_equal(read_cells(run, path, "--select", "c=1"), expected)


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "resolution": (4, 2), "metadata": {"spacing": 3, "unit": "micron"}},
        {
            "ome": True,
            "metadata": {
                "PhysicalSizeX": 0.25,
                "PhysicalSizeY": 0.5,
                "PhysicalSizeZ": 3000,
                "PhysicalSizeZUnit": "nm",
            },
        },
    ],
)
def test_voxel_sizes(run, options):
    cells = patches((5, 20, 30))
    write_stack(cells, "ZYX", **options)
    assert sum_areas(run, "in.tif") == pytest.approx(cells.size * 0.375)
    assert sum_areas(run, "in.tif", "--select", "z=1") == pytest.approx(cells[1].size * 0.125)


def test_a_print_resolution_is_not_a_voxel_size(run):
    write_stack(VOLUME, resolution=(300, 300))
    write_stack(VOLUME, path="plain.tif")
    assert run("measure", "in.tif").out == run("measure", "plain.tif").out


def test_one_large_deflate_strip_is_read_in_slabs(run):
    cells = np.kron(patches((60, 60)), np.ones((100, 100), "u1")).astype("u2")
    write_stack(cells, compression="zlib", rowsperstrip=6000)
    result = run("count", "in.tif", "--max-memory", "100M", "--json").json
    assert result["regions"] == expected_labels(cells[::100, ::100]).max()


def test_files_that_an_earlier_release_wrote(run, data):
    for line in (data / "stored/counts.tsv").read_text().splitlines()[1:]:
        name, regions = line.split("\t")
        assert run("count", data / "stored" / name, "--json").json["regions"] == int(regions), name
