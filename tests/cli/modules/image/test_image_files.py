"""Images are read as a viewer shows them, and damage is an error."""

import io
import json
import resource
import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from pictures import GREEN, RED, display_p3_profile, flag, noise
from PIL import Image, ImageCms

import gridreach


@pytest.fixture
def render(run):
    def render(path):
        run("simulate", path, "--viewer=deutan", "--severity=0", "-o", "render.png", "--overwrite")
        return np.asarray(Image.open("render.png")).astype(int)

    return render


def draw_bars(*colors):
    figure = Figure(figsize=(3, 2))
    figure.subplots().bar(range(len(colors)), 1, width=1, color=colors)
    return figure


def encode_png(header, rows, *more):
    chunks = [b"IHDR" + header, *more, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif", "svg", "pdf"])
def test_each_format_gives_the_same_counts(run, extension):
    draw_bars("tab:red", "tab:green", "tab:blue").savefig(f"bars.{extension}")
    found = run("vision", f"bars.{extension}", "--json", code=1).json
    assert (found["regions"], found["viewers"]["deutan"]["regions"]) == (3, 2)


def test_each_page_of_a_pdf_is_judged(run, rejected):
    with PdfPages("paper.pdf") as paper:
        paper.savefig(draw_bars("tab:blue", "tab:orange"))
        paper.savefig(draw_bars("tab:red", "tab:green"))
    lines = run("vision", "paper.pdf", "--json", "--fix", "out/", code=1).out.splitlines()
    assert [(f["page"], f["verdict"]) for f in map(json.loads, lines)] == [
        (1, "pass"),
        (2, "merge"),
    ]
    run("vision", "out/paper-page2-fixed.png")
    run("vision", "paper.pdf", "--page", 1)
    assert "no page 3" in rejected("vision", "paper.pdf", "--page", 3)
    assert "directory" in rejected("vision", "paper.pdf", "--picture", "one.png")
    assert "--page" in rejected("simulate", "paper.pdf", "--viewer=deutan", "-o", "one.png")


def test_every_valid_png_shows_as_in_pillow(run, render, data):
    files = sorted((data / "formats").glob("*.png"))
    assert len(files) > 30
    lines = run("vision", *files, "--json", code=None).out.splitlines()
    assert ["verdict" in json.loads(line) for line in lines] == [True] * len(files)
    for file in files[::2]:
        expected = np.asarray(gridreach.simulate(Image.open(file), "deutan", severity=0))
        assert np.abs(render(file)[..., :3] - np.atleast_3d(expected)[..., :3]).max() <= 1, file


def test_transparency_is_kept_and_counts_as_white(run):
    pixels = np.array(flag().convert("RGBA"))
    pixels[:16] = (*GREEN, 0)
    pixels[-8:, :, 3] = 100
    Image.fromarray(pixels).save("clear.png")
    assert run("vision", "clear.png", "--json", code=1).json["regions"] == 2
    run("simulate", "clear.png", "--viewer", "protan", "-o", "seen.png")
    assert np.array_equal(Image.open("seen.png"), gridreach.simulate(pixels, "protan"))


def test_a_display_p3_screenshot_is_converted(render):
    p3 = ImageCms.ImageCmsProfile(io.BytesIO(display_p3_profile()))
    ImageCms.profileToProfile(flag(), ImageCms.createProfile("sRGB"), p3).save("p3.png")
    assert abs(Image.open("p3.png").getpixel((150, 50))[0] - GREEN[0]) > 20
    assert np.abs(render("p3.png") - flag()).max() <= 2
    in_python = gridreach.simulate(Image.open("p3.png"), "deutan", severity=0)
    assert np.abs(np.subtract(in_python, flag(), dtype=int)).max() <= 2


@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize("depth", [8, 16])
def test_png_with_alpha_at_each_depth(render, depth, tagged):
    levels = np.array([*RED, 128], ">u2" if depth == 16 else "u1") * (257 if depth == 16 else 1)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = [b"iCCPsRGB\0\0" + zlib.compress(srgb)] if tagged else []
    row = b"\0" + levels.astype(levels.dtype.newbyteorder(">")).tobytes()
    Path("one.png").write_bytes(encode_png(struct.pack(">IIBBxxx", 1, 1, depth, 6), row, *profile))
    assert np.abs(render("one.png") - [*RED, 128]).max() <= 1


def test_cmyk_jpeg_keeps_its_hues(render):
    flag().convert("CMYK").save("print.jpg", quality=95)
    pixels = render("print.jpg")
    assert pixels[4, 4].min() > 245
    assert (pixels[60, 50].argmax(), pixels[60, 140].argmax()) == (0, 1)


def test_exif_rotation_is_applied(render):
    exif = Image.Exif()
    exif[0x0112] = 6
    flag().save("turned.jpg", exif=exif, quality=95, subsampling=0)
    assert np.abs(render("turned.jpg") - np.rot90(flag(), -1)).max() <= 4


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "gif", "tif", "svg", "pdf"])
@pytest.mark.parametrize("damage", ["cut in half", "cut near the end", "overwritten"])
def test_damage_is_an_error(rejected, extension, damage):
    name = f"bad.{extension}"
    if extension in ("svg", "pdf"):
        draw_bars(*["tab:blue", "tab:orange"] * 40).savefig(name)
    else:
        noise().save(name, compression="tiff_adobe_deflate")
    whole = Path(name).read_bytes()
    if damage == "overwritten":
        if extension == "webp":
            pytest.skip("any bytes decode as some lossy WebP picture")
        start = whole.index(b"stream") + 60 if extension == "pdf" else len(whole) // 2
        Path(name).write_bytes(whole[:start] + b"\xff\x00\xff\xd9" * 40 + whole[start + 160 :])
    else:
        Path(name).write_bytes(whole[: len(whole) // 2 if damage == "cut in half" else -200])
    assert name in rejected("vision", name)
    assert name in rejected("simulate", name, "--viewer", "deutan", "-o", "seen.png")


def test_a_linked_image_in_an_svg_is_not_passed_unseen(rejected):
    flag().save("flag.png")
    Path("page.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="192" height="128">'
        '<image href="flag.png" width="192" height="128"/></svg>'
    )
    assert "embed" in rejected("vision", "page.svg")


@pytest.mark.parametrize(
    ("side", "cause"), [(30_000, "memory"), (60_000, "limit"), (2000, "damaged")]
)
def test_a_header_that_claims_too_much_is_rejected(rejected, side, cause):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))

    Path("big.png").write_bytes(encode_png(struct.pack(">IIBBxxx", side, side, 8, 2), bytes(99)))
    assert cause in rejected("vision", "big.png", preexec_fn=cap_memory)


def test_other_files_are_named_for_what_they_are(rejected):
    Path("notes.png").write_text("a list of things")
    assert "not a PNG" in rejected("vision", "notes.png")
    Path("empty.png").touch()
    assert "empty" in rejected("vision", "empty.png")
    Image.fromarray(np.ones((9, 9), np.float32)).save("heights.tif")
    assert "not colors" in rejected("vision", "heights.tif")
