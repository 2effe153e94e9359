import gzip
import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from grids import UTM, expected_labels, open_raster, patches, read_raster, rows_of, write_raster
from PIL import Image
from reading import list_classes, read_labels

CELLS = patches((300, 270))
HEADER = "ncols 3\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\nNODATA_value -9999\n"


def translate(*arguments):
    subprocess.run(["gdal_translate", "-q", *arguments], check=True)


def test_the_reference_counts(run, data):
    rows = rows_of((data / "counts.tsv").read_text(), delimiter="\t")
    assert len(rows) == 14
    for row in rows:
        path = data / row["file"]
        if path.suffix == ".gz":
            path = Path(path.stem)
            path.write_bytes(gzip.decompress((data / row["file"]).read_bytes()))
        for rank, key in [(1, "regions_4_or_6"), (row["shape"].count("x") + 1, "regions_8_or_26")]:
            actual = run("count", path, "--connectivity", rank, "--json").json
            assert (actual["regions"], len(actual["classes"])) == (
                int(row[key]),
                int(row["classes"]),
            )
            cells = np.prod([int(length) for length in row["shape"].split("x")])
            assert cells - sum(entry["cells"] for entry in actual["classes"]) == int(
                row["nodata_cells"]
            )
        Path("connectomics.npy").unlink(missing_ok=True)


def test_every_sample_format(run, data):
    for path in sorted((data / "formats").iterdir()):
        if path.suffix.lower() == ".asc":
            lines = [line.split() for line in path.read_text().lower().splitlines() if line.strip()]
            header = {
                line[0]: float(line[1])
                for line in lines
                if line[0][0].isalpha() and line[0] != "nan"
            }
            cells = np.array([word for line in lines[len(header) :] for word in line], float)
            cells = cells.reshape(int(header["nrows"]), -1)
            hidden = cells == header.get("nodata_value", np.nan)
        else:
            with open_raster(path) as raster:
                bands, hidden = raster.read(), raster.dataset_mask() == 0
            bands = bands[:1] if len(bands) == 2 else bands
            cells = sum(band.astype(np.uint64) << np.uint64(16 * i) for i, band in enumerate(bands))
        assert np.array_equal(read_labels(run, path), expected_labels(cells, hidden=hidden)), path


@pytest.mark.parametrize(
    ("dtype", "low"), [("int8", -3), ("uint16", 65532), ("int32", -(2**31)), ("float32", -1.5)]
)
def test_types_and_nodata_survive_a_sieve(run, dtype, low):
    cells = CELLS.astype(dtype) + np.array(low, dtype)
    write_raster("in.tif", cells, nodata=low, **UTM)
    assert list_classes(run, "in.tif") == [low + 1, low + 2, low + 3]
    run("sieve", "in.tif", "-o", "out.tif", "--min-size", 1)
    with open_raster("out.tif") as raster:
        assert (raster.dtypes[0], raster.nodata) == (dtype, low)
        assert np.array_equal(raster.read(1), cells)


@pytest.mark.parametrize(("dtype", "low"), [("int64", 1 - 2**63), ("uint64", 2**64 - 5)])
def test_64_bit_values_and_nodata_are_exact(run, dtype, low):
    write_raster("plain.tif", CELLS.astype(dtype) + np.array(low, dtype))
    translate("-a_nodata", str(low), "plain.tif", "in.tif")
    run("sieve", "in.tif", "-o", "out.tif", "--min-size", 1)
    assert list_classes(run, "out.tif") == [low + 1, low + 2, low + 3]


def test_the_nodata_flag_replaces_the_files(run):
    write_raster("in.tif", CELLS, nodata=0)
    assert list_classes(run, "in.tif", "--nodata", 3) == [0, 1, 2]
    assert list_classes(run, "in.tif", "--nodata", "none") == [0, 1, 2, 3]


def test_nan_needs_no_tag_and_floats_print_as_typed(run):
    write_raster("in.tif", np.array([[0.1, np.nan, 0.1, np.inf]], np.float32))
    assert list_classes(run, "in.tif") == [0.1, "inf"]
    assert list_classes(run, "in.tif", "--background", 0.1) == ["inf"]


