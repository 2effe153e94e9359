"""Content that is not drawn never passes, and a repair keeps what it does not change."""

import base64
import gzip
import io
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
import tifffile
from pictures import BLUE, RED, display_p3_profile, flag, noise
from PIL import Image, ImageCms

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">{}</svg>'


def make_data_url(cut=None):
    saved = io.BytesIO()
    flag().save(saved, "png")
    return "data:image/png;base64," + base64.b64encode(saved.getvalue()[:cut]).decode()


@pytest.mark.parametrize("compress", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "content",
    [
        '<rect width="9" height="9" fill="lab(50 60 40)"/>',
        "<style>rect { fill: var(--a) }</style>",
        '<style>@import "theme.css";</style>',
        '<rect width="9" height="9" fill="url(other.svg#gradient)"/>',
        '<use href="other.svg#chart"/>',
        '<filter id="f"><feImage href="other.png"/></filter>',
        '<foreignObject width="9" height="9"/>',
        f'<image width="99" height="99" href="{make_data_url(cut=200)}"/>',
    ],
    ids=range(8),
)
def test_svg_content_that_is_not_drawn_is_an_error(run, content, compress):
    Path("chart.svg").write_bytes(compress(SVG.format(content).encode()))
    assert "chart.svg" in run("vision", "chart.svg", code=2).err


def test_an_embedded_image_is_judged(run):
    image = f'<image width="192" height="100" href="{make_data_url()}"/>'
    Path("chart.svgz").write_bytes(gzip.compress(SVG.format(image).encode()))
    run("vision", "chart.svgz", code=1)


def test_a_repaired_svg_differs_only_in_its_source_colors(run):
    text = SVG.format(
        "<style>a:hover{color:red} .a { fill: rgb(214, 39, 40) }</style><!-- fill:#2ca02c -->"
        '<g opacity="0.7"><rect class="a" x="20" y="20" width="60" height="60"/>'
        '<rect x="80" y="20" width="60" height="60" fill="#2ca02c"/></g>'
        '<text y="12" font-size="8">fill:#2ca02c fill:#d62728</text>'
    )
    Path("chart.svg").write_text(text)
    found = run("vision", "chart.svg", "--fix", "out/", "--json", code=1).json
    ((old, new),) = found["replacements"].items()
    spelling = {"#D62728": "rgb(214, 39, 40)", "#2CA02C": '"#2ca02c"'}[old]
    expected = text.replace(spelling, f'"{new}"' if '"' in spelling else new)
    assert Path("out/chart-fixed.svg").read_text() == expected
    run("vision", "out/chart-fixed.svg")


@pytest.mark.parametrize("extension", ["png", "jpg", "tif"])
def test_a_repair_keeps_resolution_and_profile(run, extension):
    profile = display_p3_profile()
    p3 = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    image = ImageCms.profileToProfile(flag(), ImageCms.createProfile("sRGB"), p3)
    image.save(
        f"in.{extension}",
        dpi=(300, 300),
        icc_profile=profile,
        quality=95 if extension == "jpg" else None,
    )
    run("vision", f"in.{extension}", "--fix", f"out.{extension}", code=1)
    run("vision", f"out.{extension}")
    fixed = Image.open(f"out.{extension}")
    assert fixed.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    assert fixed.info["icc_profile"] == profile
    changes = [
        np.abs(np.subtract(fixed.getpixel(p), image.getpixel(p))).max()
        for p in ((50, 60), (140, 60))
    ]
    assert min(changes) <= (2 if extension == "jpg" else 0)


@pytest.mark.parametrize("extension", ["gif", "webp", "tif"])
def test_each_frame_is_judged(run, extension):
    frames = [flag(), flag(RED, BLUE), flag(BLUE, RED)] * 4
    frames[0].save(f"all.{extension}", save_all=True, append_images=frames[1:], lossless=True)
    lines = run("vision", f"all.{extension}", "--json", code=1).out.splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["merge", "pass", "pass"] * 4
    run("vision", f"all.{extension}", "--page", 7, code=1)


def test_frames_that_cannot_be_read_are_errors(run):
    for name in ("frames.png", "pages.tif"):
        flag(RED, BLUE).save(name, save_all=True, append_images=[flag()])
    assert "animated" in run("vision", "frames.png", code=2).err
    with tifffile.TiffFile("pages.tif") as file:
        second_page = file.pages[1].offset
    Path("pages.tif").write_bytes(Path("pages.tif").read_bytes()[:second_page])
    assert "cut short" in run("vision", "pages.tif", code=2).err


def test_tiff_samples_that_are_not_colors_are_errors(run):
    pixels = np.asarray(flag())
    infrared = np.dstack([pixels, np.zeros_like(pixels[..., 0])])
    tifffile.imwrite("four.tif", infrared, photometric="rgb", extrasamples=["unspecified"])
    assert "4 channels" in run("vision", "four.tif", code=2).err
    tifffile.imwrite("float.tif", pixels.astype(np.float32), photometric="rgb")
    assert "from 0 to 1" in run("vision", "float.tif", code=2).err


@pytest.mark.parametrize("name", ["figure.eps", "figure.avif", "figure.bmp"])
def test_an_unsupported_image_in_a_directory_is_an_error(run, name):
    flag(RED, BLUE).save("good.png")
    Path(name).write_bytes(b"%!PS-Adobe-3.0 EPSF-3.0\n")
    assert name in run("vision", ".", code=2).err


@pytest.mark.parametrize(
    "arguments",
    [
        ["vision", "noise.jpg"],
        ["vision", "chart.tif", "--fix=a.png", "--picture=b.png", "--report=c.html"],
        ["simulate", "noise.jpg", "--viewer=deutan", "-o", "d.png"],
    ],
)
def test_max_memory_bounds_the_peak(run, executable, arguments):
    noise(1500).save("noise.jpg", progressive=True)
    flag().resize((1800, 1200), 0).save("chart.tif")
    message = run(*arguments, "--max-memory", "20M", code=2).err
    megabytes = int(re.search(r"needs (\d+)M", message)[1]) + 2
    command = ["/usr/bin/time", "-f", "%M", executable, *arguments, f"--max-memory={megabytes}M"]
    done = subprocess.run([*command, "--overwrite"], capture_output=True, text=True, check=False)
    assert done.returncode != 2, done.stderr
    assert int(done.stderr.split()[-1]) <= megabytes * 1024
