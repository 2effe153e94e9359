"""The vision command's results, exit codes and outputs."""

import csv
import json
import resource
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import rasterio
from pictures import BLUE, GREEN, RED, flag, noise
from PIL import Image
from scipy import ndimage


@pytest.fixture(autouse=True)
def inputs(run):
    flag().save("bad.png")
    flag(RED, BLUE).save("good.png")
    noise().save("unclear.png")
    Path("broken.png").write_bytes(Path("bad.png").read_bytes()[:99])


def test_the_text_names_colors_places_and_a_repair(run):
    lines = run("vision", "bad.png", code=1).out.splitlines()
    assert lines[0] == "bad.png: merge: 2 regions, but 1 for deutan"
    assert "    green #2CA02C and red #D62728: difference 72 falls to 5" in lines
    assert "      touch along 96 pixels, at x 95, y 64" in lines
    assert lines[-1].startswith("  repair: replace ")


def test_json_from_standard_input(run):
    found = run("vision", "-", "--json", stdin=Path("bad.png").read_bytes(), code=1).json
    (pair,) = found["viewers"]["deutan"]["pairs"]
    assert (pair["colors"], pair["touching"]) == (["#2CA02C", "#D62728"], True)
    assert pair["places"] == [{"x": 95, "y": 64, "box": [95, 16, 96, 112], "length": 96}]
    assert list(found["viewers"]) == ["protan", "deutan", "tritan", "achromat"]


def test_pale_colors_that_a_protan_confuses_are_flagged(run):
    flag((236, 236, 236), (249, 234, 234)).save("pale.png")
    found = run("vision", "pale.png", "--viewer", "protan", "--json", code=1).json
    assert found["viewers"]["protan"]["pairs"][0]["colors"] == ["#ECECEC", "#F9EAEA"]


def test_viewers_choose_the_verdict(run):
    run("vision", "bad.png", "--viewer", "Tritan")
    run("vision", "good.png", "--viewer", "achromat", "--viewer", "deutan", code=1)


@pytest.mark.parametrize(
    ("names", "code"),
    [("good", 0), ("unclear good", 3), ("bad unclear", 1), ("broken missing bad unclear", 2)],
)
def test_the_most_severe_exit_code_wins(run, names, code):
    files = [f"{name}.png" for name in names.split()]
    lines = run("vision", *files, "--json", code=code).out.splitlines()
    assert [json.loads(line)["file"] for line in lines] == files


def test_a_directory_is_checked_in_order_and_gets_a_directory_of_outputs(run, rejected):
    for name in ("b/map.PNG", "a/map.png", ".hidden/map.png"):
        Path("figures", name).parent.mkdir(parents=True)
        shutil.copy("bad.png", Path("figures", name))
    Path("figures/notes.txt").write_text("not a picture")
    assert "directory" in rejected("vision", "figures", "--fix", "one.png")
    lines = run("vision", "figures", "--json", "--fix", "out/", code=1).out.splitlines()
    assert [(found["file"], found["fixed"]) for found in map(json.loads, lines)] == [
        ("figures/a/map.png", "out/map-fixed.png"),
        ("figures/b/map.PNG", "out/map-fixed-2.png"),
    ]
    run("vision", "out")
    Path("none").mkdir()
    assert "no images" in run("vision", "none", "good.png", code=2).err


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif"])
def test_a_fixed_image_passes_in_each_format(run, extension):
    run("vision", "bad.png", "--fix", f"fixed.{extension}", code=1)
    run("vision", f"fixed.{extension}")


def test_no_repair_writes_no_file(run):
    result = run("vision", "unclear.png", "--fix", "fixed.png", code=3)
    assert "no repaired image" in result.err
    assert not Path("fixed.png").exists()


def test_the_comparison_marks_the_border_without_hue(run):
    run("vision", "bad.png", "--picture", "seen.png", code=1)
    pixels = np.asarray(Image.open("seen.png"))
    left, right = np.array_split(pixels, 2, axis=1)
    assert (left == GREEN).all(axis=2).sum() > 20_000
    assert (right == GREEN).all(axis=2).sum() < 1000
    black_in_column = (right == 0).all(axis=2).sum(axis=0)
    assert black_in_column.max() > 200 > (left == 0).all(axis=2).sum(axis=0).max()