@pytest.mark.parametrize("kind", ["mask", "alpha", "float alpha"])
def test_masks_and_alpha_mark_missing_cells_beside_nodata(run, kind):
    valid = patches(CELLS.shape, seed=1) > 0
    if kind == "mask":
        write_raster("in.tif", CELLS, valid=valid, nodata=3)
    else:
        bands = np.stack([CELLS, valid * 255]).astype("f4" if "float" in kind else "u1")
        write_raster("in.tif", bands, alpha="YES", nodata=3)
    expected = expected_labels(CELLS, hidden=~valid | (CELLS == 3))
    assert np.array_equal(read_labels(run, "in.tif"), expected)
    run("sieve", "in.tif", "-o", "out.tif", "--min-size", 1)
    assert np.array_equal(read_labels(run, "out.tif"), expected)


def test_each_color_is_a_class(run):
    colors = np.array(
        [[255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 255, 128], [9, 9, 9, 0]], np.uint8
    )
    Image.fromarray(colors[CELLS]).save("in.png")
    assert list_classes(run, "in.png") == ["#0000FF80", "#0000FF", "#FF0000"]
    assert list_classes(run, "in.png", "--background", "#ff0000") == ["#0000FF80", "#0000FF"]
    for channels in (3, 4):
        Image.fromarray(colors[CELLS, :channels]).save("in.png")
        run("sieve", "in.png", "-o", "out.tif", "--min-size", 1, "--overwrite")
        with open_raster("out.tif") as raster:
            assert np.array_equal(raster.read().transpose(1, 2, 0), colors[CELLS, :channels])


def test_several_bands_need_a_choice(run, rejected):
    write_raster("in.tif", np.stack([CELLS * 0, CELLS]), **UTM)
    with open_raster("in.tif", "r+") as raster:
        raster.descriptions = ("empty", "Cover")
    assert "has 2 layers; choose with --layer 1 (empty) or 2 (Cover)" in rejected("count", "in.tif")
    assert "has 2 layers" in rejected("count", "in.tif", "--layer", 3)
    translate("in.tif", "in.nc")
    assert "2 (Band2)" in rejected("count", "in.nc")
    for arguments in [("in.tif", 2), ("in.tif", "cover"), ("in.nc", "Band2")]:
        actual = read_labels(run, arguments[0], "--layer", arguments[1])
        assert np.array_equal(actual, expected_labels(CELLS))


def test_pages_are_a_volume(run, rejected):
    volume = patches((6, 20, 30))
    pages = [Image.fromarray(page) for page in volume]
    pages[0].save("in.tif", save_all=True, append_images=pages[1:])
    run("label", "in.tif", "-o", "out.tif", "--connectivity", 26)
    with Image.open("out.tif") as stack:
        actual = [(stack.seek(page), np.array(stack))[1] for page in range(stack.n_frames)]
    assert np.array_equal(actual, expected_labels(volume, 3))
    assert np.array_equal(read_labels(run, "in.tif", "--layer", 4), expected_labels(volume[3]))
    pages[0].save("in.tif", save_all=True, append_images=[pages[1].resize((5, 5))])
    assert "has 2 layers" in rejected("count", "in.tif")
    channels = "ImageJ=1.53\nimages=6\nchannels=2\nslices=3\n"
    pages[0].save("in.tif", save_all=True, append_images=pages[1:], description=channels)
    assert "--select c=0" in rejected("count", "in.tif")


@pytest.mark.parametrize("mode", ["P", "RGBA", "I;16"])
def test_every_page_of_a_sieved_volume_keeps_its_kind(run, mode):
    pages = [Image.fromarray(page * 80).convert(mode) for page in patches((3, 20, 300))]
    pages[0].save("in.tif", save_all=True, append_images=pages[1:], tiffinfo={42113: "80"})
    run("sieve", "in.tif", "-o", "out.tif", "--min-size", 1)
    for page in (1, 2, 3):
        with (
            open_raster(f"GTIFF_DIR:{page}:in.tif") as a,
            open_raster(f"GTIFF_DIR:{page}:out.tif") as b,
        ):
            assert (a.colorinterp, a.dtypes, 80) == (b.colorinterp, b.dtypes, b.nodata)
            assert np.array_equal(a.read(), b.read())


@pytest.mark.parametrize("anchor", ["corner", "center"])
def test_an_ascii_grid_lies_where_gdal_puts_it(run, anchor):
    translate(write_raster("whole.tif", CELLS, nodata=3, **UTM), "in.asc")
    Path("in.asc").write_text(Path("in.asc").read_text().replace("corner", anchor))
    run("sieve", "in.asc", "-o", "out.tif", "--min-size", 1)
    with open_raster("in.asc") as theirs, open_raster("out.tif") as ours:
        assert (ours.transform, ours.crs.to_epsg(), ours.nodata) == (theirs.transform, 32618, 3)
        assert np.array_equal(ours.read(1), CELLS)


def test_ascii_grids_keep_every_digit(run):
    assert list_classes(run, "-", stdin=HEADER + "1.00000001 1.00000002 -9999") == [
        1.00000001,
        1.00000002,
    ]
    assert list_classes(run, "-", stdin=HEADER + "4294967297 1 1") == [1, 4294967297]
    assert list_classes(run, "-", stdin=HEADER + "1,5 2,5 -9999") == [1.5, 2.5]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 x 3", "'x' is not a number"),
        ("1 2", "the file ends after 2 of 3"),
        ("1 2 3 4", "more than"),
    ],
)
def test_damaged_ascii_grids(rejected, body, message):
    Path("in.asc").write_text(HEADER + body)
    assert f"in.asc: line 7: {message}" in rejected("count", "in.asc")


@pytest.mark.parametrize(
    "recipe",
    [
        "in.tif",
        "-co COMPRESS=DEFLATE -co TILED=YES in.tif",
        "-co COMPRESS=LZW in.tif",
        "-co COMPRESS=JPEG in.tif",
        "-of COG in.tif",
        "in.png",
        "in.jpg",
        "in.gif",
        "in.bmp",
        "in.img",
        "in.gpkg",
        "in.nc",
        "-co FORMAT=NC4 in.nc",
        "-of ENVI in.dat",
        "-of EHdr in.bil",
    ],
)
def test_a_truncated_raster_is_an_error(run, rejected, recipe):
    *options, name = recipe.split()
    translate(*options, write_raster("whole.tif", CELLS, **UTM), name)
    run("count", name)
    size = Path(name).stat().st_size
    for kept in (size - 300, size * 2 // 3, 100):
        os.truncate(name, kept)
        assert name in rejected("label", name, "-o", "out.tif")


def test_damage_within_a_raster_is_an_error(rejected):
    content = bytearray(Path(write_raster("in.tif", CELLS, compress="deflate")).read_bytes())
    content[3000:3100] = bytes(100)
    Path("in.tif").write_bytes(content)
    assert "in.tif: is damaged" in rejected("count", "in.tif")


def test_a_mosaic_needs_all_its_tiles_and_protects_them(run, rejected):
    write_raster("tile.tif", CELLS, **UTM)
    translate("tile.tif", "in.vrt")
    assert np.array_equal(read_labels(run, "in.vrt"), expected_labels(CELLS))
    assert "also an input" in rejected("label", "in.vrt", "-o", "tile.tif", "--overwrite")
    Path("tile.tif").unlink()
    assert "tile.tif" in rejected("count", "in.vrt")


@pytest.mark.parametrize("output", ["out.tif", "out.png"])
def test_a_job_that_cannot_fit_is_rejected(rejected, output):
    size = 'rasterXSize="2000000000" rasterYSize="1"'
    Path("in.vrt").write_text(
        f'<VRTDataset {size}><VRTRasterBand dataType="Float64"/></VRTDataset>'
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    assert "of memory" in rejected("label", "in.vrt", "-o", output, preexec_fn=cap)


@pytest.mark.parametrize("locale", ["C", "de_DE.UTF-8"])
def test_any_path_and_locale(run, locale):
    Path("mes données").mkdir()
    path = write_raster("mes données/土地 a:b.TIF", CELLS.astype("f4") / 2, **UTM)
    environment = {**os.environ, "LC_ALL": locale}
    assert list_classes(run, path, "--background", "0.5", env=environment) == [0, 1, 1.5]
    run("label", path, "-o", "mes données/é 1.TIFF", env=environment)
    assert np.array_equal(read_raster("mes données/é 1.TIFF"), expected_labels(CELLS))


def test_a_raster_through_a_pipe(run):
    content = Path(write_raster("in.tif", CELLS)).read_bytes()
    assert np.array_equal(read_labels(run, "-", stdin=content), expected_labels(CELLS))