def write_classes(path, classes, colors, mask=None, **profile):
    place = {"crs": "EPSG:32618", "transform": rasterio.Affine(30, 0, 5e5, 0, -30, 4e6)}
    rows, columns = classes.shape
    with rasterio.open(
        path, "w", "GTiff", columns, rows, 1, dtype=classes.dtype, **place, **profile
    ) as file:
        file.write(classes, 1)
        if colors:
            file.write_colormap(1, colors)
        if mask is not None:
            file.write_mask(mask)


@pytest.mark.parametrize("dtype", ["uint8", "uint16"])
@pytest.mark.parametrize("hidden_by", ["nodata", "mask"])
def test_a_classified_raster_is_exact_and_gets_a_new_table(run, dtype, hidden_by):
    classes = np.random.default_rng(1).integers(4, size=(50, 70)).astype(dtype)
    hiding = {"nodata": 0} if hidden_by == "nodata" else {"mask": classes != 0}
    write_classes("cover.tif", classes, {0: (9, 9, 9), 1: RED, 2: GREEN, 3: BLUE}, **hiding)
    found = run("vision", "cover.tif", "--json", "--fix=new.tif", "--picture=seen.png", code=1).json

    def regions(*groups):
        return sum(ndimage.label(np.isin(classes, group))[1] for group in groups)

    assert found["regions"] == regions([1], [2], [3])
    assert found["viewers"]["deutan"]["regions"] == regions([1, 2], [3])
    assert run("vision", "new.tif", "--json").json["regions"] == found["regions"]
    with rasterio.open("cover.tif") as old, rasterio.open("new.tif") as new:
        assert np.array_equal(new.read(1), classes)
        assert (new.crs, new.transform, new.nodata) == (old.crs, old.transform, old.nodata)
        assert sum(old.colormap(1)[i] != new.colormap(1)[i] for i in range(4)) == 1


def test_a_raster_without_colors_is_rejected(rejected):
    write_classes("bare.tif", np.ones((9, 9), np.uint8), None)
    assert "no color table" in rejected("vision", "bare.tif")


@pytest.mark.parametrize(
    "command",
    [
        ["vision", "bad.png", "--fix"],
        ["vision", "bad.png", "--picture"],
        ["simulate", "bad.png", "--viewer=deutan", "-o"],
    ],
)
def test_writing_loses_nothing(run, rejected, command):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    before = {name: Path(name).read_bytes() for name in ("bad.png", "good.png")}
    assert "--overwrite" in rejected(*command, "good.png")
    assert "input" in rejected(*command, "./bad.png", "--overwrite")
    assert "good.png" in rejected(*command, "good.png", "--overwrite", preexec_fn=fill_disk)
    assert ".png" in rejected(*command, "out.bmp")
    assert "nowhere" in rejected(*command, "nowhere/out.png")
    assert {name: Path(name).read_bytes() for name in before} == before


def test_an_image_in_a_directory_is_never_an_output(run):
    before = Path("good.png").read_bytes()
    shutil.copy("good.png", "bad-fixed.png")
    assert "input" in run("vision", ".", "--fix", ".", "--overwrite", code=2).err
    assert Path("bad-fixed.png").read_bytes() == before


def test_names_put_no_control_codes_on_the_terminal(run):
    name = "plan \x1b[2J é.png"
    shutil.copy("bad.png", name)
    result = run("vision", name, "gone\x1b[2J.png", "--picture", "out/", code=2)
    assert "é.png: merge" in result.out
    assert "\x1b" not in result.out + result.err


def test_published_figures(run, data):
    """The labels are model-labelled."""
    with (data / "published/labels.tsv").open() as table:
        labels = {row["file"]: row["label"] for row in csv.DictReader(table, delimiter="\t")}
    counts = Counter()
    for found in map(
        json.loads, run("vision", data / "published", "--json", code=1).out.splitlines()
    ):
        counts[labels[Path(found["file"]).name], found["verdict"]] += 1
        assert all(pair["places"] for view in found["viewers"].values() for pair in view["pairs"])
    assert counts.total() == len(labels)
    assert counts["bad", "pass"] == 0
    assert counts["safe", "merge"] + counts["safe", "confusable"] <= 1
    assert counts["safe", "inconclusive"] + counts["bad", "inconclusive"] <= 1
